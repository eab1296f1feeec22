// Where an item may not be sold, what it inherits from those above it, and what a restriction does to each edition.

import { fill, h, itemLink, options, Refusal } from "../galley.js";
import { action, section } from "./cell.js";
import { dialog, input, labelled } from "./dialogs.js";
import { plainRows } from "./lists.js";
import { countryName, rowsOf } from "./rows.js";

/** @typedef {import("./cell.js").ItemEditor} Editor */
/** @typedef {import("./rows.js").Details} Details */

/** @param {string} code */
const named = (code) => `${countryName(code)} (${code})`;

/** @param {Details} details @param {string} id */
function above({ item, ancestors }, id) {
  return itemLink(id, item.path[ancestors.indexOf(id)]);
}

/** Says why an item that is fine in itself does not print, or not everywhere. @param {Editor} editor */
export function inheritedState({ details }) {
  const lines = details.inherited.flatMap(({ item, status, restricted_in: countries }) => [
    status && h("p", {}, h("strong", {}, "It does not print, "), "because ", above(details, item), ` above it has the status “${status}”.`),
    countries.length > 0 && h("p", {}, h("strong", {}, `It is restricted in ${countries.map(countryName).join(", ")}, `), "because ", above(details, item), " above it is."),
  ]);
  return lines.length > 0 && h("div", { class: "notice warn inherited" }, lines);
}

/** @param {Editor} editor */
export function restrictions(editor) {
  const { details } = editor;
  const describe = (/** @type {import("./rows.js").Row} */ { row: { sku, country = "" } }) => `${named(country)}${sku ? `, only ${sku}` : ""}`;
  const inherited = details.inherited.flatMap(({ item, restricted_in: countries }) => countries.map((country) =>
    h("tr", {}, h("td", {}, named(country)), h("td", { class: "from muted" }, "through ", above(details, item)), h("td", { class: "number" }))));
  return section("Restricted in", action("Add a restriction", "Add restriction…", () => addRestriction(editor)),
    inherited.length > 0 && h("table", { class: "listed" }, h("tbody", {}, inherited)),
    plainRows(editor, rowsOf(details, "restrictions"), describe));
}

/** @param {string} typed */
function codesIn(typed) {
  return typed.normalize("NFKC").toUpperCase().split(/[\s,;/]+/).filter(Boolean);
}

/**
 * A base leaves out what is restricted in every one of its countries. Otherwise the edition of a restricted country has a
 * disclaimer in place of the price.
 * @param {Details} details @param {string[]} added @param {string} sku
 */
function effects(details, added, sku) {
  const own = rowsOf(details, "restrictions").filter((it) => it.cells && (!it.row.sku || it.row.sku === sku)).map((it) => it.row.country);
  const before = [...own, ...details.inherited.flatMap((it) => it.restricted_in)];
  const hasSeveral = new Set(details.editions.map((it) => it.publication)).size > 1;
  return details.editions.map(({ publication, edition, country, base_countries: base }) => {
    const state = (/** @type {unknown[]} */ countries) =>
      (base.length > 0 && base.every((it) => countries.includes(it)) ? "gone" : countries.includes(country) ? "disclaimer" : "sold");
    const [was, is] = [state(before), state([...before, ...added])];
    const words = { gone: "Gone: it is left out of the pages", disclaimer: "Disclaimer in place of the price", sold: "Prints as it does now" }[is];
    return h("tr", { class: was === is ? "muted" : is },
      h("th", { scope: "row" }, hasSeveral ? `${publication}, ${edition}` : edition), h("td", {}, words, was === is && is !== "sold" && ", as it is now"));
  });
}

/** @param {Editor} editor */
function addRestriction(editor) {
  const skus = rowsOf(editor.details, "packages").filter((it) => it.cells).map(({ row }) => [row.sku ?? "", `Only ${row.sku}`]);
  const countries = input("countries", { required: true, placeholder: "Two-letter codes, such as JP or DE FR" });
  const [covers, body] = [options(h("select", { name: "sku" }), [["", "The item, with all beneath it"], ...skus]), h("tbody")];
  const foresee = () => fill(body, effects(editor.details, codesIn(countries.value), covers.value));
  const form = dialog("Add a restriction", [
    labelled("Countries", countries), labelled("Covers", covers),
    editor.details.editions.length > 0
      ? h("table", { class: "effects", "aria-label": "What each edition will print" }, body)
      : h("p", { class: "muted" }, "No edition is for a country yet. Each needs one before a catalog with restrictions can be built."),
  ], async (value, asks) => {
    const codes = codesIn(value("countries"));
    const wrong = codes.find((code) => !/^[A-Z]{2}$/.test(code) || code === "UK");
    if (wrong || codes.length === 0) {
      throw Refusal.saying(422, `\`${wrong ?? value("countries")}\` is not a country code`, "write two letters of ISO 3166, such as `DE`, `JP` or `GB`");
    }
    const row = { table: "restrictions", item: editor.details.item.id, sku: value("sku") || null };
    await editor.send(codes.map((country) => ({ do: "add", row: { ...row, country } })), `Restricted in ${codes.join(", ")}`, asks);
  }, { editor });
  form.addEventListener("input", foresee);
  foresee();
}
