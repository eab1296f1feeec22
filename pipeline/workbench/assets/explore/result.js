// The pane in which each tool shows what it found.

import { address, attempt, byId, download, fill, h, latest, problems, table } from "../galley.js";

/** @typedef {import("../galley.js").Child} Child */
/** @typedef {import("../galley.js").Diagnostic} Diagnostic */

/** The Stop button shows only when the wait is long enough to notice. */
const NOTICEABLE_MS = 400;

export const trouble = byId("problems", HTMLElement);
const stopButton = byId("stop", HTMLButtonElement);
/** One for each question or download that is under way. @type {Set<AbortController>} */
const running = new Set();

/** Gives up all that is under way. The server then stops its work too. */
export function stop() {
  running.forEach((controller) => controller.abort());
}

/** @param {(signal: AbortSignal) => Promise<unknown>} work */
async function stoppable(work) {
  const controller = new AbortController();
  const timer = setTimeout(() => (stopButton.hidden = false), NOTICEABLE_MS);
  running.add(controller);
  try {
    await work(controller.signal);
  } finally {
    clearTimeout(timer);
    running.delete(controller);
    if (running.size === 0) stopButton.hidden = true;
  }
}

/** A function that asks a question after `delay` ms, in place of the one before. @param {(signal: AbortSignal) => Promise<unknown>} work @param {number} [delay] */
export function asking(work, delay) {
  return latest((replaced) => stoppable(async (stopped) => {
    const signal = AbortSignal.any([replaced, stopped]);
    // Rows that stayed beside a slow or failed question would be taken for its answer.
    const timer = setTimeout(() => signal.aborted || showResult("Working…", null), NOTICEABLE_MS);
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) showResult("No result", null);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }), trouble, delay);
}

/** @param {string} title @param {Child} content @param {Child} [tools] @param {Diagnostic[]} [warnings] */
export function showResult(title, content, tools, warnings = []) {
  const bar = byId("result-tools", HTMLElement);
  const focused = bar.contains(document.activeElement) && document.activeElement?.id;
  fill(byId("result-title", HTMLElement), title);
  fill(bar, tools);
  fill(trouble, warnings.length > 0 && problems(warnings));
  fill(byId("result", HTMLElement), content).scrollTo(0, 0);
  if (focused) document.getElementById(focused)?.focus();
}

/** @param {Child} text */
export function empty(text) {
  return h("p", { class: "empty" }, text);
}

/** A table whose columns of numbers are set to the right. @param {string[]} columns @param {Child[][]} rows */
export function dataTable(columns, rows) {
  const element = table(columns, rows);
  element.className = "data";
  columns.forEach((_, position) => {
    const values = rows.map((row) => row[position]).filter((value) => value !== null);
    if (values.length > 0 && values.every((value) => typeof value === "string" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value))) {
      for (const row of element.rows) row.cells[position].className = "number";
    }
  });
  return element;
}

/** A button for each format. @param {string} path @param {unknown} request @param {string} name @param {string[]} formats */
export function downloads(path, request, name, formats) {
  const save = (/** @type {string} */ format) =>
    attempt(() => stoppable((signal) => download(address(path, { format }), request, `${name}.${format}`, signal)));
  const button = (/** @type {string} */ format) =>
    h("button", { id: `download-${format}`, type: "button", class: "small", onclick: () => save(format) }, format.toUpperCase());
  return [h("span", { class: "muted" }, "Download all:"), formats.map(button)];
}

stopButton.addEventListener("click", () => {
  stop();
  showResult("Stopped", null);
});
addEventListener("pagehide", stop);
