// What a change does to settings, in words, and what to do when a file has been changed meanwhile.

import { h, Refusal, table } from "../galley.js";
import { isSame, isTable, listOf, SETTINGS, STYLE, tableOf, TRANSFORMS } from "./types.js";

/** @typedef {import("./types.js").Value} Value */
/** @typedef {import("./types.js").Step} Step */
/** @typedef {import("./types.js").Conflict} Conflict */
/** @typedef {import("../galley.js").Child} Child */

/** @type {Record<string, string>} */
const KINDS = { tables: "Table type", colors: "Color", pages: "Page template", layouts: "Layout", element: "Rule for", field: "Rule for the field" };

/** @param {{file: string, key: string[]}} setting */
export function title({ file, key }) {
  if (key.length === 0) return file === STYLE ? "Page style" : file;
  if (file === TRANSFORMS) return `Transform ${key[0]}`;
  if (file === SETTINGS && key[0] === "page") return key[1].replaceAll("_", " ").replace(/^./, (it) => it.toUpperCase());
  if (key[0] === "publications") return key[2] === "fields" ? `Fields of ${key[1]}` : `Edition ${key[3]} of ${key[1]}`;
  const name = key[1].replace(/^(.+)\/GroupListing, .*ProductListing$/, (_, parent) => `the listings of ${parent.includes("#") ? parent : "the book"}`);
  return `${KINDS[key[0]] ?? key[0]} ${name}`;
}

/** @param {Value} value @returns {string} */
function words(value) {
  if (Array.isArray(value)) return listOf(value).map((it) => (isTable(it) ? `(${words(it)})` : words(it))).join(", ") || "none";
  if (isTable(value)) return Object.entries(value).map(([key, it]) => `${key}: ${isTable(it) ? `(${words(it)})` : words(it)}`).join(", ") || "no settings";
  return String(value ?? "");
}

/** The lines that only one of two texts has. @param {string} before @param {string} after */
function lines(before, after) {
  const [old, now] = [before, after].map((text) => text.split("\n").filter((line) => line.trim()));
  const only = (/** @type {string[]} */ some, /** @type {string[]} */ others) => some.filter((line) => !others.includes(line));
  const [gone, come] = only(old, now).length + only(now, old).length > 0 ? [only(old, now), only(now, old)] : [old, now];
  return h("pre", { class: "design-lines" }, gone.map((line) => h("del", {}, line)), come.map((line) => h("ins", {}, line)));
}

/** @param {Value} before @param {Value} after @returns {Child} */
function difference(before, after) {
  if (isTable(before) && isTable(after)) {
    const [old, now] = [tableOf(before), tableOf(after)];
    const keys = Object.keys({ ...old, ...now }).filter((key) => !isSame(old[key], now[key]));
    return keys.map((key) => h("span", {}, h("span", { class: "muted" }, `${key.replaceAll("_", " ")} `), difference(old[key], now[key]), " "));
  }
  if ([before, after].some((it) => typeof it === "string" && it.includes("\n"))) return lines(words(before), words(after));
  return h("span", {}, words(before) && h("del", {}, words(before)), " ", words(after) && h("ins", {}, words(after)));
}

/** @param {readonly Step[]} steps */
export function stepList(steps) {
  return h("ul", { class: "steps" }, steps.map((step) => h("li", {}, h("b", { title: step.file }, title(step)), difference(step.before, step.after))));
}

/** The settings of galley.toml that differ. @param {Value} before @param {Value} after @param {string[]} [key] @returns {Step[]} */
export function changedSettings(before, after, key = []) {
  if (isSame(before, after)) return [];
  if (key.length === (key[0] !== "publications" ? 2 : key[2] === "editions" ? 4 : 3)) return [{ file: SETTINGS, key, before, after }];
  const [old, now] = [tableOf(before), tableOf(after)];
  return Object.keys({ ...old, ...now }).flatMap((name) => changedSettings(old[name], now[name], [...key, name]));
}

/** @param {unknown} error */
export function fileConflictIn(error) {
  return error instanceof Refusal && error.status === 409 ? /** @type {Conflict | undefined} */ (error.body.conflict) : undefined;
}

/** @param {Conflict} conflict @param {string} yours the title of that column */
export function bothSides({ settings }, yours) {
  const cell = (/** @type {Value} */ value) => (value === null ? h("span", { class: "muted" }, "not set") : h("pre", {}, words(value)));
  return table(["Setting", yours, "In the file now"], settings.map((it) => [h("b", {}, title(it)), cell(it.yours), cell(it.theirs)]));
}

/**
 * Shows both sides of a conflict, and gives the user's decision: "mine", "theirs", or "" to go on editing.
 * @param {Conflict} conflict @param {readonly Step[]} meanwhile @param {boolean} offersTheirs @returns {Promise<string>}
 */
export function decide(conflict, meanwhile, offersTheirs) {
  const form = h("form", { method: "dialog", class: "stack" },
    h("h2", { id: "conflict-title", tabindex: -1, autofocus: true }, "Someone has changed the file meanwhile"),
    h("p", {}, "Nothing has been saved, and all that you typed is still here. Saving yours replaces only the settings that you changed."),
    meanwhile.length > 0 && [h("h3", {}, "What they changed"), stepList(meanwhile)],
    conflict.settings.length > 0 ? bothSides(conflict, "Yours") : h("p", { class: "notice ok" }, "They changed other settings than you did, so both can stand."),
    h("div", { class: "row" },
      h("button", { class: "push" }, "Go on editing"),
      offersTheirs && h("button", { value: "theirs" }, "Take theirs where both changed"),
      h("button", { class: "primary", value: "mine" }, "Save mine")));
  const dialog = document.body.appendChild(h("dialog", { class: "design-conflict", "aria-labelledby": "conflict-title" }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}
