// What the design's routes take and give.

/**
 * @typedef {string | number | boolean | null | undefined | List | Table} Value
 * @typedef {{ readonly length: number, readonly [position: number]: Value }} List
 * @typedef {{ [key: string]: Value }} Table
 * @typedef {{ file: string, key: string[], value: Value }} Edit
 * @typedef {{ edits: Edit[], transforms?: string }} Draft
 * @typedef {{ publication?: string, edition?: string, item?: string | null, table?: string }} Shown
 * @typedef {Record<string, string>} Versions
 * @typedef {{ text: string, values: Table, colors: Record<string, string>, layouts: string[] }} Style
 * @typedef {{ name: string, label: string, parts: string[], is_private: boolean, is_built_in: boolean }} FactType
 * @typedef {{ item: string, name: string | null, depth: number, has_listings: boolean }} Section
 * @typedef {{
 *   versions: Versions, settings: Table, style: Style, transforms: string[], themes: string[], fonts: string[],
 *   system_fonts: string[], pictures: string[], bases: Record<string, string[]>, problems: import("../galley.js").Diagnostic[],
 *   data: { facts: FactType[], package_columns: string[], price_lists: string[], sections: Section[], top_items: string[] },
 * }} Design
 * @typedef {{ number: string | null, png: string, width: number, height: number }} Page
 * @typedef {{ pages: Page[], style: Style, problems: import("../galley.js").Diagnostic[] }} Preview
 * @typedef {{ change: number | null, versions: Versions }} Saved
 * @typedef {{ versions: Versions, settings: { file: string, key: string[], yours: Value, theirs: Value }[] }} Conflict
 * @typedef {{ file: string, key: string[], before: Value, after: Value }} Step
 */

export const [SETTINGS, TRANSFORMS, STYLE] = ["galley.toml", "transforms.toml", "styles/page.toml"];

/** @param {Value} value @returns {value is Table} */
export function isTable(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {Value} value @returns {Table} */
export function tableOf(value) {
  return isTable(value) ? value : {};
}

/** A single value counts as a list of one. @param {Value} value @returns {Value[]} */
export function listOf(value) {
  return Array.isArray(value) ? [...value] : value === null || value === undefined ? [] : [value];
}

/** @param {Value} value @param {readonly string[]} key @returns {Value} */
export function valueAt(value, key) {
  return key.reduce((inner, step) => (Object.hasOwn(tableOf(inner), step) ? tableOf(inner)[step] : null), value);
}

/** Whether two values are equal, whatever the order of their keys. @param {Value} a @param {Value} b @returns {boolean} */
export function isSame(a, b) {
  if (isTable(a) && isTable(b)) return Object.keys({ ...a, ...b }).every((key) => isSame(valueAt(a, [key]), valueAt(b, [key])));
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((it, at) => isSame(it, b[at]));
  return (a ?? null) === (b ?? null);
}
