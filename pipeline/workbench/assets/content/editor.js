// Editing rows in fields. Typing is kept as drafts until Save; buttons such as Revert and Remove save at once.
//
// A conflict stays until the person presses a button of its notice. Until then nothing is saved, so that no second click
// or key can overrule a colleague whose change has not been read.

import { byId, fill, h, post, problems, Refusal } from "../galley.js";
import { action, value } from "./cell.js";
import { Drafts } from "./drafts.js";
import { fieldOf } from "./rows.js";
import { announce, asking, saveBar } from "./saving.js";
import { conflictIn, rivals } from "./steps.js";

/**
 * @typedef {import("./rows.js").Operation} Operation
 * @typedef {import("./rows.js").Saved} Saved
 */

const part = (/** @type {string} */ name) => byId(name, HTMLElement);

/** @template {import("./rows.js").Rows} Details */
export class Editor {
  drafts = new Drafts();
  /** @type {import("./rows.js").Conflict | null} */
  conflict = null;
  /** Each save starts from the version that the one before it left. @type {Promise<unknown>} */
  #lastSave = Promise.resolve();
  #reads = 0;

  /**
   * @param {Details} details
   * @param {{ subject: string, read: () => Promise<Details>, draw: (editor: Editor<Details>) => void }} screen
   */
  constructor(details, screen) {
    this.details = details;
    this.screen = screen;
    this.typed = saveBar({ unsaved: () => this.drafts.all.size, save: () => this.save(), discard: () => this.#discard() });
    this.redraw();
  }

  async reload() {
    const number = ++this.#reads;
    const details = await this.screen.read();
    if (number !== this.#reads) return;
    if (this.drafts.meet(details, this.details)) this.conflict ??= { version: details.version, changes: [], isUnsent: true };
    this.details = details;
    this.redraw();
  }

  redraw() {
    const restoreFocus = noteFocus();
    this.screen.draw(this);
    fill(part("notices"), this.conflictNotice(), this.#strayDrafts());
    this.typed();
    restoreFocus();
  }

  save() {
    return this.#reporting((asks) => this.#inTurn(async () => {
      if (this.drafts.all.size > 0) await this.#saveNow(this.drafts.operations(), "Saved", asks, [...this.drafts.all.values()]);
    }));
  }

  /**
   * Saves at once, and shows any refusal. A function makes its operations from the rows as they are when its turn comes.
   * @param {Operation[] | (() => Operation[])} operations @param {string} done @param {string} [verb] for the answer to a question
   */
  act(operations, done, verb) {
    return this.#reporting((asks) => this.send(operations, done, asks), verb);
  }

  /** As `act`, but throws the refusal. @param {Operation[] | (() => Operation[])} operations @param {string} done @param {boolean} asks */
  send(operations, done, asks) {
    return this.#inTurn(() => this.#saveNow(Array.isArray(operations) ? operations : operations(), done, asks));
  }

  /** @param {() => void} [onRead] what follows when the person has read it, in place of the offer to save */
  conflictNotice(onRead) {
    const { conflict } = this;
    if (!conflict) return null;
    const who = conflict.changes.length > 0 ? [...new Set(conflict.changes.map((change) => change.who))].join(" and ") : "a load";
    const news = conflict.isUnsent ? "A value has changed beneath your typing. " : `Nothing was saved: ${who} changed ${this.screen.subject} first. `;
    const hasTyping = this.drafts.all.size > 0;
    const read = (/** @type {(() => unknown) | undefined} */ next) => () => {
      this.conflict = null;
      this.redraw();
      next?.();
    };
    return h("div", { class: "notice warn stack conflict", role: "alert", tabindex: -1 },
      h("p", {}, h("strong", {}, news), hasTyping || onRead ? "Your typing is still in its fields. Compare before you go on." : "You now see it as it is."),
      rivals(conflict, false),
      h("div", { class: "row" },
        hasTyping && !onRead && h("button", { type: "button", onclick: read(() => this.save()) }, "Save mine anyway"),
        h("button", { type: "button", onclick: read(onRead) }, "I have read this")));
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    const turn = this.#lastSave.then(work);
    this.#lastSave = turn.catch(() => null);
    return turn;
  }

  /** @param {Operation[]} operations @param {string} done @param {boolean} ask @param {import("./drafts.js").Draft[]} [sent] */
  async #saveNow(operations, done, ask, sent = []) {
    if (this.conflict) throw new Refusal(409, { diagnostics: [], conflict: this.conflict });
    try {
      const saved = /** @type {Saved} */ (await post("/api/changes", { from: this.details.version, operations, ask }));
      this.drafts.saved(sent);
      fill(part("failure"), saved.warnings.length > 0 && problems(saved.warnings));
      await this.reload();
      announce(saved, done, () => this.#inTurn(() => this.reload()));
    } catch (error) {
      if (!conflictIn(error)) throw error;
      this.conflict = conflictIn(error);
      await this.reload();
      throw error;
    }
  }

  /** Shows a refusal at the top, and marks the fields that it names. @param {(asks: boolean) => Promise<void>} work @param {string} [verb] */
  async #reporting(work, verb) {
    /** @type {Refusal | undefined} */
    let refusal;
    await asking((accepted) => {
      refusal = undefined;
      return work(!accepted).catch((error) => {
        if (error instanceof Refusal) refusal = error;
        if (!conflictIn(error)) throw error;
      });
    }, part("failure"), verb);
    if (!refusal) return;
    const named = refusal.diagnostics.map((problem) => problem.place.field);
    const wrong = fields().filter((field) => field.dataset.field && named.includes(field.dataset.field));
    wrong.forEach((field) => (field.ariaInvalid = "true"));
    (wrong[0] ?? part("notices").querySelector(".conflict"))?.focus({ preventScroll: true });
    if (this.conflict || part("failure").hasChildNodes()) part("editor").querySelector(".body")?.scrollIntoView({ block: "start" });
  }

