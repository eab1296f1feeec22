// The Changes screen: who changed what and when, with undo.

import { arrows, attempt, badge, byId, can, fill, get, h, latest, options, post, problems, recall, remember, toast, when } from "../galley.js";
import { fileChangeRow, fileChanges } from "../design/history.js";
import { stepList } from "../design/steps.js";
import { fold } from "./rows.js";
import { conflictIn, rivals, steps } from "./steps.js";

/** @typedef {import("./rows.js").Change} Change */
/** @typedef {{ changes: Change[], has_more: boolean, people: string[] }} ChangeList */

const PAGE = 50;
const [item, who] = [byId("item", HTMLInputElement), byId("who", HTMLSelectElement)];
const [list, failure] = [byId("changes", HTMLElement), byId("failure", HTMLElement)];
let wanted = PAGE;

/** @param {AbortSignal} signal */
async function show(signal) {
  /** @type {Change[]} */
  const changes = [];
  /** @type {ChangeList} */
  let page;
  do {
    const query = { item: recall("item"), text: recall("text"), who: recall("who"), before: changes.at(-1)?.number, limit: wanted - changes.length };
    page = /** @type {ChangeList} */ (await get("/api/changes", query, signal));
    changes.push(...page.changes);
  } while (page.has_more && changes.length < wanted);

  const words = fold(recall("text") ?? "").split(/\s+/).filter(Boolean);
  // Changes to files are few, and are put into words here, so they are all read and searched here.
  const files = await fileChanges(recall("who"), recall("item") ? 0 : words.length > 0 ? Infinity : wanted, signal);
  const rows = byTime(changes, files.changes.filter((change) => hasWords(change, words)));
  const people = [...new Set([...page.people, ...files.people])].sort();

  const focused = document.activeElement?.closest("tr")?.id;
  const head = h("tr", {}, ["No.", "When", "Who", "What"].map((title) => h("th", { scope: "col" }, title)), h("td"));
  const nothing = people.length > 0 ? "No change matches." : "No one has changed anything yet. Edits to the content, the outline, the suppressions and the design, and uploads, are listed here.";
  fill(list, rows.length > 0 ? h("table", {}, h("thead", {}, head), h("tbody", {}, rows.slice(0, wanted))) : h("p", { class: "empty" }, nothing));
  if (focused) document.getElementById(focused)?.querySelector("button")?.focus();
  options(who, [["", "Anyone"], ...people], recall("who"));
  byId("older", HTMLElement).hidden = !page.has_more && !files.has_more && rows.length <= wanted;
}
const refresh = latest(show, failure);

/** @param {import("../design/history.js").FileChange} change @param {string[]} words */
function hasWords({ steps: all }, words) {
  return all.some((step) => {
    const text = fold(`${step.file} ${stepList([step]).textContent}`);
    return words.every((word) => text.includes(word));
  }) || words.length === 0;
}

/** The rows of both kinds of change, the newest first. @param {Change[]} changes @param {import("../design/history.js").FileChange[]} files */
function byTime(changes, files) {
  const all = [...changes.map((it) => ({ time: it.when, row: line(it) })), ...files.map((it) => ({ time: it.when, row: fileChangeRow(it, refresh) }))];
  return all.sort((a, b) => Date.parse(b.time) - Date.parse(a.time)).map((it) => it.row);
}

/** @param {Change} change */
function line(change) {
  const { number, undoes, undone_by: undoneBy } = change;
  const [verb, remark] = [undoneBy ? "Redo" : "Undo", h("div")];
  const button = h("button", { type: "button", class: "small", "aria-label": `${verb} change ${number}`, onclick: () => undo(change, remark) }, verb);
  return h("tr", { id: `change-${number}`, class: undoneBy ? "undone" : null },
    h("td", { class: "number muted" }, number),
    h("td", { class: "nowrap" }, when(change.when)),
    h("td", {}, change.who),
    h("td", {}, steps(change), remark),
    h("td", { class: "number nowrap" },
      undoneBy ? badge(`undone by ${undoneBy}`) : undoes && badge(`undoes ${undoes}`, "info"), " ", can("editor") && button));
}

/** A change that is undone is made again by undoing its undo. @param {Change} change @param {HTMLElement} remark */
function undo({ number, undone_by: undoneBy }, remark) {
  return attempt(async () => {
    try {
      const saved = /** @type {import("./rows.js").Saved} */ (await post(`/api/changes/${undoneBy ?? number}/undo`, {}));
      toast([`${undoneBy ? "Redid" : "Undid"} change ${number}`, saved.warnings.length > 0 && problems(saved.warnings)]);
      await refresh();
    } catch (error) {
      const conflict = conflictIn(error);
      if (!conflict) throw error;
      const advice = h("strong", {}, "A later change stands in the way. Undo that first, or edit the item.");
      fill(remark, h("div", { class: "notice warn stack conflict", role: "alert" }, advice, rivals(conflict)));
    }
  }, remark);
}

/** @param {Record<string, string>} values */
function filter(values) {
  remember(values);
  wanted = PAGE;
  refresh();
}

item.value = recall("item") ?? recall("text") ?? "";
item.addEventListener("input", () => filter({ item: "", text: item.value.trim() }));
who.addEventListener("change", () => filter({ who: who.value }));
byId("more", HTMLButtonElement).addEventListener("click", () => {
  wanted += PAGE;
  refresh();
});
arrows(list, "td > button");
refresh();
