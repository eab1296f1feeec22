// Forms that add a row. Each stays open, with what was typed, until the row is saved.

import { address, attempt, fill, get, h, latest, options, post, Refusal } from "../galley.js";
import { factRow, KINDS, languageName, rowsOf } from "./rows.js";

/** @typedef {import("./cell.js").Editor} Editor */
/** @typedef {import("./rows.js").Operation} Operation */

/** @param {string} title @param {import("../galley.js").Child[]} fields @param {(value: (name: string) => string) => Promise<unknown>} save */
function dialog(title, fields, save) {
  const [failure, submit] = [h("div"), h("button", { class: "primary" }, "Add")];
  const box = document.body.appendChild(h("dialog", { class: "content-dialog", "aria-labelledby": "dialog-title" }));
  const cancel = h("button", { type: "button", class: "push", onclick: () => box.close() }, "Cancel");
  const form = h("form", { class: "stack" }, h("h2", { id: "dialog-title" }, title), fields, failure, h("div", { class: "row" }, cancel, submit));
  box.append(form);
  let isSending = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    const values = new FormData(form);
    await attempt(() => save((name) => String(values.get(name) ?? "").trim()).then(() => box.close()), failure);
    isSending = false;
  });
  box.addEventListener("close", () => box.remove());
  box.showModal();
}

/** @param {string} label @param {HTMLElement} input */
function labelled(label, input) {
  return h("label", { class: "field grow" }, h("span", {}, label), input);
}

/** @param {string} name @param {import("../common/dom.js").Attributes} [attributes] */
function input(name, attributes) {
  return h("input", { name, autocomplete: "off", ...attributes });
}

/** Suggests ids for the field within `holder`, by what is typed there. @param {string} id @param {HTMLElement} holder */
export function parentChoices(id, holder) {
  const list = h("datalist", { id });
  holder.addEventListener("input", latest(async (signal) => {
    const text = holder.querySelector("input")?.value;
    const { items } = /** @type {import("./rows.js").Hits} */ (await get("/api/items", { text, limit: 100 }, signal));
    const holders = items.filter((hit) => ["section", "group", "substance"].includes(hit.kind ?? "")).slice(0, 12);
    fill(list, holders.map((hit) => h("option", { value: hit.id }, hit.matched ?? hit.name)));
  }, null, 100));
  return list;
}

/** @param {string} parent @param {string} kind */
export function addItem(parent, kind) {
  const under = labelled("Parent", input("parent", { value: parent, list: "new-parents", placeholder: "none" }));
  dialog("Add an item", [
    h("div", { class: "row" }, labelled("Id", input("id", { required: true })), labelled("Kind", options(h("select", { name: "kind" }), KINDS, kind))),
    labelled("Name", input("name")), under, parentChoices("new-parents", under),
  ], async (value) => {
    const id = value("id").normalize();
    /** @type {Operation[]} */
    const operations = [{ do: "add", row: { table: "items", item: id }, cells: { kind: value("kind"), parent: value("parent") } }];
    if (value("name")) operations.push({ do: "set", row: factRow(id, "name"), cells: { value: value("name") } });
    const { version } = /** @type {{ version: string }} */ (await get("/api/changes", { limit: 0 }));
    await post("/api/changes", { from: version, operations });
    location.assign(address("/content/item", { id }));
  });
}

/** @param {Editor} editor */
export function addFact(editor) {
  const { fact_types: types, children: { languages }, item } = editor.details;
  const [type, part] = [input("type", { required: true, list: "types" }), input("part", { value: "value", required: true, list: "parts" })];
  const [seq, parts] = [input("seq", { type: "number", min: 0, value: 1, required: true }), h("datalist", { id: "parts" })];
  // `Pack Size` is stored as `pack_size`.
  const name = (/** @type {HTMLInputElement} */ it) => it.value.trim().toLowerCase().replaceAll(" ", "_");
  const sameLine = () => rowsOf(editor.details, "facts").filter((it) => it.cells && it.row.type === name(type) && it.row.part === name(part));
  const number = () => (seq.value = String(1 + Math.max(0, ...sameLine().map((it) => it.row.seq ?? 0))));
  part.addEventListener("input", number);
  type.addEventListener("input", () => {
    const known = types.find((it) => it.name === name(type))?.parts ?? ["value"];
    fill(parts, known.map((value) => h("option", { value })));
    part.value = known.includes("value") ? "value" : known[0];
    number();
  });
  const language = options(h("select", { name: "language" }), [["", "None"], ...languages.map((tag) => [tag, languageName(tag)])]);
  dialog("Add a fact", [
    labelled("Type", type), h("datalist", { id: "types" }, types.map((it) => h("option", { value: it.name }))),
    labelled("Value", input("value", { required: true })),
    h("div", { class: "row" }, labelled("Part", part), parts, labelled("Number", seq), labelled("Language", language)),
  ], (value) => {
    const row = factRow(item.id, value("type"), Number(value("seq")), value("part"), value("language") || null);
    return editor.send([{ do: "add", row, cells: { value: value("value") } }], `Added ${value("type")}`);
  });
}

/** @param {Editor} editor @param {string[]} columns */
export function addPackage(editor, columns) {
  const others = rowsOf(editor.details, "packages").flatMap((it) => (it.cells ? [it.cells] : []));
  // Packages without a seq print last, so one with a seq would come before them.
  const seq = others.every((it) => it.seq) ? Math.floor(Math.max(0, ...others.map((it) => Number(it.seq)))) + 1 : "";
  dialog("Add a package", [
    labelled("SKU", input("sku", { required: true })),
    h("div", { class: "row" }, columns.map((column) => labelled(column, input(`cell ${column}`, { value: column === "seq" ? seq : "" })))),
    h("p", { class: "small muted" }, "Its prices come from the price files or feeds, by this SKU."),
  ], (value) => {
    const cells = Object.fromEntries(columns.map((column) => [column, value(`cell ${column}`)]));
    const row = { table: "packages", item: editor.details.item.id, sku: value("sku") };
    return editor.send([{ do: "add", row, cells }], `Added package ${row.sku}`);
  });
}

/** @param {Editor} editor */
export function addRestriction(editor) {
  const skus = rowsOf(editor.details, "packages").filter((it) => it.cells).map(({ row }) => [row.sku ?? "", `Only ${row.sku}`]);
  dialog("Add a restriction", [
    labelled("Countries", input("countries", { required: true, placeholder: "Two-letter codes, such as JP or DE FR" })),
    labelled("Covers", options(h("select", { name: "sku" }), [["", "The item, with all beneath it"], ...skus])),
  ], async (value) => {
    const countries = value("countries").normalize("NFKC").toUpperCase().split(/[\s,;/]+/).filter(Boolean);
    const wrong = countries.find((code) => !/^[A-Z]{2}$/.test(code) || code === "UK");
    if (wrong || countries.length === 0) {
      throw Refusal.saying(422, `\`${wrong ?? value("countries")}\` is not a country code`, "write two letters of ISO 3166, such as `DE`, `JP` or `GB`");
    }
    const row = { table: "restrictions", item: editor.details.item.id, sku: value("sku") || null };
    await editor.send(countries.map((country) => ({ do: "add", row: { ...row, country } })), `Restricted in ${countries.join(", ")}`);
  });
}
