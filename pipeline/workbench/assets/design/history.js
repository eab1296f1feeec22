// The changes to the project's files, as rows of the Changes screen.

import { attempt, badge, can, fill, get, h, post, toast, when } from "../galley.js";
import { bothSides, fileConflictIn, stepList } from "./steps.js";

/**
 * @typedef {{
 *   number: number, who: string, when: string, undoes: number | null, undone_by: number | null, can_undo: boolean,
 *   steps: import("./types.js").Step[],
 * }} FileChange
 * @typedef {{ changes: FileChange[], has_more: boolean, people: string[] }} FileChanges
 */

/** The most that the server gives at once. */
const MOST = 500;

/** The newest changes. @param {string | null} who @param {number} wanted @param {AbortSignal} signal */
export async function fileChanges(who, wanted, signal) {
  /** @type {FileChanges} */
  const all = { changes: [], has_more: wanted > 0, people: [] };
  while (all.has_more && all.changes.length < wanted) {
    const query = { who, before: all.changes.at(-1)?.number, limit: Math.min(MOST, wanted - all.changes.length) };
    const page = /** @type {FileChanges} */ (await get("/api/file-changes", query, signal));
    Object.assign(all, page, { changes: [...all.changes, ...page.changes] });
  }
  return all;
}

/** @param {FileChange} change @param {() => Promise<unknown>} refresh */
export function fileChangeRow(change, refresh) {
  const { number, undoes, undone_by: undoneBy } = change;
  const [verb, remark] = [undoneBy ? "Redo" : "Undo", h("div")];
  const undo = () => attempt(async () => {
    try {
      await post(`/api/file-changes/${undoneBy ?? number}/undo`, {});
      toast(`${undoneBy ? "Redid" : "Undid"} change F${number}`);
      await refresh();
    } catch (error) {
      const conflict = fileConflictIn(error);
      if (!conflict) throw error;
      const advice = h("strong", {}, "This has been changed again since. Undo the later change first, or set it under Design.");
      fill(remark, h("div", { class: "notice warn stack conflict", role: "alert" }, advice, bothSides(conflict, "It would become")));
    }
  }, remark);
  const button = h("button", { type: "button", class: "small", "aria-label": `${verb} change F${number}`, onclick: undo }, verb);
  return h("tr", { id: `change-F${number}`, class: undoneBy ? "undone" : null },
    h("td", { class: "number muted" }, `F${number}`),
    h("td", { class: "nowrap" }, when(change.when)),
    h("td", {}, change.who),
    h("td", {}, stepList(change.steps), remark),
    h("td", { class: "number nowrap" },
      undoneBy ? badge(`undone by F${undoneBy}`) : undoes && badge(`undoes F${undoes}`, "info"), " ", can("editor") && change.can_undo && button));
}
