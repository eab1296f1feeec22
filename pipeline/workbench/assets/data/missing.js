// Lists the pictures that the data names and the project lacks.

import { h, itemLink } from "../galley.js";

/** @typedef {{ name: string, item: string | null, item_name: string | null }} Missing */

/** @param {string} name a picture's name in the data */
export function isAddress(name) {
  return /^\s*(https?:)?\/\//i.test(name);
}

/** The name under which a picture is uploaded. @param {string} name */
export function fileName(name) {
  return isAddress(name) ? name.split(/[?#]/)[0].split("/").at(-1) || name : name;
}

/** @param {Missing[]} pictures @param {{ total?: number, hasLinks?: boolean }} [how] */
export function missingList(pictures, { total = 0, hasLinks = true } = {}) {
  const line = (/** @type {Missing} */ { name, item, item_name: itemName }) =>
    h("li", { title: name }, item && [hasLinks ? itemLink(item, itemName ?? item) : itemName ?? item, ": "], h("span", { class: "muted" }, fileName(name)));
  return h("ul", { class: "list missing-pictures" }, pictures.map(line), total > pictures.length && h("li", {}, "…"));
}
