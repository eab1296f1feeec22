// Telling people that work goes on, has failed or is done.

import { Refusal } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { duringWork } from "./gestures.js";
import { problems } from "./parts.js";

const TOAST_MS = 8000;
const MOST_TOASTS = 3;
let pending = 0;

/** @param {number} change */
function countPending(change) {
  pending += change;
  document.body.ariaBusy = pending > 0 ? "true" : null;
}

/**
 * Runs some work, and shows a refusal in `box` or else in a toast.
 * @template T @param {() => Promise<T>} work @param {Element | null} [box] @returns {Promise<T | undefined>}
 */
export function attempt(work, box) {
  return duringWork(() => reporting(work, box));
}

/** @template T @param {() => Promise<T>} work @param {Element | null} [box] @returns {Promise<T | undefined>} */
async function reporting(work, box) {
  countPending(1);
  if (box) fill(box);
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) report(error, box);
    else if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
    return undefined;
  } finally {
    countPending(-1);
  }
}

/** @param {Refusal} refusal @param {Element | null} [box] */
function report(refusal, box) {
  // In another tab, so that what has been typed in this one is not lost.
  const signIn = h("a", { href: "/login", target: "_blank" }, "Your session has ended. Sign in, and try again here.");
  const shown = h("div", { role: "alert" }, refusal.status === 401 ? signIn : problems(refusal.diagnostics));
  if (box) fill(box, shown);
  else show(h("div", { class: "toast failure" }, shown));
}

/**
 * A function that starts `work` after `delay` ms, and gives up the work that it started before.
 * @param {(signal: AbortSignal) => Promise<unknown>} work @param {Element | null} [box] @param {number} [delay]
 */
export function latest(work, box, delay = 0) {
  let controller = new AbortController();
  return async () => {
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    await reporting(async () => {
      if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
      signal.throwIfAborted();
      await work(signal);
    }, box);
  };
}

/** @param {import("./dom.js").Child} message @param {{ label: string, run: () => unknown }} [action] */
export function toast(message, action) {
  const element = h("div", { class: "toast" }, h("span", { class: "grow" }, message));
  const run = () => {
    element.remove();
    action?.run();
  };
  if (action) element.append(h("button", { type: "button", class: "small", onclick: run }, action.label));
  show(element);
  const timer = setInterval(() => {
    if (element.matches(":hover, :focus-within")) return;
    clearInterval(timer);
    element.remove();
  }, TOAST_MS);
}

/** @param {HTMLElement} element */
function show(element) {
  const toasts = byId("toasts", HTMLElement);
  element.append(h("button", { type: "button", class: "quiet small", "aria-label": "Dismiss", onclick: () => element.remove() }, "×"));
  toasts.append(element);
  if (toasts.children.length > MOST_TOASTS) toasts.firstElementChild?.remove();
}

/** Whether the user agrees. @param {import("./dom.js").Child} question @param {string} verb @returns {Promise<boolean>} */
export function ask(question, verb) {
  const buttons = [h("button", { class: "push", autofocus: true }, "Cancel"), h("button", { class: "primary", value: "yes" }, verb)];
  const form = h("form", { method: "dialog", class: "stack" }, h("div", { id: "question" }, question), h("div", { class: "row" }, buttons));
  const dialog = document.body.appendChild(h("dialog", { "aria-labelledby": "question" }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
