// Carries people's facts over to the item that has taken the place of theirs, as a family with a new id does.

import { ask, attempt, count, get, post, Refusal } from "../galley.js";
import { announce } from "./saving.js";

/**
 * @typedef {import("./rows.js").Details} Details
 * @typedef {import("./rows.js").Row} Row
 */

/**
 * Asks, and then moves the edited values of some facts as one change.
 * @param {Row[]} rows @param {string} id the item that gets them @param {() => Promise<unknown>} reload
 */
export function moveFacts(rows, id, reload) {
  return attempt(async () => {
    const { version: from } = /** @type {{ version: string }} */ (await get("/api/changes", { limit: 0 }));
    const target = /** @type {Details} */ (await get("/api/item", { id }));
    if (!target.item.kind) throw Refusal.saying(422, `\`${id}\` is gone`, "choose an item that prints");
    const original = (/** @type {Row} */ { row }) => target.rows.find((it) =>
      it.row.type === row.type && it.row.seq === row.seq && it.row.part === row.part && (it.row.language ?? target.children.languages[0]) === target.children.languages[0]);
    if (rows.some((it) => it.stale && it.stale !== original(it)?.cells?.value)) {
      throw Refusal.saying(422, `\`${id}\` does not have the text that was translated`, "translate its own text");
    }
    const titles = rows.map((it) => it.title).join(", ");
    if (!(await ask(`Move ${titles} to “${target.item.name ?? id}”? That replaces its own values, and a translation counts as one of its present text.`, "Move"))) return;
    const operations = rows.flatMap(({ row, edit }) => [{ do: "revert", row }, { do: "set", row: { ...row, item: id }, cells: edit?.cells }]);
    const saved = /** @type {import("./rows.js").Saved} */ (await post("/api/changes", { from, operations }));
    announce(saved, `Moved ${count(rows.length, "value")}`, reload);
    await reload();
  });
}
