// What the API says of items and changes, and the keys and titles of rows.

import { kindName } from "../galley.js";

/**
 * @typedef {import("../galley.js").Diagnostic} Diagnostic
 * @typedef {Record<string, string>} Cells
 * @typedef {{
 *   table: string, item?: string | null, key?: string, type?: string, seq?: number, part?: string, language?: string | null,
 *   sku?: string | null, country?: string, publication?: string, currency?: string, list?: string | null,
 *   min_quantity?: string | null, valid_from?: string | null, valid_to?: string | null, territory?: string | null,
 * }} RowId
 * @typedef {{ do: "add" | "set" | "remove" | "revert" | "revert-cells" | "keep", row: RowId, cells?: Cells, columns?: string[] }} Operation
 * @typedef {{ cells: Cells, beneath: Cells, change: number, who: string, when: string, flag: Diagnostic | null }} Edit
 * @typedef {{
 *   row: RowId, title: string, cells: Cells | null, loaded: Cells | null,
 *   origins: { file: string, line: number }[], edit: Edit | null, stale: string | null,
 * }} Row
 * @typedef {{
 *   id: string, kind: string | null, name: string | null, variant: string | null, path: string[], matched: string | null,
 *   is_retired: boolean, is_edited: boolean, flags: number, missing: string[],
 * }} Hit
 * @typedef {{ total: number, flagged: number, languages: string[], items: Hit[] }} Hits
 * @typedef {{
 *   item: Hit, version: string, ancestors: string[], children: Hits, rows: Row[], missing: RowId[],
 *   fact_types: { name: string, parts: string[], text_parts: string[] }[], table_types: string[],
 *   inherited: { item: string, status: string | null, restricted_in: string[] }[],
 *   editions: { publication: string, edition: string, country: string | null, base_countries: string[] }[],
 *   currencies: string[], price_lists: string[], statuses: Record<string, boolean>, phrase_keys: string[], export: string | null,
 * }} Details
 * @typedef {{ version: string, rows: Row[], export?: string | null }} Rows
 * @typedef {{ row: RowId, name: string | null, title: string, old: Cells | null, new: Cells | null, is_reverted: boolean }} Step
 * @typedef {{
 *   number: number, who: string, when: string, undoes: number | null, undone_by: number | null, steps: Step[],
 * }} Change
 * @typedef {{ change: number | null, version: string, warnings: Diagnostic[] }} Saved
 * @typedef {{ version: string, changes: Change[], isUnsent?: boolean }} Conflict
 */

export const KINDS = ["section", "group", "substance", "product", "text", "image", "insert", "xref"];
export const KIND_CHOICES = KINDS.map((kind) => [kind, kindName(kind)]);

/** @param {string} item @param {string} type @param {number} seq @param {string} part @param {string | null} language @returns {RowId} */
export function factRow(item, type, seq = 1, part = "value", language = null) {
  return { table: "facts", item, type, seq, part, language };
}

/** @param {string} mark @param {unknown} text */
function after(mark, text) {
  return text ? `${mark}${text}` : "";
}

/** What tells a price from the others of its SKU and currency. @param {RowId} row */
export function termsOf(row) {
  const quantity = row.min_quantity ? ` ${row.min_quantity}+` : "";
  return `${after(" ", row.list)}${quantity}${after(" from ", row.valid_from)}${after(" until ", row.valid_to)}${after(" for ", row.territory)}`;
}

/** A content row's title, as diagnostics and data files spell it. It is unique within an item. @param {RowId} row */
export function titleOf(row) {
  if (row.table === "prices") return `price of ${row.sku} in ${row.currency}${termsOf(row)}`;
  if (row.table === "phrases") return `phrase ${row.key}${after("@", row.language)}`;
  if (row.table === "packages") return `package ${row.sku}`;
  if (row.table !== "facts") return "item";
  const seq = row.seq === 1 ? "" : `#${row.seq}`;
  return `${row.type}${after(".", row.part !== "value" && row.part)}${seq}${after("@", row.language)}`;
}

/** A cell's `place.field` in a diagnostic. @param {RowId} row @param {string} column */
export function fieldOf(row, column) {
  if (row.table === "items") return column;
  return ["facts", "phrases"].includes(row.table) ? titleOf(row) : `${titleOf(row)}: ${column}`;
}

/** A fact may be called `status`, like a column of the item. @param {RowId} row @param {string} column */
export function keyOf(row, column) {
  return `${row.table} ${fieldOf(row, column)}`;
}

/** A text without the mark that makes it HTML. A save puts the mark on again. @param {string} text */
export function unmarked(text) {
  return text.replace(/^<html>/, "");
}

/** @type {Map<string | undefined, number>} */
const decimalsByCurrency = new Map();

/**
 * A cell as it is shown and typed. An amount has its currency's decimals, but never three, since `1.250` has two readings.
 * @param {RowId} row @param {string} column @param {string} [text]
 */
export function written({ table, type, currency }, column, text = "") {
  // A name is HTML only for as long as it keeps its mark.
  if (table === "facts" && type !== "name") return unmarked(text);
  if (table !== "prices" || !["amount", "per"].includes(column) || !/^[\d.]+$/.test(text)) return text;
  if (!decimalsByCurrency.has(currency)) {
    decimalsByCurrency.set(currency, new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().minimumFractionDigits ?? 2);
  }
  const [whole, fraction = ""] = text.split(".");
  const decimals = Math.max(fraction.length, column === "amount" ? decimalsByCurrency.get(currency) ?? 2 : 0);
  return decimals > 0 ? `${whole}.${fraction.padEnd(decimals === 3 ? 4 : decimals, "0")}` : whole;
}

/** @param {Rows} details @param {RowId} row @param {string} column */
export function storedText(details, row, column) {
  return written(row, column, find(details, row)?.cells?.[column]);
}

/** @param {Rows} details @param {RowId} row */
export function find(details, row) {
  const title = titleOf(row);
  return details.rows.find((it) => it.row.table === row.table && it.title === title);
}

/** @param {Rows} details @param {string} table */
export function rowsOf(details, table) {
  return details.rows.filter((it) => it.row.table === table);
}

/** A text as search compares it. @param {string} text */
export function fold(text) {
  return text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replaceAll("ß", "ss");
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
