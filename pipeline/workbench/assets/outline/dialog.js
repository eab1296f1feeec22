// A form in a dialog.

import { attempt, h } from "../galley.js";

/**
 * It stays open, with the reason, for as long as `submit` is refused.
 * @param {string} heading
 * @param {(HTMLElement | null)[]} content
 * @param {{label: string, submit: () => Promise<void>}} [action]
 */
export function formDialog(heading, content, action) {
  const failure = h("div", {});
  const buttons = h(
    "div",
    { class: "row dialog-buttons" },
    h("button", { type: "button", onclick: () => dialog.close() }, action ? "Cancel" : "Close"),
    action ? h("button", { type: "submit", class: "primary" }, action.label) : null,
  );
  const form = h("form", { class: "stack" }, h("h2", {}, heading), content, failure, buttons);
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: "outline-dialog", "aria-label": heading }, form);
  let isBusy = false;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    attempt(async () => {
      await action?.submit().finally(() => (isBusy = false));
      dialog.close();
    }, failure);
  });
  dialog.addEventListener("close", () => {
    dialog.remove();
    // The button that opened it may have been drawn anew.
    if (document.activeElement === document.body) document.getElementById("tree")?.focus();
  });
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);
