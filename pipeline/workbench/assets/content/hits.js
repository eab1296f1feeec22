// Items as a search or their parent lists them.

import { address, badge, h, kindName } from "../galley.js";

/** @typedef {import("./rows.js").Hit} Hit */

/** @param {Hit} hit */
export function states(hit) {
  return [
    !hit.kind && badge("gone", "error"),
    hit.is_retired && badge("retired"),
    hit.flags > 0 ? badge(`${hit.flags} flagged`, "error") : hit.is_edited && badge("edited", "info"),
    hit.missing.length > 0 && badge(`lacks ${hit.missing.length > 4 ? `${hit.missing.length} languages` : hit.missing.join(" ")}`, "warn"),
  ];
}

/** @param {Hit} hit @param {string} text what was searched for */
export function hitRow(hit, text) {
  // A product often has no name but its parent's.
  const name = hit.name ?? h("span", { class: "unnamed" }, [hit.path.at(-1) ?? hit.id, hit.variant].filter(Boolean).join(", "));
  const path = hit.path.slice(hit.path.length > 1 ? 1 : 0).join(" › ");
  const isEvident = [hit.name, hit.id].some((it) => it?.toLowerCase().includes(text.trim().toLowerCase()));
  return h("tr", { "data-id": hit.id },
    h("td", {}, h("a", { href: address("/content/item", { id: hit.id, found: isEvident ? null : text.trim() }) }, name), hit.matched && !isEvident && h("div", { class: "small muted" }, hit.matched)),
    h("td", { class: "mono clipped", title: hit.id }, hit.id),
    h("td", { class: "muted" }, kindName(hit.kind)),
    h("td", { class: "muted clipped", title: path }, path),
    h("td", {}, h("span", { class: "row" }, states(hit))));
}
