// The Translations screen: what a language lacks, to fill in or confirm here, or to send to a translator and take back.

import { address, attempt, badge, byId, can, count, fill, get, h, itemLink, latest, options, post, problems, recall, Refusal, remember } from "../galley.js";
import { action, value } from "./cell.js";
import { languageName, unmarked } from "./rows.js";
import { announce, asking, lastPage, pager, saveBar } from "./saving.js";

/**
 * @typedef {{ key: string, item: string | null, context: string, source: string, earlier_source: string | null, earlier_translation: string | null }} Text
 * @typedef {{ from: string, language: string, languages: string[], missing: number, stale: number, texts: Text[] }} Missing
 * @typedef {{ key: string, source: string, translation: string }} Translation
 */

const PAGE = 50;
const FILE_BYTES = 32 << 20;
const COUNTED = { added: "added", changed: "corrected", confirmed: "confirmed", unchanged: "there already", untranslated: "left empty", unfinished: "unfinished", held: "held back", refused: "refused" };
const part = (/** @type {string} */ name) => byId(name, HTMLElement);
const [failure, select] = [part("failure"), byId("language", HTMLSelectElement)];
const offset = () => Math.max(0, Math.trunc(Number(recall("offset"))) || 0);

/** @type {Missing} */
let list = { from: "", language: "", languages: [], missing: 0, stale: 0, texts: [] };
/** What is typed and not saved, by key. It is all in the language on the screen. @type {Map<string, Translation>} */
const drafts = new Map();

const showUnsaved = saveBar({
  unsaved: () => drafts.size,
  save: () => send([...drafts.values()], "Saved"),
  discard: () => {
    drafts.clear();
    draw();
  },
});

/** @param {AbortSignal} [signal] */
async function reload(signal) {
  list = /** @type {Missing} */ (await get("/api/translations", { language: recall("language"), stale: recall("stale"), offset: offset(), limit: PAGE }, signal));
  if (offset() > 0 && list.texts.length === 0) {
    remember({ offset: lastPage(total(), PAGE) || null });
    await reload(signal);
  } else {
    draw();
  }
}
const refresh = latest(reload, failure);

function total() {
  return { true: list.stale, false: list.missing }[recall("stale") ?? ""] ?? list.stale + list.missing;
}

/** @param {import("../common/api.js").Query} values */
function choose(values) {
  remember({ offset: null, ...values });
  refresh();
}

/** @param {Translation[]} texts @param {string} verb */
function send(texts, verb) {
  return asking(async (accepted) => {
    const body = { language: list.language, texts, confirm: accepted?.map((it) => it.place.field) ?? [] };
    try {
      const saved = /** @type {import("./rows.js").Saved} */ (await post("/api/translations", body));
      texts.filter((it) => drafts.get(it.key)?.translation === it.translation).forEach((it) => drafts.delete(it.key));
      await reload();
      announce(saved, `${verb} ${count(texts.length, "translation")}`, reload);
    } catch (error) {
      if (error instanceof Refusal && (error.status === 409 || error.diagnostics.some((it) => it.code === "translation-refused"))) await meetRefused(error);
      throw error;
    }
  }, failure);
}

/** Shows the texts as they are now. What was typed for a changed one is set apart, so that the rest can be saved. @param {Refusal} refusal */
async function meetRefused({ diagnostics }) {
  const refused = diagnostics.filter((it) => it.code === "translation-refused").flatMap((it) => drafts.get(it.place.field ?? "") ?? []);
  refused.forEach((it) => drafts.delete(it.key));
  fill(part("imported"), refused.map((it) => h("p", { class: "notice" }, "For ", value(shown(it.key, it.source)), " you had typed ", h("q", {}, it.translation))));
  await reload();
}

/** A name is HTML only for as long as it keeps its mark. @param {string} key @param {string} text */
function shown(key, text) {
  return /\/name#\d+$/.test(key) ? text : unmarked(text);
}

