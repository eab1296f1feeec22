// How the parts of the Runs screen speak of a run.

import { address, badge, h } from "../galley.js";
import { choice } from "../live/edition.js";

/** @typedef {import("./types.js").RunSummary} RunSummary */
/** @typedef {import("./types.js").Edition} Edition */

/** @param {RunSummary} run */
export function badges(run) {
  if (run.approval) return badge("approved", "ok");
  if (run.is_withdrawn) return badge("approval withdrawn", "warn");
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

/** The one that is chosen at the top of the page. @param {Edition[]} editions */
export function chosenEdition(editions) {
  return editions.find((it) => it.publication === choice().publication && it.name === choice().edition);
}

/** @param {number} bytes */
export function size(bytes) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @param {string} date as `2027-01-31` */
export function day(date) {
  return new Date(date).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
}

/** Names a line or a picture, as in "Acetone · hazard". @param {import("./types.js").Place | null} place @param {string} page */
export function placeName(place, page) {
  if (!place) return `Page ${page} as a whole`;
  return [...new Set([place.name || place.item, place.sku ?? place.field ?? place.item])].filter(Boolean).join(" · ") || `Page ${page}`;
}

/** A link within the screen. @param {import("../common/api.js").Query} query @param {import("../galley.js").Child} text */
export function step(query, text, attributes = {}) {
  return h("a", { href: address("/runs", query), "data-step": true, ...attributes }, text);
}

/** A link within the run that is shown. It keeps the rest of the address. @param {import("../common/api.js").Query} query @param {import("../galley.js").Child} text */
export function stepWithin(query, text, attributes = {}) {
  return step({ ...Object.fromEntries(new URLSearchParams(location.search)), ...query }, text, attributes);
}

/** The words between those that both texts begin and end with are struck out and put in. @param {string} before @param {string} after */
export function difference(before, after) {
  const [old, fresh] = [before, after].map((text) => text.split(/(?<=[ \n])|(?=[ \n])/));
  const most = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === fresh[start]) start += 1;
  while (start + end < most && old.at(-1 - end) === fresh.at(-1 - end)) end += 1;
  const [gone, come] = [old, fresh].map((words) => words.slice(start, words.length - end).join(""));
  return h("span", { class: "wording" },
    old.slice(0, start).join(""), gone && h("del", {}, gone), come && h("ins", {}, come), old.slice(old.length - end).join(""));
}
