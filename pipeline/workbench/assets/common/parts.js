// Small things that many screens show.

import { address } from "./api.js";
import { h } from "./dom.js";
import { onScreen } from "./remedies.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./api.js").Diagnostic} Diagnostic */

/** @param {Child} text @param {"ok" | "warn" | "error" | "info" | ""} [kind] */
export function badge(text, kind = "") {
  return h("span", { class: `badge ${kind}` }, text);
}

/** The screens call a `substance` by its other name, which suits any trade. @param {string | null} kind */
export function kindName(kind) {
  return kind === "substance" ? "family" : kind ?? "";
}

/** "1 item", "1,200 items". @param {number} number @param {string} one @param {string} [many] */
export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** A moment, in the reader's time zone. @param {string} moment RFC 3339 */
export function when(moment) {
  const date = new Date(moment);
  const text = date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return h("time", { datetime: moment, title: date.toString() }, text);
}

/** @param {readonly Child[]} titles @param {readonly (readonly Child[])[]} rows */
export function table(titles, rows) {
  const head = h("tr", {}, titles.map((title) => h("th", { scope: "col" }, title)));
  const body = rows.map((row) => h("tr", {}, row.map((cell) => h("td", {}, cell))));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, body));
}

/** A link to an item's editor. @param {string} id @param {Child} [text] */
export function itemLink(id, text = id) {
  return h("a", { href: address("/content/item", { id }) }, text);
}

/** @param {readonly Diagnostic[]} diagnostics */
export function problems(diagnostics) {
  return h("ul", { class: "problems" }, diagnostics.map(problem));
}

/** @param {Diagnostic} diagnostic */
function problem({ severity, code, message, remedy, place, excerpt }) {
  const file = [place.file, place.line, place.column].filter(Boolean).join(":");
  const where = [place.item && itemLink(place.item, `item ${place.item}`), place.field, place.file && !place.file.startsWith("--") && file, code];
  return h("li", { class: severity },
    h("div", { class: "message" }, h("span", { class: "unseen" }, `${severity}: `), prose(message)),
    excerpt && quoted(excerpt),
    h("div", { class: "remedy" }, prose(onScreen(remedy))),
    h("div", { class: "place" }, where.map((part) => part && h("span", {}, part))));
}

/** A diagnostic's words as a sentence, with what it has in backticks as code. @param {string} text */
function prose(text) {
  const sentence = text.replace(/^[a-z]+(?=[ ,:]|$)/, (word) => word[0].toUpperCase() + word.slice(1));
  return sentence.split(/`([^`]+)`/).map((piece, position) => (position % 2 ? h("code", {}, piece) : piece));
}

/** @param {NonNullable<Diagnostic["excerpt"]>} excerpt */
function quoted({ text, start, length }) {
  const piece = (/** @type {number} */ from, /** @type {number} */ to) => [...text].slice(from, to).join("");
  return h("pre", {}, piece(0, start), h("mark", {}, piece(start, start + length) || " "), piece(start + length, Infinity));
}
