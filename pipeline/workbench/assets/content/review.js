// Shows what a large change will do before it is saved.

import { attempt, count, fill, h, itemLink, post, problems, table } from "../galley.js";
import { written } from "./rows.js";
import { conflictIn, rivals } from "./steps.js";

/**
 * @typedef {import("./rows.js").Operation} Operation
 * @typedef {import("./rows.js").Step} Step
 * @typedef {import("./rows.js").Conflict} Conflict
 * @typedef {{ steps: Step[], warnings: import("../galley.js").Diagnostic[], from: string, conflict: Conflict | null }} Trial
 */

/**
 * Asks what the operations would change. If others came first, it is what they would change now.
 * @param {Operation[]} operations @param {string} from @param {Conflict | null} [conflict] @returns {Promise<Trial>}
 */
export async function tryOut(operations, from, conflict = null) {
  try {
    return { .../** @type {Trial} */ (await post("/api/changes/try", { from, operations })), from, conflict };
  } catch (error) {
    const found = conflictIn(error);
    if (!found) throw error;
    return tryOut(operations, found.version, { ...found, changes: [...(conflict?.changes ?? []), ...found.changes] });
  }
}

/** @param {Step} step */
function line({ row, name, title, old, new: now }) {
  const column = row.table === "prices" ? "amount" : "value";
  const [before, after] = [old, now].map((cells) => written(row, column, cells?.[column]));
  const percent = column === "amount" && Number(before) > 0 && after ? 100 * (Number(after) / Number(before) - 1) : 0;
  return [
    itemLink(row.item ?? "", name ?? row.item), [title, now?.per && h("span", { class: "muted" }, ` per ${now.per}`)],
    before ? h("del", {}, before) : h("i", { class: "muted" }, "none"),
    [after ? h("ins", {}, after) : h("b", { class: "removed" }, "removed"), percent !== 0 && h("span", { class: "muted nowrap" }, ` ${percent > 0 ? "+" : "−"}${Math.abs(percent).toFixed(1)} %`)],
  ];
}

/** @param {Operation[]} operations @param {Trial} first @param {(saved: import("./rows.js").Saved, size: number) => Promise<unknown>} done */
export function review(operations, first, done) {
  const box = document.body.appendChild(h("dialog", { class: "content-review", "aria-labelledby": "review-title" }));
  const failure = h("div");
  /** @param {Trial} trial */
  const show = ({ steps, warnings, from, conflict }) => {
    const save = () => attempt(async () => {
      try {
        const saved = /** @type {import("./rows.js").Saved} */ (await post("/api/changes", { from, operations }));
        box.close();
        await done(saved, steps.length);
      } catch (error) {
        if (!conflictIn(error)) throw error;
        show(await tryOut(operations, from));
      }
    }, failure);
    const confirm = h("button", { type: "button", class: "primary", disabled: Boolean(conflict), onclick: save }, conflict ? "Save mine anyway" : "Save as one change");
    const cancel = h("button", { type: "button", class: "push", onclick: () => box.close() }, "Cancel");
    const notice = conflict && h("div", { class: "notice warn stack conflict", role: "alert" },
      h("p", {}, h("strong", {}, `${conflict.changes.length > 0 ? "Others have changed these items" : "A load has changed the data"} since you began. `), "The list shows the values as they are now."),
      rivals(conflict),
      h("label", { class: "check" }, h("input", { type: "checkbox", onchange: () => (confirm.disabled = !confirm.disabled) }), "I have read this"));
    const removed = steps.filter((step) => !step.new).length;
    fill(box,
      h("h2", { id: "review-title" }, `${count(steps.length, "value")} will change`, removed > 0 && `, of which ${removed} will be removed`),
      h("div", { class: "stack scrolling", tabindex: 0 }, notice, warnings.length > 0 && problems(warnings), steps.length > 0 && table(["Item", "What", "Now", "Will be"], steps.map(line))),
      failure, h("div", { class: "row" }, cancel, confirm));
    cancel.focus();
  };
  box.addEventListener("close", () => box.remove());
  box.showModal();
  show(first);
}
