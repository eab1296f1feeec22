// The grid: the facts and prices of many items, typed or pasted, reviewed, and saved as one change.

import { ask, attempt, badge, byId, can, count, fill, h, itemLink, latest, post, recall, Refusal, remember } from "../galley.js";
import { itemPicker } from "../live/items.js";
import { dialog } from "./dialogs.js";
import { isNumber, readBlock, takeTitles } from "./paste.js";
import { review, tryOut } from "./review.js";
import { fieldOf, termsOf, written } from "./rows.js";
import { announce, lastPage, pager, saveBar } from "./saving.js";

/**
 * @typedef {import("./rows.js").RowId} RowId
 * @typedef {{
 *   item: string, kind: string | null, name: string | null, is_retired: boolean, sku: string | null, size: string,
 *   cells: Record<string, import("./rows.js").Cells>, edited: string[], flagged: string[],
 * }} Line
 * @typedef {{ version: string, total: number, listed: number, columns: Record<string, RowId>, lines: Line[] }} Grid
 * @typedef {[Cell | null, string, string]} Pasted a cell, the text for it, and the name of its line
 * @typedef {{ key: string, row: RowId, column: string, stored: string }} Cell
 */

const PAGE = 100;
/** How many of a long paste's lines are drawn. The review lists them all. */
const MOST_LINES = 600;
const MOST_USUAL_COLUMNS = 9;
const part = (/** @type {string} */ name) => byId(name, HTMLElement);
const [sheet, failure, search] = [part("sheet"), part("failure"), byId("search", HTMLInputElement)];
const offset = () => Math.max(0, Math.trunc(Number(recall("offset"))) || 0);

/** @type {Grid} */
let grid = { version: "", total: 0, listed: 0, columns: {}, lines: [] };
/** The SKUs and ids of a paste, while the grid shows those. @type {string[]} */
let keys = [];
/** What is typed and not saved, on any page. @type {Map<string, Cell & { text: string }>} */
const drafts = new Map();
/** The version that was on the screen when the typing began. */
let from = "";

const showUnsaved = saveBar({ unsaved: () => drafts.size, save, discard: () => forget().then(draw) });

/** @param {AbortSignal} [signal] */
async function reload(signal = new AbortController().signal) {
  const choice = { under: recall("under"), text: recall("text") ?? "", keys, offset: offset(), limit: PAGE };
  grid = /** @type {Grid} */ (await post("/api/grid", choice, signal));
  if (offset() > 0 && grid.listed === 0) {
    remember({ offset: lastPage(grid.total, PAGE) || null });
    await reload(signal);
  } else {
    draw();
  }
}
const refresh = latest(reload, failure, 80);

/** @param {import("../common/api.js").Query} values */
function choose(values) {
  keys = [];
  remember({ offset: null, ...values });
  refresh();
}

/** The titles of the columns that some line fills, the fullest first. @param {string} table */
function filledColumns(table) {
  const counts = Object.entries(grid.columns).filter(([, row]) => row.table === table)
    .map(([title]) => ({ title, filled: grid.lines.filter((line) => title in line.cells).length }));
  return counts.filter((it) => it.filled > 0).sort((a, b) => b.filled - a.filled).map((it) => it.title);
}

function shownColumns() {
  const chosen = recall("columns")?.split("|");
  const plain = Object.keys(grid.columns).filter((title) => grid.columns[title].table === "prices" && !termsOf(grid.columns[title]));
  const prices = [...new Set([...plain, ...filledColumns("prices")])].slice(0, MOST_USUAL_COLUMNS - 1);
  const facts = filledColumns("facts").filter((title) => title !== "name" && !grid.columns[title].language);
  const usual = ["name", ...prices, ...facts].slice(0, MOST_USUAL_COLUMNS);
  // A column with unsaved typing is never hidden.
  const typed = drafts.size > 0 ? Object.keys(grid.columns).filter((title) => grid.lines.some((line) => drafts.has(cellOf(line, title)?.key ?? ""))) : [];
  return [...new Set([...(chosen ?? usual), ...typed])].filter((title) => title in grid.columns);
}

