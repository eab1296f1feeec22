// What the API says of items and changes, and the keys and titles of rows.

/**
 * @typedef {import("../galley.js").Diagnostic} Diagnostic
 * @typedef {Record<string, string>} Cells
 * @typedef {{
 *   table: string, item: string | null, type?: string, seq?: number, part?: string, language?: string | null,
 *   sku?: string | null, country?: string, publication?: string,
 * }} RowId
 * @typedef {{ do: "add" | "set" | "remove" | "revert" | "keep", row: RowId, cells?: Cells }} Operation
 * @typedef {{ cells: Cells, change: number, who: string, when: string, flag: Diagnostic | null }} Edit
 * @typedef {{
 *   row: RowId, title: string, cells: Cells | null, loaded: Cells | null,
 *   origins: { file: string, line: number }[], edit: Edit | null, stale: string | null,
 * }} Row
 * @typedef {{
 *   id: string, kind: string | null, name: string | null, path: string[], matched: string | null,
 *   is_retired: boolean, is_edited: boolean, flags: number, missing: string[],
 * }} Hit
 * @typedef {{ total: number, flagged: number, languages: string[], items: Hit[] }} Hits
 * @typedef {{
 *   item: Hit, version: string, ancestors: string[], children: Hits, rows: Row[], missing: RowId[],
 *   fact_types: { name: string, parts: string[], text_parts: string[] }[], table_types: string[],
 * }} Details
 * @typedef {{ row: RowId, title: string, old: Cells | null, new: Cells | null, is_reverted: boolean }} Step
 * @typedef {{
 *   number: number, who: string, when: string, undoes: number | null, undone_by: number | null, steps: Step[],
 * }} Change
 * @typedef {{ change: number | null, version: string, warnings: Diagnostic[] }} Saved
 * @typedef {{ version: string, changes: Change[] }} Conflict
 */

export const KINDS = ["section", "group", "substance", "product", "text", "image", "insert", "xref"];

/** @param {string} item @param {string} type @param {number} seq @param {string} part @param {string | null} language @returns {RowId} */
export function factRow(item, type, seq = 1, part = "value", language = null) {
  return { table: "facts", item, type, seq, part, language };
}

/** A content row's title, as diagnostics and data files spell it. It is unique within an item. @param {RowId} row */
export function titleOf(row) {
  const after = (/** @type {string} */ mark, /** @type {unknown} */ text) => (text ? `${mark}${text}` : "");
  if (row.table === "packages") return `package ${row.sku}`;
  if (row.table !== "facts") return "item";
  const seq = row.seq === 1 ? "" : `#${row.seq}`;
  return `${row.type}${after(".", row.part !== "value" && row.part)}${seq}${after("@", row.language)}`;
}

/** A cell's `place.field` in a diagnostic. @param {RowId} row @param {string} column */
export function fieldOf(row, column) {
  if (row.table === "items") return column;
  return row.table === "facts" ? titleOf(row) : `${titleOf(row)}: ${column}`;
}

/** A fact may be called `status`, like a column of the item. @param {RowId} row @param {string} column */
export function keyOf(row, column) {
  return `${row.table} ${fieldOf(row, column)}`;
}

/** @param {Details} details @param {RowId} row */
export function find(details, row) {
  return details.rows.find((it) => it.row.table === row.table && it.title === titleOf(row));
}

/** @param {Details} details @param {string} table */
export function rowsOf(details, table) {
  return details.rows.filter((it) => it.row.table === table);
}

const languageNames = new Intl.DisplayNames("en", { type: "language" });
const countryNames = new Intl.DisplayNames("en", { type: "region" });

/** @param {string} tag */
export function languageName(tag) {
  try {
    return languageNames.of(tag) ?? tag;
  } catch {
    // Galley takes tags that the browser does not.
    return tag;
  }
}

/** @param {string} code */
export function countryName(code) {
  return countryNames.of(code) ?? code;
}
