// One value: its field, where it comes from, and what stands against it.

import { can, h, options } from "../galley.js";
import { moveFacts } from "./moving.js";
import { fieldOf, keyOf, storedText, unmarked, written } from "./rows.js";

/**
 * @typedef {import("./rows.js").Row} Row
 * @typedef {import("./rows.js").RowId} RowId
 * @typedef {import("./rows.js").Operation} Operation
 * @typedef {Pick<import("./editor.js").Editor<import("./rows.js").Rows>, "details" | "reload" | "drafts" | "typed" | "redraw" | "act" | "send" | "conflictNotice">} Editor
 * @typedef {import("./editor.js").Editor<import("./rows.js").Details>} ItemEditor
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
  const stored = storedText(editor.details, row, column);
  if (stored.length > MOST_CHARACTERS) return h("span", { class: "muted" }, `${Math.round(stored.length / 1024)} KB of data`);
  const draft = editor.drafts.get(row, column);
  const text = draft?.text ?? stored;
  const attributes = { "aria-label": look.label, "data-field": fieldOf(row, column), "data-key": keyOf(row, column) };
  const typing = { ...attributes, readonly: !can("editor"), placeholder: look.isMissing ? "missing" : look.placeholder };
  const isListed = look.choices?.some((choice) => (typeof choice === "string" ? choice : choice[0]) === text);
  // An input would drop the line breaks of a text.
  const input = look.choices
    ? options(h("select", { ...attributes, disabled: !can("editor") }), isListed ? look.choices : [...look.choices, text], text)
    : (["facts", "phrases"].includes(row.table) && !look.list) || text.includes("\n")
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
  // A feed's own rows mean nothing to someone who has only seen its export.
  const known = new Set(origins.map(({ file, line }) => (file.startsWith("feeds/") && editor.details.export) || `${file}:${line}`));
  const shown = [...known].map((place) => place.replace(/^(data|sources)\//, "")).join(", ");
  if (!edit) return places && h("div", { class: "origin", title: places }, h("span", {}, shown));

  const verb = row.cells || Object.keys(edit.cells).length > 0 ? (loaded || edit.flag ? "edited" : "added") : "removed";
  const beneath = Object.entries(loaded ?? {}).filter(([column]) => verb === "removed" || column in edit.cells);
  const said = beneath.map(([column, text]) => `${columnName(column)}“${written(row.row, column, text)}”`).join(", ");
  const hint = `${verb} by ${edit.who} on ${new Date(edit.when).toLocaleString("en-GB")}${said && `\n${shown || "The data"} has ${said}`}`;
  const isOwn = !loaded && ["items", "packages", "restrictions"].includes(row.row.table) && row.cells;
  const revertRow = !isOwn && action(`Revert ${title}`, "Revert", () => editor.act([{ do: "revert", row: row.row }], `Reverted ${title}`));
  // An item's cells have nothing to do with one another, and nor have a package's, so each is reverted by itself.
  const isByCell = loaded && row.cells && ["items", "packages"].includes(row.row.table);
  const revertCell = (/** @type {string} */ column) => action(`Revert ${fieldOf(row.row, column)}`, `Revert ${column}`, () =>
    editor.act([{ do: "revert-cells", row: row.row, columns: [column] }], `Reverted ${fieldOf(row.row, column)}`));
  const isAside = edit.flag?.code === "edit-set-aside";
  const isDoubted = (/** @type {string} */ column) => Boolean(edit.flag)
    && (isAside ? row.row.table !== "items" || ["kind", "parent"].includes(column) : loaded?.[column] !== edit.beneath[column]);
  const [doubted, others] = [true, false].map((wanted) => Object.keys(edit.cells).filter((column) => isDoubted(column) === wanted));
  const byline = h("div", { class: "origin edited", title: hint }, h("span", {}, `${verb} by ${edit.who}`), isByCell ? others.map(revertCell) : !edit.flag && revertRow);
  if (!edit.flag) return byline;

  const cells = (/** @type {[string, string][]} */ all) => (all.length > 0
    ? all.map(([column, text], at) => [at > 0 && ", ", columnName(column), value(written(row.row, column, text))])
    : value(""));
  const reason = edit.flag.message.replace(/^.*? because /, "").replace(/`([^`]*)`/g, "“$1”");
  return [byline, h("div", { class: "remark flag" },
    isAside
      ? h("div", {}, cells(Object.entries(edit.cells).filter(([, text]) => text)), ` is set aside: ${reason}.`)
      : h("div", {}, "The loaded value is now ", cells(isByCell ? doubted.map((column) => [column, loaded[column] ?? ""]) : beneath)),
    keepBoth(editor, row),
    isByCell && doubted.length > 0 ? doubted.map(revertCell) : revertRow,
    !isAside && action(`Keep the edit of ${title}`, "Keep", () => editor.act([{ do: "keep", row: row.row }], `Kept the edit of ${title}`)))];
}

/** @param {string} column */
function columnName(column) {
  return ["value", "text", "amount"].includes(column) ? "" : `${column} `;
}

/**
 * For a fact that a person added, and whose number a load has since given to another: moves theirs, with all its parts and
 * languages, to the next free number.
 * @param {Editor} editor @param {Row} flagged
 */
function keepBoth(editor, { row, title, edit, loaded }) {
  if (row.table !== "facts" || row.type === "name" || !loaded || !edit?.cells.value || edit.beneath.value) return null;
  const operations = () => {
    const ofType = editor.details.rows.filter((it) => it.row.table === "facts" && it.row.type === row.type);
    const seq = 1 + Math.max(...ofType.map((it) => it.row.seq ?? 1));
    const own = ofType.filter((it) => it.row.seq === row.seq && it.edit?.cells.value && !it.edit.beneath.value);
    // A stale translation stays behind, since adding it again would confirm it.
    return own.flatMap((it) => /** @type {Operation[]} */ ([
      { do: "revert", row: it.row },
      ...(it.stale ? [] : [{ do: "add", row: { ...it.row, seq }, cells: it.edit?.cells }]),
    ]));
  };
  return action(`Keep both values of ${title}`, "Keep both", () => editor.act(operations, `Kept both values of ${title}`));
}

/** Says that a translation is of an earlier wording. @param {Editor} editor @param {Row | undefined} row */
export function staleness(editor, row) {
  if (!row?.stale) return null;
  const confirm = () => editor.act([{ do: "set", row: row.row, cells: row.cells ?? {} }], `Confirmed ${row.title}`);
  // When a product gains a variant, its texts go to the new family.
  const { rows } = editor.details;
  const isOrphan = !rows.some((it) => it.cells && !it.stale && it.row.type === row.row.type && it.row.seq === row.row.seq);
  const parent = isOrphan && row.edit?.cells.value && rows.find((it) => it.row.table === "items")?.cells?.parent;
  return h("div", { class: "remark flag" },
    h("div", {}, "This does not print. It translates the earlier ", value(unmarked(row.stale))),
    action(`Confirm ${row.title}`, "Still right", confirm),
    parent && action(`Move ${row.title} to the family`, "Move to the family", () => moveFacts([row], parent, () => editor.reload())));
}

/** @param {string} title @param {import("../galley.js").Child} tools @param {import("../galley.js").Child[]} children */
export function section(title, tools, ...children) {
  return h("section", { "aria-label": title }, h("div", { class: "row" }, h("h2", {}, title), h("span", { class: "row push" }, tools)), children);
}
