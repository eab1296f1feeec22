// The pane that shows whole pages as they would print with a draft.

import { badge, count, fill, h, latest, post, problems, Refusal } from "../galley.js";

/** @typedef {import("./types.js").Preview} Preview */
/** @typedef {import("./types.js").Page} Page */
/** @typedef {{ draft: import("./types.js").Draft, shown: import("./types.js").Shown, size?: string }} Request */
/** @typedef {import("../galley.js").Diagnostic} Diagnostic */

const DELAY_MS = 350;
const MOST_PROBLEMS = 5;
/** @type {Promise<unknown>} */
let lastRequest = Promise.resolve();

/**
 * Asks for pages. The server cannot stop setting them, so each request waits for the one before, and is dropped if
 * it is no longer wanted by then.
 * @param {Request} request @param {AbortSignal} signal
 */
export async function typeset(request, signal) {
  const answer = lastRequest.then(() => (signal.aborted ? null : post("/api/design/preview", request, new AbortController().signal)));
  lastRequest = answer.catch(() => null);
  await lastRequest;
  signal.throwIfAborted();
  return /** @type {Preview} */ (await answer);
}

/** @param {Page} page @param {string} alt */
export function picture({ png, width, height }, alt) {
  return h("img", { class: "paper", src: `data:image/png;base64,${png}`, alt, width, height });
}

/** The first few of some diagnostics. @param {readonly Diagnostic[]} all */
export function someProblems(all) {
  const rest = all.slice(MOST_PROBLEMS);
  return [problems(all.slice(0, MOST_PROBLEMS)), rest.length > 0 && h("details", {}, h("summary", { class: "muted" }, `${rest.length} more`), problems(rest))];
}

/**
 * Fills `box` with pages, and gives the function that brings them up to date.
 * @param {HTMLElement} box @param {() => Request} request
 * @param {(result: { request: Request, preview?: Preview, diagnostics: Diagnostic[] }) => void} [done]
 */
export function pageView(box, request, done) {
  const [failure, sheets, remarks] = [h("div", { class: "stack", role: "status" }), h("div", { class: "design-sheets" }), h("div")];
  fill(box, failure, fill(sheets, h("p", { class: "empty" }, "Setting the pages…")), remarks);
  const update = latest(async (signal) => {
    const asked = request();
    try {
      const preview = await typeset(asked, signal);
      const errors = preview.problems.filter((it) => it.severity === "error");
      fill(failure, errors.length > 0 && someProblems(errors));
      fill(sheets, preview.pages.length > 0 ? preview.pages.map(sheet) : h("p", { class: "empty" }, "Nothing prints here."));
      fill(remarks, others(preview.problems.filter((it) => it.severity !== "error")));
      sheets.className = "design-sheets";
      done?.({ request: asked, preview, diagnostics: preview.problems });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // The last pages stay, since half of what is typed is a mistake for a moment.
      sheets.querySelector(".empty")?.remove();
      sheets.className = "design-sheets stale";
      fill(failure, someProblems(error.diagnostics.filter((it) => it.severity === "error")));
      done?.({ request: asked, diagnostics: error.diagnostics });
    }
  }, undefined, DELAY_MS);
  return () => {
    sheets.classList.add("waiting");
    return update();
  };
}

/** @param {Diagnostic[]} all */
function others(all) {
  const warnings = all.filter((it) => it.severity === "warning").length;
  const summary = h("summary", {}, "A build would report ", badge(warnings ? count(warnings, "warning") : count(all.length, "note"), warnings ? "warn" : ""));
  return all.length > 0 && h("details", { class: "design-remarks" }, summary, problems(all));
}

/** @param {Page} page */
function sheet(page) {
  const name = page.number ? `Page ${page.number}` : "Cover";
  const enlarge = () => {
    const close = h("form", { method: "dialog" }, h("button", {}, "Close"));
    const dialog = document.body.appendChild(h("dialog", { class: "design-large", "aria-label": name }, close, picture(page, name)));
    dialog.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    dialog.showModal();
  };
  return h("figure", {}, h("button", { type: "button", "aria-label": `Enlarge: ${name}`, onclick: enlarge }, picture(page, name)), h("figcaption", { class: "muted small" }, name));
}
