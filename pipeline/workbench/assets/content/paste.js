// Reads what a spreadsheet puts on the clipboard, and works out which cell of the grid each value is for.

import { Refusal } from "../galley.js";
import { fold } from "./rows.js";

/** Titles that a column of SKUs or ids may have. */
const KEY_TITLES = ["sku", "id", "item", "sku or id"];

/**
 * Splits text into rows at line ends and into cells at tabs. A cell in quotes may hold both, and doubles its own quotes.
 * @param {string} text
 */
export function readBlock(text) {
  const plain = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n").replace(/\n+$/, "");
  const cell = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/y;
  /** @type {string[][]} */
  const rows = [[]];
  for (let match = cell.exec(plain); match; match = match[3] ? cell.exec(plain) : null) {
    const [whole, quoted, bare, end] = match;
    // A spreadsheet quotes only what needs it, so other quotes, as around a name, are part of the text.
    const isQuoted = quoted !== undefined && /[\t\n"]|^[\d\s.,]*$/.test(quoted);
    rows[rows.length - 1].push((isQuoted ? quoted.replaceAll('""', '"') : bare ?? whole.slice(0, whole.length - end.length)).normalize().trim());
    if (end === "\n") rows.push([]);
  }
  return rows;
}

/**
 * Takes a first row of column titles off a block. Returns the grid's title of each column, or null if there is no such row.
 * A column of SKUs or ids gets an empty title.
 * @param {string[][]} block @param {string[]} titles
 */
export function takeTitles(block, titles) {
  const byName = new Map(titles.map((title) => [fold(title).replaceAll("_", " "), title]));
  const known = block[0].map((cell, at) => (at === 0 && KEY_TITLES.includes(fold(cell)) ? "" : byName.get(fold(cell).replaceAll("_", " "))));
  if (block.length < 2 || (known[0] !== "" && known.includes(undefined))) return null;
  const unknown = block[0].filter((cell, at) => at > 0 && known[at] === undefined);
  if (unknown.length > 0) {
    throw Refusal.saying(422, `the grid has no column ${unknown.map((it) => `\`${it}\``).join(", ")}`, "give each column a title that Columns lists, or leave it out");
  }
  block.shift();
  return known.map((title) => title ?? "");
}

/** @param {string} text */
export function isNumber(text) {
  return /^[\d\s.,]+$/.test(text);
}