/** A line without a SKU has no prices. @param {Line} line @param {string} title @returns {Cell | null} */
function cellOf(line, title) {
  const isPrice = grid.columns[title].table === "prices";
  if (isPrice && !line.sku) return null;
  const [row, column] = [{ ...grid.columns[title], item: line.item, ...(isPrice ? { sku: line.sku } : {}) }, isPrice ? "amount" : "value"];
  return { key: `${line.item} ${fieldOf(row, column)}`, row, column, stored: written(row, column, line.cells[title]?.[column]) };
}

/** An item's facts stand on its first line. @param {number} at @param {string} title */
function cellAt(at, title) {
  const isRepeat = grid.lines[at - 1]?.item === grid.lines[at].item && grid.columns[title].table === "facts";
  return isRepeat ? null : cellOf(grid.lines[at], title);
}

/** @param {Cell} cell @param {string} text */
function type(cell, text) {
  if (drafts.size === 0) from = grid.version;
  if (text === cell.stored) drafts.delete(cell.key);
  else drafts.set(cell.key, { ...cell, text });
}

async function forget() {
  drafts.clear();
  [failure, part("pasted")].forEach((box) => fill(box));
}

/** @param {number} at @param {string} title */
function field(at, title) {
  const [line, cell] = [grid.lines[at], cellAt(at, title)];
  if (!cell) return h("td", { class: "void" });
  const text = drafts.get(cell.key)?.text ?? cell.stored;
  const attributes = { "aria-label": `${title} of ${cell.row.sku ?? line.item}`, "data-cell": cell.key, "data-line": at, "data-column": title, readonly: !can("editor"), value: text };
  // An input would drop the line breaks of a text.
  const input = text.includes("\n") ? h("textarea", { ...attributes, rows: 1 }) : h("input", { ...attributes, autocomplete: "off" });
  input.classList.toggle("typed", drafts.has(cell.key));
  input.addEventListener("input", () => {
    type(cell, input.value);
    input.classList.toggle("typed", drafts.has(cell.key));
    input.ariaInvalid = null;
    showUnsaved();
  });
  const state = line.flagged.includes(title) ? "flagged" : line.edited.includes(title) ? "edited" : "";
  const hint = { flagged: "The loaded value has changed since this was edited. Open the item to choose.", edited: "Edited in the workbench", "": null }[state];
  const per = line.cells[title]?.per;
  return h("td", { class: `${cell.column} ${state}`, title: hint }, input, per && h("div", { class: "per" }, `per ${per}`));
}

function draw() {
  const [columns, focused] = [shownColumns(), document.activeElement?.getAttribute("data-cell")];
  const line = (/** @type {Line} */ it, /** @type {number} */ at) => {
    const isFirst = grid.lines[at - 1]?.item !== it.item;
    return h("tr", { class: it.sku ? null : "holder" },
      h("th", { scope: "row", class: "mono" }, itemLink(it.item, it.sku ?? it.item)),
      h("td", { class: "about" }, isFirst && it.name, " ", h("span", { class: "muted" }, it.size), isFirst && it.is_retired && [" ", badge("retired")]),
      columns.map((title) => field(at, title)));
  };
  const head = h("tr", {}, ["SKU or id", "Listing"].map((title) => h("th", { scope: "col" }, title)),
    columns.map((title) => h("th", { scope: "col", class: grid.columns[title].table }, title)));
  fill(sheet, grid.lines.length > 0
    ? h("table", {}, h("thead", {}, head), h("tbody", {}, grid.lines.slice(0, keys.length > 0 ? MOST_LINES : undefined).map(line)))
    : h("p", { class: "empty" }, "No item matches. Try fewer words, or another section."));
  inputs().find((it) => it.dataset.cell === focused)?.focus();
  pager({ offset: offset(), listed: grid.listed, total: grid.total, size: PAGE, unit: "item" }, (to) => choose({ offset: to || null }));
  const under = recall("under");
  const leave = (/** @type {string} */ text) => h("button", { type: "button", title: "Show all items", onclick: () => choose({ under: null }) }, text, " ×");
  fill(chosenPart, keys.length > 0 ? leave("Pasted items") : under && leave(`Beneath ${under}`));
  showUnsaved();
}

function inputs() {
  return [...sheet.querySelectorAll("[data-cell]")].filter((it) => it instanceof HTMLInputElement || it instanceof HTMLTextAreaElement);
}

