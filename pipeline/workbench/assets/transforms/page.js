// The place to write transforms, try them on real items and pages as they are typed, and save them.

import { address, attempt, byId, can, fill, h, latest, options, post, recall, remember, toast } from "../galley.js";
import { pageView } from "../design/pages.js";
import { TRANSFORMS } from "../design/types.js";
import { choice, onChoice } from "../live/edition.js";
import { itemPicker } from "../live/items.js";
import { prose } from "../live/proof.js";
import { namesIn, readSaved, Saving } from "./saving.js";
import { askForWording, placeholders } from "./starting.js";

/**
 * @typedef {{severity: string, message: string, remedy: string, place: {line?: number, column?: number}, excerpt?: {length: number}}} Problem
 * @typedef {{tag: string, attributes?: Record<string, string>, content: (string | Tagged)[]}} Tagged
 * @typedef {{
 *   item: string, kind: string, name: string | null, facts: {fact: string, text: string, is_used: boolean}[],
 *   results: {transform: string, text: string, markup: (string | Tagged)[]}[], problems: Problem[],
 * }} Tried
 */

const STORED = "galley.transforms";
const STARTER = '[trial]\ntext = "<b>{name}</b> ({$id})"\n';
/** @type {(keyof HTMLElementTagNameMap)[]} */
const ELEMENTS = ["i", "b", "sub", "sup", "p", "ul", "ol", "li", "table", "caption", "thead", "tbody", "tr", "th", "td", "br"];

const [draft, lines] = [byId("draft", HTMLTextAreaElement), byId("lines", HTMLElement)];
const [mistakes, results] = [byId("mistakes", HTMLElement), byId("results", HTMLElement)];
const [starts, facts, pages] = [byId("saved", HTMLSelectElement), byId("facts", HTMLSelectElement), byId("pages", HTMLElement)];

const stored = /** @type {{text?: string, untouched?: string, version?: string}} */ (JSON.parse(sessionStorage.getItem(STORED) ?? "{}"));
/** The draft's text while nothing in it would be lost, and the version of transforms.toml that the draft began with. */
let [untouched, version] = [stored.untouched ?? STARTER.trim(), stored.version ?? ""];
/** @type {import("./saving.js").SavedFiles | undefined} */
let saved;

const saving = new Saving({
  source: () => draft.value,
  saved: () => /** @type {import("./saving.js").SavedFiles} */ (saved),
  version: () => version,
  onChoice: update,
  reread,
});
const updatePages = pageView(pages, () => ({ draft: saving.draft(), shown: { ...choice(), item: recall("item") } }));

const run = latest(
  async (signal) => {
    const answer = await post("/api/transforms/try", { ...choice(), source: draft.value, item: recall("item") }, signal);
    const { items, problems } = /** @type {{items: Tried[], problems: Problem[]}} */ (answer);
    number(problems);
    fill(mistakes, problems.map(mistake));
    // Half of what is typed is a mistake for a moment, so the last results stay, marked as old.
    const isBroken = items.length === 0 && problems.some((it) => it.severity === "error");
    results.classList.toggle("stale", isBroken);
    if (!isBroken) fill(results, items.length ? items.map(card) : h("p", { class: "empty" }, "No item has a fact that this reads."));
  },
  undefined,
  120,
);

/** @param {Problem[]} problems */
function number(problems) {
  const line = (/** @type {string} */ _, /** @type {number} */ at) =>
    h("span", { class: problems.find((it) => it.place.line === at + 1)?.severity ?? "" }, `${at + 1}\n`);
  fill(lines, draft.value.split("\n").map(line));
  lines.scrollTop = draft.scrollTop;
}

/** @param {Problem} problem */
function mistake({ severity, message, remedy, place: { line, column = 1 }, excerpt }) {
  const show = () => {
    // Columns count characters, and a text area counts UTF-16 units.
    const all = draft.value.split("\n");
    const start = all.slice(0, (line ?? 1) - 1).reduce((sum, text) => sum + text.length + 1, 0);
    const offset = (/** @type {number} */ count) => start + [...(all[(line ?? 1) - 1] ?? "")].slice(0, count).join("").length;
    draft.focus();
    draft.setSelectionRange(offset(column - 1), offset(column - 1 + (excerpt?.length ?? 1)));
  };
  return h(
    "div",
    { class: `notice ${severity === "error" ? "error" : "warn"}` },
    line ? h("button", { type: "button", class: "small", onclick: show }, `Line ${line}, column ${column}`) : null,
    " ",
    prose(message),
    h("div", { class: "small" }, prose(remedy)),
  );
}

