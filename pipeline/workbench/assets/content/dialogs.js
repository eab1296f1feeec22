// Forms that add a row. Each stays open, with what was typed, until the row is saved.

import { address, fill, get, h, latest, options, post } from "../galley.js";
import { factRow, KIND_CHOICES, languageName, rowsOf, titleOf } from "./rows.js";
import { asking } from "./saving.js";
import { conflictIn } from "./steps.js";

/** @typedef {import("./cell.js").ItemEditor} Editor */
/** @typedef {import("./rows.js").Operation} Operation */

/**
 * @param {string} title @param {import("../galley.js").Child[]} fields
 * @param {(value: (name: string) => string, asks: boolean) => Promise<unknown>} save
 * @param {{ editor?: import("./cell.js").Editor, verb?: string }} [more] the editor whose conflicts it shows
 */
export function dialog(title, fields, save, { editor, verb = "Add" } = {}) {
  const [failure, submit] = [h("div"), h("button", { class: "primary" }, verb)];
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
    await asking((accepted) => save((name) => String(values.get(name) ?? "").trim(), !accepted).then(() => box.close(), (error) => {
      if (!editor || !conflictIn(error)) throw error;
      fill(failure, editor.conflictNotice(() => fill(failure)));
    }), failure, `${verb} anyway`);
    isSending = false;
  });
  box.addEventListener("close", () => box.remove());
  box.showModal();
  return form;
}

/** @param {string} label @param {HTMLElement} input */
export function labelled(label, input) {
  return h("label", { class: "field grow" }, h("span", {}, label), input);
}

/** @param {string} name @param {import("../common/dom.js").Attributes} [attributes] */
export function input(name, attributes) {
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
    h("div", { class: "row" }, labelled("Id", input("id", { required: true })), labelled("Kind", options(h("select", { name: "kind" }), KIND_CHOICES, kind))),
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
  const language = options(h("select", { name: "language" }), [["", "None"], ...languages.map((tag) => [tag, languageName(tag)])]);
  // A text in another language has the number of the text that it translates.
  const number = () => {
    const numbers = (/** @type {string[]} */ tags) => sameLine().filter((it) => tags.includes(it.row.language ?? "")).map((it) => it.row.seq ?? 0);
    const [originals, isOriginal] = [numbers(["", languages[0]]), ["", languages[0]].includes(language.value)];
    const taken = isOriginal ? originals : numbers([language.value]);
    seq.value = String(name(type) === "name" ? 1 : originals.find((it) => !taken.includes(it)) ?? 1 + Math.max(0, ...taken));
  };
  language.addEventListener("change", number);
  part.addEventListener("input", number);
  type.addEventListener("input", () => {
    const known = types.find((it) => it.name === name(type))?.parts ?? ["value"];
    fill(parts, known.map((value) => h("option", { value })));
    part.value = known.includes("value") ? "value" : known[0];
    number();
  });
  dialog("Add a fact", [
    labelled("Type", type), h("datalist", { id: "types" }, types.map((it) => h("option", { value: it.name }))),
    labelled("Value", input("value", { required: true, list: "phrase-keys" })),
    h("div", { class: "row" }, labelled("Part", part), parts, labelled("Number", seq), labelled("Language", language)),
  ], (value, asks) => {
    const row = factRow(item.id, value("type"), Number(value("seq")), value("part"), value("language") || null);
    return editor.send([{ do: "add", row, cells: { value: value("value") } }], `Added ${titleOf(row)}`, asks);
  }, { editor });
}

/** @param {Editor} editor @param {string[]} columns */
export function addPackage(editor, columns) {
  const others = rowsOf(editor.details, "packages").flatMap((it) => (it.cells ? [it.cells] : []));
  // Packages without a seq print last, so one with a seq would come before them.
  const seq = others.every((it) => it.seq) ? Math.floor(Math.max(0, ...others.map((it) => Number(it.seq)))) + 1 : "";
  dialog("Add a package", [
    labelled("SKU", input("sku", { required: true })),
    h("div", { class: "row" }, columns.map((column) => labelled(column, input(`cell ${column}`, { value: column === "seq" ? seq : "" })))),
  ], (value, asks) => {
    const cells = Object.fromEntries(columns.map((column) => [column, value(`cell ${column}`)]));
    const row = { table: "packages", item: editor.details.item.id, sku: value("sku") };
    return editor.send([{ do: "add", row, cells }], `Added package ${row.sku}`, asks);
  }, { editor });
}