async function save() {
  /** @type {import("./rows.js").Operation[]} */
  const operations = [...drafts.values()].map(({ row, column, text }) => ({ do: "set", row, cells: { [column]: text } }));
  const trial = await attempt(() => tryOut(operations, from).catch((error) => {
    const named = error instanceof Refusal ? error.diagnostics.map(({ place }) => `${place.item} ${place.field}`) : [];
    const wrong = inputs().filter((it) => named.includes(it.dataset.cell ?? ""));
    wrong.forEach((it) => (it.ariaInvalid = "true"));
    wrong[0]?.focus();
    throw error;
  }), failure);
  if (!trial) return;
  review(operations, trial, async (saved, size) => {
    await forget();
    await reload();
    announce(saved, `Saved ${count(size, "value")}`, reload);
  });
}

/** @param {string} message @param {string} remedy */
const refusal = (message, remedy) => Refusal.saying(422, message, remedy);

/** The columns from the one with the focus on. @param {string | undefined} first @param {number} width */
function columnsFrom(first, width) {
  const shown = shownColumns();
  if (!first) throw refusal("the pasted block has no column titles", "click a cell of the column that its first values are for, and paste again");
  const columns = shown.slice(shown.indexOf(first));
  if (width > columns.length) throw refusal(`the pasted block has ${count(width, "column")} of values, and there is room for ${columns.length}`, "paste further to the left, or show more columns");
  return columns;
}

/** Takes pasted values as typing: all of them, or none if two disagree. @param {Pasted[]} values */
function take(values) {
  /** @type {Map<string, [Cell, string]>} */
  const taken = new Map();
  for (const [cell, text, name] of values) {
    const earlier = cell && taken.get(cell.key)?.[1];
    if (!cell && text) throw refusal(`\`${text}\` would land on \`${name}\`, which has no such cell`, "paste a block with SKUs or ids in its first column, so that each value finds its line");
    if (earlier && text && earlier !== text) throw refusal(`the block has both \`${earlier}\` and \`${text}\` for \`${name}\``, "remove one of them, and paste again");
    if (cell && !earlier) taken.set(cell.key, [cell, text]);
  }
  taken.forEach(([cell, text]) => type(cell, text));
  return taken.size;
}

/** @param {string[][]} block @param {string[]} columns @param {number} top */
function pasteInPlace(block, columns, top) {
  if (top + block.length > grid.lines.length) throw refusal(`the pasted block has ${block.length} rows, and there is room for ${grid.lines.length - top}`, "paste a block with SKUs or ids in its first column");
  const name = (/** @type {number} */ at) => grid.lines[at].sku ?? grid.lines[at].item;
  return take(block.flatMap((row, down) => row.map((text, across) => /** @type {Pasted} */ ([cellAt(top + down, columns[across]), text, name(top + down)]))));
}

/** @param {string[][]} rows @param {string[]} columns @param {(key: string) => Line | undefined} lineOf */
function pasteByKey(rows, columns, lineOf) {
  const firstLines = new Map(grid.lines.toReversed().map((line) => [line.item, line]));
  return take(rows.flatMap(([key, ...texts]) => {
    const line = lineOf(key);
    return !line ? [] : texts.map((text, across) => {
      const isFact = grid.columns[columns[across]].table === "facts";
      const target = isFact ? firstLines.get(line.item) : line.sku === key && line;
      return /** @type {Pasted} */ ([target ? cellOf(target, columns[across]) : null, text, key]);
    });
  }));
}

