// The place to try a transform on real items, as it is typed.

import { address, attempt, byId, fill, get, h, latest, options, post, recall, remember } from "../galley.js";
import { choice, onChoice } from "../live/edition.js";
import { itemPicker } from "../live/items.js";
import { prose } from "../live/proof.js";

/**
 * @typedef {{severity: string, message: string, remedy: string, place: {line?: number, column?: number}, excerpt?: {length: number}}} Problem
 * @typedef {{tag: string, attributes?: Record<string, string>, content: (string | Tagged)[]}} Tagged
 * @typedef {{
 *   item: string, kind: string, name: string | null, facts: {fact: string, text: string, is_used: boolean}[],
 *   results: {transform: string, text: string, markup: (string | Tagged)[]}[], problems: Problem[],
 * }} Tried
 */

const STORED = "galley.draft";
const STARTER = '[trial]\ntext = "<b>{name}</b> ({$id})"\n';
/** @type {(keyof HTMLElementTagNameMap)[]} */
const ELEMENTS = ["i", "b", "sub", "sup", "p", "ul", "ol", "li", "table", "caption", "thead", "tbody", "tr", "th", "td", "br"];

const [draft, lines] = [byId("draft", HTMLTextAreaElement), byId("lines", HTMLElement)];
const [mistakes, results] = [byId("mistakes", HTMLElement), byId("results", HTMLElement)];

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
  sessionStorage.setItem(STORED, draft.value);
  number([]);
  run();
}

async function offerSaved() {
  const saved = /** @type {{transforms: {name: string, source: string}[]}} */ (await get("/api/transforms")).transforms;
  const select = byId("saved", HTMLSelectElement);
  options(select, [["", "Start from…"], ...saved.map((it) => it.name)]);
  select.hidden = saved.length === 0;
  select.addEventListener("change", () => {
    draft.value = saved.find((it) => it.name === select.value)?.source ?? STARTER;
    changed();
  });
}

const picker = itemPicker("Try it on…", (hit) => {
  remember({ item: hit.id });
  run();
});
byId("find", HTMLElement).append(picker.element);
draft.addEventListener("input", changed);
draft.addEventListener("scroll", () => (lines.scrollTop = draft.scrollTop));
onChoice(run);
draft.value = sessionStorage.getItem(STORED) ?? STARTER;
draft.focus();
changed();
attempt(offerSaved);
