// What the screens that save have in common: the question about a slip, Undo, and the keys and buttons of the footer.

import { ask, attempt, byId, can, count, fill, h, post, problems, Refusal, toast } from "../galley.js";

/** @typedef {import("./rows.js").Saved} Saved */

const QUESTIONS = ["doubtful-edit", "translation-held"];

/**
 * Runs a save. If the server takes it for a slip, the person is asked, and it runs again with the doubts that they accepted.
 * @param {(accepted: import("../galley.js").Diagnostic[] | null) => Promise<unknown>} work @param {Element | null} box @param {string} [verb]
 */
export async function asking(work, box, verb = "Save anyway") {
  const doubts = await attempt(() => work(null).then(() => null, (error) => {
    if (error instanceof Refusal && error.status === 422 && error.diagnostics.every((it) => QUESTIONS.includes(it.code))) return error.diagnostics;
    throw error;
  }), box);
  if (!doubts) return;
  const question = h("div", { class: "stack" }, h("h2", {}, "Is this what you mean?"), problems(doubts.map((it) => ({ ...it, severity: "warning" }))));
  const isMeant = await ask(question, verb);
  // A dialog gives the focus back to a field, but Chromium leaves it without a caret, so that Backspace does nothing.
  const field = document.activeElement;
  if (field instanceof HTMLElement) {
    field.blur();
    field.focus();
  }
  if (isMeant) await attempt(() => work(doubts), box);
}

/** Says what was done, and offers to take it back. @param {Saved} saved @param {string} done @param {() => Promise<unknown>} reload */
export function announce({ change }, done, reload) {
  const isUndo = done === "Undone";
  const run = () => attempt(async () => {
    const saved = /** @type {Saved} */ (await post(`/api/changes/${change}/undo`, {}));
    await reload();
    announce(saved, isUndo ? "Redone" : "Undone", reload);
  });
  toast(change ? done : "It was so already", change ? { label: isUndo ? "Redo" : "Undo", run } : undefined);
}

/**
 * Connects Save, Ctrl+S and Discard, and guards unsaved typing. Returns a function that shows how much there is.
 * @param {{ unsaved: () => number, save: () => unknown, discard: () => unknown }} screen
 */
export function saveBar({ unsaved, save, discard }) {
  const [saveButton, discardButton] = [byId("save", HTMLElement), byId("discard", HTMLElement)];
  byId("saving", HTMLElement).hidden = !can("editor");
  saveButton.addEventListener("click", () => unsaved() > 0 && save());
  discardButton.addEventListener("click", async () => {
    if (unsaved() > 0 && (await ask(`Discard ${count(unsaved(), "unsaved value")}?`, "Discard"))) discard();
  });
  document.addEventListener("keydown", (event) => {
    const isInField = event.target instanceof HTMLElement && event.target.matches("input[data-field], textarea[data-field]");
    const isEnter = event.key === "Enter" && isInField && !event.shiftKey && !event.isComposing;
    if (!isEnter && !(event.key === "s" && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    if (!event.repeat && !document.querySelector("dialog[open]") && unsaved() > 0) save();
  });
  addEventListener("beforeunload", (event) => unsaved() > 0 && event.preventDefault());
  return () => {
    fill(byId("unsaved", HTMLElement), unsaved() > 0 ? count(unsaved(), "unsaved value") : "Nothing unsaved");
    for (const button of [saveButton, discardButton]) button.ariaDisabled = String(unsaved() === 0);
  };
}

/**
 * Shows which part of a list is on the screen, with the way to the other parts.
 * @param {{ offset: number, listed: number, total: number, size: number, unit: string }} part @param {(offset: number) => unknown} turn
 */
export function pager({ offset, listed, total, size, unit }, turn) {
  const button = (/** @type {string} */ label, /** @type {number} */ to, /** @type {boolean} */ disabled) =>
    h("button", { type: "button", class: "small", disabled, onclick: () => turn(to) }, label);
  const isWhole = offset === 0 && listed >= total;
  fill(byId("pager", HTMLElement),
    h("span", { class: "muted" }, !isWhole && `${offset + 1}–${offset + listed} of `, count(total, unit)),
    !isWhole && [button("Previous", Math.max(0, offset - size), offset === 0), button("Next", offset + size, offset + size >= total)]);
}

/** Where the last page of a list starts, for when the one in the address no longer exists. @param {number} total @param {number} size */
export function lastPage(total, size) {
  return Math.max(0, Math.ceil(total / size) - 1) * size;
}