/** @param {string[][]} block @param {DOMStringMap} focus */
async function paste(block, focus) {
  const found = await attempt(async () => {
    const titles = takeTitles(block, Object.keys(grid.columns));
    const named = block.map(([key]) => key).filter(Boolean);
    const mayHaveKeys = titles ? titles[0] === "" : block.some((row) => row.length > 1) && named.length > 0;
    return { titles, named, other: mayHaveKeys ? /** @type {Grid} */ (await post("/api/grid", { keys: named }, new AbortController().signal)) : null };
  }, failure);
  if (!found) return;
  const { titles, named, other } = found;
  const lines = new Map([...(other?.lines.toReversed() ?? []).map((line) => /** @type {const} */ ([line.item, line])), ...(other?.lines ?? []).map((line) => /** @type {const} */ ([line.sku, line]))]);
  const unknown = named.filter((key) => !lines.has(key));
  let hasKeys = other && (titles !== null || unknown.length < named.length);
  if (hasKeys && !titles && (named.every(isNumber) || unknown.length > named.length / 2)) {
    hasKeys = await ask("Some values of the first column are also SKUs or ids. Does that column say which line each row is for?", "Yes, match by it");
    if (!hasKeys && !(await ask("Paste the block as it is, from the cell with the focus on?", "Paste"))) return;
  }
  await attempt(async () => {
    const [width, before] = [Math.max(...block.map((row) => row.length)) - Number(Boolean(hasKeys)), grid];
    const columns = titles?.filter(Boolean) ?? columnsFrom(focus.column, width);
    if (width > columns.length) throw refusal("a pasted row has more cells than there are titles", "give each column a title");
    const shown = [...new Set([...shownColumns(), ...columns])];
    let size;
    if (hasKeys && other) {
      grid = { ...other, columns: { ...grid.columns, ...other.columns } };
      try {
        size = pasteByKey(block, columns, (key) => lines.get(key));
      } catch (error) {
        grid = before;
        throw error;
      }
      keys = named;
      remember({ offset: null });
    } else {
      if (!focus.line) throw refusal("the pasted block has no SKUs or ids", "click the cell that its first value is for, and paste again");
      size = pasteInPlace(block, columns, Number(focus.line));
    }
    remember({ columns: shown.join("|") });
    const skipped = hasKeys ? [...unknown, ...block.filter((row) => !row[0] && row.some(Boolean)).map(() => "(empty)")] : [];
    fill(part("pasted"), h("p", { class: skipped.length > 0 ? "notice warn" : "notice", role: "status" },
      `Pasted ${count(size, "value")} into ${columns.slice(0, width).join(", ")}. Nothing is saved yet. `,
      skipped.length > 0 && h("strong", {}, `${count(skipped.length, "row was", "rows were")} left out, since no item has the SKU or id: ${skipped.join(", ")}.`),
      skipped.some((key) => /^[1-9]\d*$/.test(key)) && " A spreadsheet may have dropped zeros at the start, as in 17 for 0017. Format that column as text."));
    draw();
  }, failure);
}

function chooseColumns() {
  const shown = shownColumns();
  const group = (/** @type {string} */ table, /** @type {string} */ legend) => h("fieldset", { class: "choices" }, h("legend", {}, legend),
    Object.keys(grid.columns).filter((title) => grid.columns[title].table === table).map((title) =>
      h("label", { class: "check" }, h("input", { type: "checkbox", name: `column ${title}`, checked: shown.includes(title) }), title)));
  dialog("Columns", [group("prices", "Prices"), group("facts", "Facts")], async (value) => {
    remember({ columns: [...new Set([...shown, ...Object.keys(grid.columns)])].filter((title) => value(`column ${title}`)).join("|") });
    draw();
  }, { verb: "Show" });
}

document.addEventListener("paste", (event) => {
  const [text, { target }] = [event.clipboardData?.getData("text/plain") ?? "", event];
  const isInCell = target instanceof HTMLElement && target.matches("[data-cell]");
  const isElsewhere = document.querySelector("dialog[open]") || (!isInCell && target instanceof HTMLInputElement && !text.includes("\t"));
  const block = readBlock(text);
  if (!can("editor") || isElsewhere || (block.length === 1 && block[0].length === 1)) return;
  event.preventDefault();
  paste(block, isInCell ? { ...target.dataset } : {});
});
sheet.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, Enter: event.shiftKey ? -1 : 1, ArrowUp: -1 }[event.key];
  const { target } = event;
  if (!step || event.isComposing || !(target instanceof HTMLInputElement)) return;
  event.preventDefault();
  const column = inputs().filter((it) => it.dataset.column === target.dataset.column);
  const next = column[column.indexOf(target) + step];
  next?.focus();
  next?.select();
});

const chosenPart = h("span");
const picker = itemPicker("Beneath a section or item", (hit) => {
  picker.input.value = "";
  choose({ under: hit.id });
});
fill(part("under"), picker.element, chosenPart);
part("choose-columns").addEventListener("click", chooseColumns);
search.value = recall("text") ?? "";
search.addEventListener("input", () => choose({ text: search.value }));
attempt(reload, failure);
