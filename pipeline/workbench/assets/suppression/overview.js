// All that a publication has switched off.

import { attempt, get, h, recall, remember, table } from "../galley.js";
import { choice } from "../live/edition.js";
import { stored } from "./switches.js";

/** @typedef {{total: number, suppressions: import("./switches.js").Hiding[], version: string}} Overview */

const PAGE = 50;

/**
 * @param {(at: {item: string}, text: string) => HTMLElement} link
 * @param {() => Promise<void>} refresh
 * @param {AbortSignal} [signal]
 * @returns {Promise<HTMLElement[]>}
 */
export async function overview(link, refresh, signal) {
  const [{ publication }, offset] = [choice(), Math.max(0, Math.trunc(Number(recall("offset"))) || 0)];
  const found = await get("/api/suppressions", { publication, offset, limit: PAGE }, signal);
  const { total, suppressions, version } = /** @type {Overview} */ (found);
  if (total === 0) return [h("p", { class: "empty" }, `Nothing is switched off in ${publication}. Find a listing to start.`)];
  if (offset >= total) {
    remember({ offset: Math.floor((total - 1) / PAGE) * PAGE || null });
    return overview(link, refresh, signal);
  }

  const turn = (/** @type {string} */ id, /** @type {number} */ to) => {
    const onclick = () => {
      remember({ offset: to > 0 ? String(to) : null });
      attempt(refresh);
    };
    return h("button", { id, type: "button", disabled: to <= -PAGE || to >= total, onclick }, id);
  };
  const rows = suppressions.map((it) => [
    it.item ? link({ item: it.item }, it.item) : "all",
    h("div", {}, stored(it, version, refresh), it.expect ? h("div", { class: "muted small" }, `“${it.expect}”`) : null),
  ]);
  const range = `${offset + 1}–${offset + suppressions.length} of ${total.toLocaleString("en")}`;
  const pager = h("span", { class: "row push" }, range, turn("Previous", offset - PAGE), turn("Next", offset + PAGE));
  return [
    h("div", { class: "row" }, h("h2", {}, `Switched off in ${publication}`), total > PAGE || offset > 0 ? pager : null),
    table(["Listing", "What is off"], rows),
  ];
}