  #discard() {
    this.drafts.all.clear();
    this.conflict = null;
    fill(part("failure"));
    this.redraw();
  }

  /** What was typed for a row that someone has removed meanwhile. */
  #strayDrafts() {
    const keys = new Set(fields().map((field) => field.dataset.key));
    return [...this.drafts.all].filter(([key]) => !keys.has(key)).map(([, { row, column, text }]) => {
      const drop = () => {
        this.drafts.drop(row, column);
        this.redraw();
      };
      return h("div", { class: "notice row" }, `You typed for ${fieldOf(row, column)}, which is gone:`, value(text), action(`Discard ${fieldOf(row, column)}`, "Discard", drop));
    });
  }
}

export function fields() {
  return [...part("sections").querySelectorAll("[data-key]")].filter((it) => it instanceof HTMLElement);
}

/** Gives a function that puts the focus back on the same field, or as near to the same button as it can. */
function noteFocus() {
  const [old, pane] = [document.activeElement, part("editor")];
  if (!(old instanceof HTMLElement && pane.contains(old))) return () => {};
  const controls = () => [...pane.querySelectorAll("[data-key], button, .conflict")].filter((it) => it instanceof HTMLElement);
  const [position, { key }] = [controls().indexOf(old), old.dataset];
  const isText = (/** @type {unknown} */ it) => it instanceof HTMLTextAreaElement || it instanceof HTMLInputElement;
  const [start, end] = isText(old) ? [old.selectionStart, old.selectionEnd] : [null, null];
  return () => {
    if (old.isConnected) return;
    const near = controls().slice(0, position + 1).findLast((it) => it.dataset.key) ?? fields()[0];
    const now = controls().find((it) => (key ? it.dataset.key === key : old.ariaLabel && it.ariaLabel === old.ariaLabel)) ?? near;
    now?.focus({ preventScroll: true });
    if (isText(now) && start !== null) now.setSelectionRange(start, end);
  };
}
