// One value: its field, where it comes from, and what stands against it.

import { can, h, options } from "../galley.js";
import { fieldOf, find, keyOf } from "./rows.js";

/**
 * @typedef {import("./rows.js").Row} Row
 * @typedef {import("./rows.js").RowId} RowId
 * @typedef {import("./rows.js").Operation} Operation
 * @typedef {object} Editor
 * @property {import("./rows.js").Details} details
 * @property {import("./drafts.js").Drafts} drafts
 * @property {() => void} typed
 * @property {() => void} redraw
 * @property {(operations: Operation[], done: string) => Promise<unknown>} act saves at once, and shows any refusal
 * @property {(operations: Operation[], done: string) => Promise<void>} send as `act`, but throws the refusal
 * @typedef {object} Look
 * @property {string} label
 * @property {readonly (string | readonly string[])[]} [choices]
 * @property {boolean} [isMissing]
 * @property {string} [placeholder]
 * @property {string} [list]
 */

/** Characters of a value that a field shows. Only an image's data is longer. */
const MOST_CHARACTERS = 100_000;

/** The field of a cell, with any clash beneath it. @param {Editor} editor @param {RowId} row @param {string} column @param {Look} look */
export function field(editor, row, column, look) {
  const stored = find(editor.details, row)?.cells?.[column] ?? "";
  if (stored.length > MOST_CHARACTERS) return h("span", { class: "muted" }, `${Math.round(stored.length / 1024)} KB of data`);
  const draft = editor.drafts.get(row, column);
  const text = draft?.text ?? stored;
  const attributes = { "aria-label": look.label, "data-field": fieldOf(row, column), "data-key": keyOf(row, column) };
  const typing = { ...attributes, readonly: !can("editor"), placeholder: look.isMissing ? "missing" : look.placeholder };
  const isListed = look.choices?.some((choice) => (typeof choice === "string" ? choice : choice[0]) === text);
  // An input would drop the line breaks of a text.
  const input = look.choices
    ? options(h("select", { ...attributes, disabled: !can("editor") }), isListed ? look.choices : [...look.choices, text], text)
    : row.table === "facts" || text.includes("\n")
      ? h("textarea", { ...typing, rows: Math.min(6, Math.ceil((text.length + 1) / 30)), lang: row.language, dir: "auto", value: text })
      : h("input", { ...typing, value: text, list: look.list, autocomplete: "off" });
  input.classList.toggle("missing", Boolean(look.isMissing));
  input.classList.toggle("typed", Boolean(draft));
  input.addEventListener("input", () => {
    editor.drafts.type(row, column, input.value, stored);
    input.classList.toggle("typed", input.value !== stored);
    input.ariaInvalid = null;
    editor.typed();
  });
  const yieldToTheirs = () => {
    editor.drafts.drop(row, column);
    editor.redraw();
  };
  const clash = draft && draft.base !== stored && h("div", { class: "remark clash" },
    h("div", {}, "Meanwhile it became ", value(stored)),
    action(`Take theirs for ${look.label}`, "Take theirs", yieldToTheirs));
  return [input, clash];
}

/** @param {string | undefined} text */
export function value(text) {
  return text ? h("q", {}, text.length > 400 ? `${text.slice(0, 400)}…` : text) : h("i", {}, "empty");
}

/** A small button that only editors see. @param {string} label @param {string} text @param {() => unknown} onclick */
export function action(label, text, onclick) {
  return can("editor") && h("button", { type: "button", class: "small", "aria-label": label, onclick }, text);
}

/**
 * Who or what gave a row, with Revert where that was a person, and its flag.
 * @param {Editor} editor @param {Row | undefined} row
 */
export function provenance(editor, row) {
  if (!row) return null;
  const { edit, title, loaded, origins } = row;
  const places = origins.map(({ file, line }) => `${file}:${line}`).join(", ");
  if (!edit) return h("div", { class: "origin", title: places }, h("span", {}, places.replaceAll("data/", "")));

  /** @param {"revert" | "keep"} verb @param {string} done */
  const run = (verb, done) => () => editor.act([{ do: verb, row: row.row }], `${done} ${title}`);
  const isOwn = !loaded && ["items", "packages", "restrictions"].includes(row.row.table) && row.cells;
  const revert = !isOwn && action(`Revert ${title}`, "Revert", run("revert", "Reverted"));
  const verb = row.cells || Object.keys(edit.cells).length > 0 ? (loaded || edit.flag ? "edited" : "added") : "removed";
  const beneath = Object.entries(loaded ?? {}).filter(([column]) => verb === "removed" || column in edit.cells);
  const said = beneath.map(([column, text]) => `${column === "value" ? "" : `${column} `}“${text}”`).join(", ");
  const hint = `${verb} by ${edit.who} on ${new Date(edit.when).toLocaleString("en-GB")}${said && `\n${places} has ${said}`}`;
  const byline = h("div", { class: "origin edited", title: hint }, h("span", {}, `${verb} by ${edit.who}`), !edit.flag && revert);
  if (!edit.flag) return byline;

  const cells = (/** @type {[string, string][]} */ all) =>
    all.length > 0 ? all.map(([column, text], at) => [at > 0 && ", ", column !== "value" && `${column} `, value(text)]) : value("");
  const isAside = edit.flag.code === "edit-set-aside";
  const reason = edit.flag.message.replace(/^.*? because /, "").replace(/`([^`]*)`/g, "“$1”");
  return [byline, h("div", { class: "remark flag" },
    isAside
      ? h("div", {}, cells(Object.entries(edit.cells)), ` is set aside: ${reason}.`)
      : h("div", {}, "The loaded value is now ", cells(beneath)),
    revert,
    !isAside && action(`Keep the edit of ${title}`, "Keep", run("keep", "Kept the edit of")))];
}

/** @param {string} title @param {import("../galley.js").Child} tools @param {import("../galley.js").Child[]} children */
export function section(title, tools, ...children) {
  return h("section", { "aria-label": title }, h("div", { class: "row" }, h("h2", {}, title), h("span", { class: "row push" }, tools)), children);
}
