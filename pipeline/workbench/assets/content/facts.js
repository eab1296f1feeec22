// An item's texts, with the languages side by side, and its other facts.

import { can, h } from "../galley.js";
import { action, field, provenance, section, staleness } from "./cell.js";
import { addFact } from "./dialogs.js";
import { factRow, find, languageName, rowsOf, titleOf } from "./rows.js";

/** @typedef {import("./cell.js").ItemEditor} Editor */
/** @typedef {import("./rows.js").RowId} RowId */

const HIDDEN_LANGUAGES = "galley.hidden-languages";
/** The facts that have a field even while they are empty. @type {Record<string, string[]>} */
const EXPECTED = { text: ["text"], image: ["file", "caption"], xref: ["name", "target"] };

/** @param {Editor} editor */
export function factSections(editor) {
  const [texts, others] = [true, false].map((wanted) => lines(editor).filter((line) => isText(editor, line) === wanted));
  const add = action("Add a fact", "Add fact…", () => addFact(editor));
  return [
    section("Texts", languageSwitches(editor), textTable(editor, texts)),
    section("Facts", add, h("div", { class: "fields" }, others.map((row) => plainFact(editor, row)))),
    h("datalist", { id: "phrase-keys" }, editor.details.phrase_keys.map((value) => h("option", { value }))),
  ];
}

/** Each type, number and part, without a language, in the order of the data's columns. @param {Editor} editor */
function lines({ details }) {
  const { id, kind } = details.item;
  const given = rowsOf(details, "facts").map((it) => it.row);
  const expected = (EXPECTED[kind ?? ""] ?? ["name"]).map((type) => factRow(id, type));
  const captions = rowsOf(details, "facts").filter((it) => it.row.type === "image" && it.cells).map((it) => ({ ...it.row, part: "caption" }));
  const all = new Map([...expected, ...given, ...captions].map((row) => ({ ...row, language: null })).map((row) => [titleOf(row), row]));
  const rank = (/** @type {RowId} */ row) => {
    const position = details.fact_types.findIndex((type) => type.name === row.type);
    const part = row.part === "value" ? -1 : details.fact_types[position]?.parts.indexOf(row.part ?? "") ?? 0;
    return [row.type === "name" ? -2 : position, row.seq ?? 1, part < 0 && row.part !== "value" ? Infinity : part];
  };
  return [...all.values()].sort((a, b) => rank(a).map((it, at) => it - rank(b)[at]).find(Boolean) ?? 0);
}

/** @param {RowId} a @param {RowId} b */
function isSameLine(a, b) {
  return a.type === b.type && a.seq === b.seq && a.part === b.part;
}

/** @param {Editor} editor @param {RowId} line */
function isText({ details }, line) {
  const type = details.fact_types.find((it) => it.name === line.type);
  return (type ? type.text_parts.includes(line.part ?? "") : ["name", "text", "caption"].includes(line.type ?? ""))
    || line.part === "caption"
    || rowsOf(details, "facts").some(({ row }) => isSameLine(row, line) && row.language);
}

/** Those of the editions, and any other that the item has. @param {Editor} editor */
function languages({ details }) {
  return [...new Set([...details.children.languages, ...rowsOf(details, "facts").flatMap(({ row }) => row.language ?? [])])];
}

function hiddenLanguages() {
  return localStorage.getItem(HIDDEN_LANGUAGES)?.split(" ") ?? [];
}

/** A translator wants two wide columns, not five narrow ones. @param {Editor} editor */
function languageSwitches(editor) {
  const toggle = (/** @type {string} */ tag) => {
    const hidden = hiddenLanguages();
    localStorage.setItem(HIDDEN_LANGUAGES, (hidden.includes(tag) ? hidden.filter((it) => it !== tag) : [...hidden, tag]).join(" "));
    editor.redraw();
  };
  return languages(editor).slice(1).map((tag) => h("label", { class: "check small muted" },
    h("input", { type: "checkbox", "data-key": `show ${tag}`, checked: !hiddenLanguages().includes(tag), onchange: () => toggle(tag) }), tag));
}

/** @param {Editor} editor @param {RowId[]} texts */
function textTable(editor, texts) {
  const { details, drafts } = editor;
  const needsLook = (/** @type {string} */ tag) =>
    details.rows.some((it) => it.row.language === tag && (it.edit?.flag || it.stale)) || [...drafts.all.values()].some((it) => it.row.language === tag);
  const shown = languages(editor).filter((tag, at) => at === 0 || !hiddenLanguages().includes(tag) || needsLook(tag));
  /** @param {RowId} line @param {string} language @param {number} position */
  const cell = (line, language, position) => {
    const tagged = { ...line, language };
    const isMissing = details.missing.some((row) => titleOf(row) === titleOf(tagged));
    // The untagged value counts as the default language's.
    const given = position > 0 ? [tagged] : [tagged, line].filter((row) => find(details, row) ?? drafts.get(row, "value"));
    const rows = given.length > 0 ? given : [line];
    return h("td", {}, rows.map((row) => [
      rows.length > 1 && !row.language && h("div", { class: "small muted" }, "without a language"),
      field(editor, row, "value", { label: `${titleOf(line)} in ${row.language || rows.length === 1 ? languageName(language) : "no language"}`, isMissing, list: keyList(editor, row) }),
      provenance(editor, find(details, row)),
      staleness(editor, find(details, row)),
    ]));
  };
  const head = h("tr", {}, h("td"), shown.map((tag) => h("th", { scope: "col" }, languageName(tag))));
  const body = texts.map((line) => h("tr", {}, h("th", { scope: "row" }, titleOf(line)), shown.map((tag, at) => cell(line, tag, at))));
  const table = h("table", { class: "texts" }, h("thead", {}, head), h("tbody", {}, body));
  table.style.setProperty("--languages", String(shown.length));
  return h("div", { class: "sideways", tabindex: can("editor") ? null : 0 }, table);
}

/** A fact that names a phrase is offered the other keys. @param {Editor} editor @param {RowId} row */
function keyList({ details }, row) {
  return details.phrase_keys.includes(find(details, row)?.cells?.value ?? "") ? "phrase-keys" : undefined;
}

/** @param {Editor} editor @param {RowId} row */
function plainFact(editor, row) {
  const stored = find(editor.details, row);
  const isLong = (stored?.cells?.value ?? "").length > 28 || stored?.edit?.flag;
  return h("div", { class: isLong ? "wide" : null },
    h("div", { class: "caption" }, titleOf(row)),
    field(editor, row, "value", { label: titleOf(row), list: keyList(editor, row) }),
    provenance(editor, stored));
}
