// Table types: their columns, and the widgets that rearrange them.

import { h, recall, remember } from "../galley.js";
import { adder, check, columns, dropDown, element, group, hint, namer, orderedList, plain, redrawing, select, text } from "./controls.js";
import { member } from "./draft.js";
import { fieldChoices } from "./fields.js";
import { listOf, SETTINGS, tableOf, valueAt } from "./types.js";

/** @typedef {import("./controls.js").Form} Form */
/** @typedef {import("./draft.js").Setting} Setting */
/** @typedef {import("./types.js").Value} Value */

/** @type {Record<string, string>} */
const WIDGETS = {
  "drop-empty-columns": "Drop empty columns",
  "sort-rows": "Sort the rows",
  "group-rows": "Group the rows under subheads",
  "align-decimals": "Line numbers up",
  "merge-equal-cells": "Merge equal cells",
  "lift-constant-columns": "Print what all rows share above the table",
  fold: "Fold a long table into pieces",
  pivot: "Turn a column's values into columns",
  matrix: "Make a matrix of variants with one price",
  transpose: "Print the products as columns",
};
const NEED_A_COLUMN = ["sort-rows", "group-rows", "pivot", "matrix"];

/** @param {Form} form */
export function tablesForm(form) {
  const { draft } = form;
  const names = draft.names(SETTINGS, "tables");
  const name = names.find((it) => it === recall("table")) ?? names[0];
  const which = redrawing({ key: "", get: () => name, set: (table) => remember({ table: String(table) }) }, form);
  const add = (/** @type {string} */ added) => {
    draft.setting(SETTINGS, "tables", added).set({ columns: [] });
    which.set(added);
  };
  form.show({ table: name });
  const chooser = h("div", { class: "design-columns design-logo" }, name && select("Table type", which, plain(names)), namer("New table type", names, add));
  if (!name) return [chooser, hint("A table type prints products as rows, with the columns that you choose. This project has none yet.")];

  const type = draft.setting(SETTINGS, "tables", name);
  const own = (/** @type {string} */ key) => member(type, key, true);
  const pictures = { ...own("picture"), set: (/** @type {Value} */ isOn) => own("picture").set(isOn ? {} : null) };
  return [
    chooser,
    group("Columns", hint("The product number and name come first, and the prices last. Yours stand between them."), columnList(form, own("columns"))),
    group("Arrangement", widgetList(form, own("widgets"), own("columns")), h("div", { class: "row" }, check("A column of pictures", pictures), check("Across the whole page", own("page_wide")))),
    group("Titles of Galley's own columns", h("div", { class: "design-columns three" },
      Object.entries({ number: "Product number", name: "Name", price: "Price" }).map(([key, label]) => text(label, member(own(key), "title"), "As usual")))),
    hint("Choose where a table type prints in the ", h("a", { href: "/outline" }, "outline"), ", under “Products print as”. Until then, it is tried on the first products."),
    h("div", {}, h("button", { type: "button", class: "danger", onclick: () => redrawing(type, form).set(null) }, "Remove this table type")),
  ];
}

/** @param {Form} form @param {Setting} list */
function columnList(form, list) {
  const describe = (/** @type {number} */ at) => {
    const own = (/** @type {string} */ key) => ({ ...member(element(list, at), key), key: "" });
    const name = String(own("transform").get());
    const more = h("details", {}, h("summary", { class: "muted small" }, "Width, alignment and shared head"), h("div", { class: "design-columns three" },
      text("Width", own("width"), "By its content", ["15mm", "25mm", "20%"]),
      select("Aligned", own("align"), [[null, "As usual"], ...plain(["left", "center", "right", "decimal"])]),
      text("Shared head", own("group"))));
    return { name, content: [columns(select("Content", redrawing(own("transform"), form), fieldChoices(form.draft.saved)), text("Title", own("title"), "The fact's label")), more] };
  };
  return [orderedList(list, form, describe), adder("Add a column", list, form, fieldChoices(form.draft.saved), (transform) => ({ transform }))];
}

/** @param {Form} form @param {Setting} list @param {Setting} columnsOfTable */
function widgetList(form, list, columnsOfTable) {
  const fields = listOf(columnsOfTable.get()).map((column) => String(valueAt(column, ["transform"])));
  const describe = (/** @type {number} */ at) => {
    const setting = element(list, at);
    // A widget without options may be written as its name alone.
    const widget = { ...setting, get: () => (typeof setting.get() === "string" ? { widget: setting.get() } : setting.get()) };
    const kind = String(tableOf(widget.get()).widget);
    const offered = ["pivot", "matrix"].includes(kind) ? [...new Set([...fields, ...form.draft.saved.data.package_columns])] : fields;
    const content = h("div", { class: "row" }, WIDGETS[kind] ?? kind,
      NEED_A_COLUMN.includes(kind) && dropDown(`Column: ${WIDGETS[kind]}`, member(widget, "column"), plain(offered)),
      kind === "sort-rows" && check("descending", member(widget, "descending")),
      kind === "fold" && dropDown("Pieces", member(widget, "times"), [[null, "2"], ...plain([3, 4])]));
    return { name: kind, content };
  };
  const make = (/** @type {Value} */ widget) => (NEED_A_COLUMN.includes(String(widget)) ? { widget, column: fields.at(-1) } : widget);
  return [orderedList(list, form, describe), adder("Add a step", list, form, Object.entries(WIDGETS), make)];
}
