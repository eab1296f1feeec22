// A dialog with a form, which stays open until the server has accepted it.

import { attempt, h } from "../galley.js";

/** @typedef {import("../galley.js").Child} Child */

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/** @param {string} title @param {Child} content @param {Child} buttons */
export function open(title, content, buttons) {
  const form = h("form", { class: "stack", method: "dialog" }, h("h2", { id: "dialog-title" }, title), content, h("div", { class: "row" }, buttons));
  const dialog = document.body.appendChild(h("dialog", { "aria-labelledby": "dialog-title" }, form));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  return dialog;
}

/** @param {string} title @param {Child} content @param {string} verb @param {() => Promise<unknown>} save */
export function formDialog(title, content, verb, save) {
  const failure = h("div");
  const cancel = h("button", { type: "button", class: "push", onclick: () => dialog.close() }, "Cancel");
  const dialog = open(title, [content, failure], [cancel, h("button", { class: "primary" }, verb)]);
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(async () => {
      await save();
      dialog.close();
    }, failure);
  });
}