/** @param {Text} text */
function line({ key, item, context, source, earlier_source: earlier, earlier_translation: stale }) {
  const old = stale && shown(key, stale);
  const typed = drafts.get(key)?.translation;
  const attributes = { "aria-label": `${key} in ${languageName(list.language)}`, "data-field": key, lang: list.language, dir: "auto", readonly: !can("editor") };
  const input = h("textarea", { ...attributes, rows: 1, class: typed ? "typed" : null, value: typed ?? old ?? "" });
  input.addEventListener("input", () => {
    if (["", old].includes(input.value.trim())) drafts.delete(key);
    else drafts.set(key, { key, source, translation: input.value });
    input.classList.toggle("typed", drafts.has(key));
    noteUnsaved();
  });
  const name = key.replace(/^phrase:/, "").slice(item ? `item:${item}/`.length : 0).replace(/#1$/, "");
  return h("tr", {},
    h("td", {}, item ? itemLink(item, context || item) : h("a", { href: address("/content/phrases", { text: name }) }, "Phrase"), h("div", { class: "small muted" }, name)),
    h("td", { class: "source" }, h("div", { lang: list.from, dir: "auto" }, shown(key, source)), earlier && h("div", { class: "small muted" }, "It was ", value(shown(key, earlier)))),
    h("td", {}, input, old && h("div", { class: "row" }, badge("stale", "warn"),
      action(`Confirm ${key}`, "Still right", () => send([{ key, source, translation: input.value.trim() || old }], "Confirmed")))));
}

function noteUnsaved() {
  showUnsaved();
  select.disabled = drafts.size > 0;
  select.title = select.disabled ? "Save or discard your typing first" : "";
}

function draw() {
  const { from, language, texts } = list;
  options(select, [...new Set([...list.languages, language])].map((tag) => [tag, languageName(tag)]), language);
  const filters = /** @type {const} */ ([["", "All", list.missing + list.stale], ["false", "Missing", list.missing], ["true", "Stale", list.stale]]);
  fill(part("filters"), filters.map(([stale, label, number]) =>
    h("button", { type: "button", "aria-current": stale === (recall("stale") ?? ""), onclick: () => choose({ stale }) }, label, badge(number.toLocaleString("en")))));
  const file = (/** @type {string} */ label, /** @type {boolean} */ workbook) => h("a", { class: "button", download: "", href: address("/api/translations/file", { language, workbook }) }, label);
  fill(part("tools"), list.missing + list.stale > 0 && [file("Download XLIFF", false), file("Download workbook", true)],
    can("editor") && [chooser, h("button", { type: "button", onclick: () => chooser.click() }, "Import a file…")]);

  const focused = [...document.querySelectorAll("#texts textarea")].findIndex((it) => it === document.activeElement);
  const head = h("tr", {}, ["Where", languageName(from), languageName(language)].map((title) => h("th", { scope: "col" }, title)));
  const nothing = list.missing + list.stale > 0 ? "No text is of this kind." : `Nothing that prints is missing or stale in ${languageName(language)}.`;
  fill(part("texts"), texts.length > 0 ? h("table", {}, h("thead", {}, head), h("tbody", {}, texts.map(line))) : h("p", { class: "empty" }, nothing));
  part("texts").querySelectorAll("textarea")[Math.min(focused, texts.length - 1)]?.focus();
  pager({ offset: offset(), listed: texts.length, total: total(), size: PAGE, unit: "text" }, (to) => choose({ offset: to || null }));
  noteUnsaved();
}

/** @param {File} file @param {boolean} confirm */
function upload(file, confirm) {
  return attempt(async () => {
    fill(part("imported"));
    if (file.size > FILE_BYTES) throw Refusal.saying(413, "the file has over 32 MiB", "have it returned in several parts");
    const report = /** @type {Record<string, number> & { warnings: import("../galley.js").Diagnostic[] }} */ (
      await post(address("/api/translations/file", { name: file.name, confirm }), file));
    const counts = Object.entries(COUNTED).filter(([name]) => name === "added" || report[name] > 0).map(([name, words]) => `${report[name]} ${words}`);
    fill(part("imported"), h("div", { class: "stack" },
      h("div", { class: `notice row ${report.warnings.length > 0 ? "warn" : "ok"}`, role: "status" }, `${file.name}: ${counts.join(", ")}.`,
        report.held > 0 && action("Take those that were held back", "They are right: take them", () => upload(file, true))),
      report.warnings.length > 0 && problems(report.warnings)));
    await reload();
  }, failure);
}

const chooser = h("input", { id: "upload", type: "file", class: "unseen", tabindex: -1, accept: ".xlf,.xliff,.xlsx", "aria-label": "A translator's file" });
chooser.addEventListener("change", () => {
  const [file] = chooser.files ?? [];
  chooser.value = "";
  if (file) upload(file, false);
});
select.addEventListener("change", () => choose({ language: select.value }));
refresh();
