// How the parts of the Runs screen speak of a run.

import { address, badge, h, options, recall } from "../galley.js";

/** @typedef {import("./types.js").RunSummary} RunSummary */
/** @typedef {import("./types.js").Edition} Edition */

/** @param {RunSummary} run */
export function badges(run) {
  if (run.approval) return badge("approved", "ok");
  const kinds = /** @type {const} */ ({ running: "info", succeeded: "", failed: "error", killed: "warn" });
  return badge(run.status === "killed" ? "stopped" : run.status, kinds[run.status]);
}

/** @param {RunSummary} run */
export function starter({ started_by: by }) {
  return by.kind === "schedule" ? `schedule ${by.name}` : by.user;
}

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole >= 60) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Number.isInteger(seconds) || whole >= 10 ? whole : seconds.toFixed(1)} s`;
}

/** With its publication, where there are several. @param {Edition} edition @param {Edition[]} all */
export function editionName(edition, all) {
  return all.every((other) => other.publication === edition.publication) ? edition.name : `${edition.publication} / ${edition.name}`;
}

/** The one that the page's address names. @param {Edition[]} editions */
export function recalledEdition(editions) {
  return editions.find((it) => it.name === recall("edition") && it.publication === (recall("publication") ?? it.publication));
}

/** A drop-down whose values are positions in `editions`. @param {Edition[]} editions @param {string[][]} [first] */
export function editionSelect(editions, first = []) {
  const chosen = recalledEdition(editions);
  const choices = editions.map((edition, position) => [String(position), editionName(edition, editions)]);
  return options(h("select", { id: "edition", "aria-label": "Edition" }), [...first, ...choices], chosen && String(editions.indexOf(chosen)));
}

/** A link within the screen. @param {import("../common/api.js").Query} query @param {import("../galley.js").Child} text */
export function step(query, text, attributes = {}) {
  return h("a", { href: address("/runs", query), "data-step": true, ...attributes }, text);
}
