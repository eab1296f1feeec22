// The Phrases screen: each key with its text in each language.

import { attempt, badge, byId, fill, get, h, latest, recall, remember } from "../galley.js";
import { action, field, provenance, staleness } from "./cell.js";
import { dialog, input, labelled } from "./dialogs.js";
import { Editor } from "./editor.js";
import { find, languageName, titleOf } from "./rows.js";
import { lastPage, pager } from "./saving.js";

/** @typedef {import("./rows.js").Rows & { total: number, flagged: number, languages: string[] }} Phrases */

const PAGE = 50;
const [search, failure] = [byId("search", HTMLInputElement), byId("failure", HTMLElement)];
const offset = () => Math.max(0, Math.trunc(Number(recall("offset"))) || 0);
/** @type {Editor<Phrases> | undefined} */
let opened;

/** @returns {Promise<Phrases>} */
async function read() {
  const query = { text: recall("text"), flagged: recall("flagged"), offset: offset(), limit: PAGE };
  const phrases = /** @type {Phrases} */ (await get("/api/phrases", query));
  if (offset() > 0 && phrases.rows.length === 0) {
    remember({ offset: lastPage(phrases.total, PAGE) || null });
    return read();
  }
  // A phrase with unsaved typing stays on the screen, whatever is searched for.
  const typed = [...(opened?.drafts.all.values() ?? [])].map((draft) => draft.row.key);
  const away = new Set(typed.filter((key) => !phrases.rows.some((it) => it.row.key === key)));
  for (const key of away) {
    const { rows } = /** @type {Phrases} */ (await get("/api/phrases", { text: key, limit: 1000 }));
    phrases.rows.push(...rows.filter((it) => it.row.key === key));
  }
  return phrases;
}

/** @param {Editor<Phrases>} editor */
function draw(editor) {
  const { details } = editor;
  const keys = [...new Set(details.rows.map((it) => it.row.key ?? ""))];
  const languages = [...new Set([...details.languages, ...details.rows.map((it) => it.row.language ?? null)])];
  const title = (/** @type {string | null} */ tag) => (tag ? languageName(tag) : "Every language");
  const cell = (/** @type {string} */ key, /** @type {string | null} */ language) => {
    const row = { table: "phrases", key, language };
    const isMissing = details.languages.includes(language ?? "") && Boolean(find(details, { ...row, language: details.languages[0] })?.cells) && !find(details, { ...row, language: null })?.cells;
    return h("td", {}, field(editor, row, "text", { label: `${key} in ${title(language)}`, isMissing }), provenance(editor, find(details, row)), staleness(editor, find(details, row)));
  };
  const table = h("table", { class: "texts" },
    h("thead", {}, h("tr", {}, h("td"), languages.map((tag) => h("th", { scope: "col" }, title(tag))))),
    h("tbody", {}, keys.map((key) => h("tr", {}, h("th", { scope: "row" }, key), languages.map((tag) => cell(key, tag))))));
  table.style.setProperty("--languages", String(languages.length));
  const nothing = recall("text") || recall("flagged") ? "No phrase matches." : "There are no phrases yet. A phrase is a text that many items share, such as a hazard statement.";
  fill(byId("sections", HTMLElement), keys.length > 0 ? h("div", { class: "sideways" }, table) : h("p", { class: "empty" }, nothing));

  const isFiltered = Boolean(recall("flagged"));
  fill(byId("tools", HTMLElement),
    (details.flagged > 0 || isFiltered) && h("label", { class: "check" },
      h("input", { type: "checkbox", checked: isFiltered, onchange: () => show({ flagged: isFiltered ? null : "true", offset: null }) }), "Only flagged", badge(details.flagged, "error")),
    action("Add a phrase", "Add phrase…", () => addPhrase(editor)));
  const listed = Math.min(PAGE, details.total - offset());
  pager({ offset: offset(), listed, total: details.total, size: PAGE, unit: "phrase" }, (to) => show({ offset: to || null }));
}

/** @param {Editor<Phrases>} editor */
function addPhrase(editor) {
  const { languages } = editor.details;
  dialog("Add a phrase", [
    labelled("Key", input("key", { required: true, placeholder: "such as hazard.toxic" })),
    ...languages.map((tag, at) => labelled(languageName(tag), input(`text ${tag}`, { required: at === 0, lang: tag }))),
  ], async (value, asks) => {
    const row = (/** @type {string | null} */ language) => ({ table: "phrases", key: value("key"), language });
    const given = languages.filter((tag) => value(`text ${tag}`));
    await editor.send(given.map((tag) => ({ do: "add", row: row(tag), cells: { text: value(`text ${tag}`) } })), `Added ${titleOf(row(null))}`, asks);
    search.value = value("key");
    show({ text: search.value, flagged: null, offset: null });
  }, { editor });
}

const refresh = latest(async () => opened?.reload(), failure, 80);

/** @param {import("../common/api.js").Query} values */
function show(values) {
  remember(values);
  refresh();
}

search.value = recall("text") ?? "";
search.addEventListener("input", () => show({ text: search.value, offset: null }));
attempt(async () => (opened = new Editor(await read(), { subject: "these phrases", read, draw })), failure);
