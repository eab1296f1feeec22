// The pane in which each tool shows what it found.

import { address, attempt, byId, download, fill, h, problems, table } from "../galley.js";

/** @typedef {import("../galley.js").Child} Child */
/** @typedef {import("../galley.js").Diagnostic} Diagnostic */

export const trouble = byId("problems", HTMLElement);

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

/** Rows that stayed beside a question that failed would be taken for its answer. @template T @param {Promise<T>} request @param {AbortSignal} signal */
export function orNothing(request, signal) {
  return request.catch((error) => {
    if (!signal.aborted) showResult("No result", null);
    throw error;
  });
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
  const save = (/** @type {string} */ format) => attempt(() => download(address(path, { format }), request, `${name}.${format}`));
  const button = (/** @type {string} */ format) =>
    h("button", { id: `download-${format}`, type: "button", class: "small", onclick: () => save(format) }, format.toUpperCase());
  return [h("span", { class: "muted" }, "Download all:"), formats.map(button)];
}