/** @param {Tried} tried */
function card({ item, name, facts, results, problems }) {
  const result = (/** @type {Tried["results"][number]} */ it) =>
    h(
      "div",
      { class: "tried-result" },
      results.length > 1 ? h("span", { class: "muted small" }, `${it.transform}: `) : null,
      it.text ? it.markup.map(span) : h("span", { class: "muted" }, "(prints nothing)"),
    );
  const given = facts.map((it) => h("li", { class: it.is_used ? "" : "unused" }, `${it.fact}: ${it.text}`, it.is_used ? "" : " (not printed)"));
  return h(
    "div",
    { class: "card tried" },
    h("a", { class: "small", href: address("/suppression", { ...choice(), item }) }, name ?? item),
    results.map(result),
    h("ul", { class: "muted small" }, given),
    problems.map((it) => h("div", { class: "notice warn small" }, prose(it.message))),
  );
}

/**
 * @param {string | Tagged} piece
 * @returns {string | HTMLElement}
 */
function span(piece) {
  if (typeof piece === "string") return piece;
  const [tag, content] = [ELEMENTS.find((it) => it === piece.tag), piece.content.map(span)];
  return tag ? h(tag, piece.attributes, content) : h("span", { class: "tried-tag", title: piece.tag }, content);
}

function changed() {
  sessionStorage.setItem(STORED, JSON.stringify({ text: draft.value, untouched, version }));
  number([]);
  if (saved) saving.draw();
  update();
}

function update() {
  const showsPages = recall("show") === "pages";
  [results.hidden, pages.hidden] = [showsPages, !showsPages];
  const tab = (/** @type {string} */ label, /** @type {string | null} */ show) =>
    h("button", { type: "button", "aria-current": showsPages === Boolean(show), onclick: () => (remember({ show }), update()) }, label);
  fill(byId("views", HTMLElement), tab("On items", null), tab("On pages", "pages"));
  run();
  if (showsPages && saved) updatePages();
}

/** Puts a transform into the draft. It takes the place of a text that nobody has touched, and else goes after it. @param {string} source */
function add(source) {
  const [name] = namesIn(source);
  const isUntouched = [untouched, ""].includes(draft.value.trim());
  if (!isUntouched && namesIn(draft.value).includes(name)) {
    toast(`The draft has ${name} already, with your changes.`);
    return;
  }
  draft.value = isUntouched ? source : `${draft.value.trimEnd()}\n\n${source}`;
  if (isUntouched) version = saved?.design.versions[TRANSFORMS] ?? "";
  if (isUntouched && saved?.transforms.some((it) => it.source === source)) untouched = source.trim();
  draft.focus();
  changed();
}

/** Reads the project's transforms again. @param {string} [savedSource] the draft, if it has just been saved */
async function reread(savedSource) {
  saved = await readSaved();
  if (savedSource !== undefined) untouched = savedSource.trim();
  if (savedSource !== undefined || !version || draft.value === STARTER) version = saved.design.versions[TRANSFORMS];
  options(starts, [["", "Start from…"], ...saved.transforms.map((it) => it.name)]).hidden = saved.transforms.length === 0;
  options(facts, [["", "Insert a fact…"], ...placeholders(saved.design.data.facts)]);
  changed();
}

/** @param {string | null} name */
function startFrom(name) {
  const source = saved?.transforms.find((it) => it.name === name)?.source;
  if (source) add(source);
}

const picker = itemPicker("Try it on…", (hit) => {
  remember({ item: hit.id });
  update();
});
byId("find", HTMLElement).append(picker.element);
draft.addEventListener("input", changed);
draft.addEventListener("scroll", () => (lines.scrollTop = draft.scrollTop));
starts.addEventListener("change", () => {
  startFrom(starts.value);
  starts.value = "";
});
facts.addEventListener("change", () => {
  draft.setRangeText(facts.value, draft.selectionEnd, draft.selectionEnd, "end");
  facts.value = "";
  draft.focus();
  changed();
});
byId("wording", HTMLButtonElement).addEventListener("click", async () => {
  const source = saved && (await askForWording(saved.design.data.facts, [...saved.design.transforms, ...namesIn(draft.value)]));
  if (source) add(source);
});
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !can("editor") || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  if (saved) saving.save();
});
onChoice(() => attempt(() => reread()));
draft.value = stored.text ?? STARTER;
draft.focus();
changed();
attempt(async () => {
  await reread();
  startFrom(recall("start"));
  remember({ start: null });
});
