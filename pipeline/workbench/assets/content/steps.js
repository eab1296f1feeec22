// What a change did, in words.

import { count, h, itemLink, Refusal, when } from "../galley.js";
import { written } from "./rows.js";

/** @typedef {import("./rows.js").Change} Change */
/** @typedef {import("./rows.js").Step} Step */

/** Steps of a change that show without a click. */
const MOST_STEPS = 6;
/** Characters of a text that stay on each side of what differs. */
const CONTEXT = 40;

/** Marks the words that differ. @param {string} old @param {string} now */
function difference(old, now) {
  const [before, after] = [old, now].map((text) => text.split(/(?<=\s)|(?=\s)/).filter(Boolean));
  const shared = (/** @type {string[]} */ a, /** @type {string[]} */ b) => {
    const first = a.findIndex((word, at) => word !== b[at]);
    return first < 0 ? a.length : first;
  };
  const start = shared(before, after);
  const end = shared(before.slice(start).reverse(), after.slice(start).reverse());
  const [head, tail] = [before.slice(0, start).join(""), before.slice(before.length - end).join("")];
  const [gone, come] = [before, after].map((words) => words.slice(start, words.length - end).join("")).map((it) => (it.length > 600 ? `${it.slice(0, 600)}…` : it));
  return [
    head.length > CONTEXT ? `…${head.slice(-CONTEXT)}` : head,
    gone && h("del", {}, gone), gone && come && " ", come && h("ins", {}, come),
    tail.length > CONTEXT ? `${tail.slice(0, CONTEXT)}…` : tail,
  ];
}

/** @param {Step} step */
function effect({ row, old, new: now, is_reverted }) {
  const columns = Object.keys({ ...old, ...now }).filter((column) => old?.[column] !== now?.[column]);
  const cells = columns.map((column) =>
    h("span", {}, !["value", "text", "amount"].includes(column) && h("span", { class: "muted" }, `${column} `),
      difference(written(row, column, old?.[column]), written(row, column, now?.[column]))));
  if (Boolean(old) !== Boolean(now)) return [row.table !== "facts" && h("span", {}, now ? "added" : "removed"), cells];
  return cells.length > 0 ? cells : h("span", { class: "muted" }, is_reverted ? "edit dropped" : "edit kept");
}

/** @param {Change} change @param {boolean} [namesItems] */
export function steps({ steps: all }, namesItems = true) {
  const line = (/** @type {Step} */ step) => h("li", {},
    namesItems && step.row.table !== "phrases" && (step.row.item ? itemLink(step.row.item, step.name ?? step.row.item) : h("span", { class: "muted" }, "all listings")),
    h("b", {}, step.title), effect(step));
  const list = (/** @type {Step[]} */ some) => h("ul", { class: "steps" }, some.map(line));
  const rest = all.slice(MOST_STEPS);
  const more = h("details", {}, h("summary", { class: "muted" }, count(rest.length, "more row")));
  more.addEventListener("toggle", () => more.append(list(rest)), { once: true });
  return [list(all.slice(0, MOST_STEPS)), rest.length > 0 && more];
}

/** @param {unknown} error */
export function conflictIn(error) {
  return error instanceof Refusal && error.status === 409 ? /** @type {import("./rows.js").Conflict} */ (error.body.conflict) : null;
}

/** The changes that came between. @param {import("./rows.js").Conflict} conflict @param {boolean} [namesItems] */
export function rivals({ changes }, namesItems) {
  return changes.slice(-5).map((change) =>
    h("div", {}, h("div", { class: "small" }, `Change ${change.number} by ${change.who}, `, when(change.when)), steps(change, namesItems)));
}
