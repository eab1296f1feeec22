// The editions of a publication: each one's language, prices and own pages.

import { h, recall, remember } from "../galley.js";
import { choice, editions, project } from "../live/edition.js";
import { asList, columns, group, hint, namer, plain, redrawing, select, text } from "./controls.js";
import { member } from "./draft.js";
import { SETTINGS, valueAt } from "./types.js";

/** @typedef {import("./controls.js").Form} Form */
/** @typedef {import("./draft.js").Setting} Setting */
/** @typedef {import("./types.js").Value} Value */

/** The names of the publication's editions, as the draft leaves them. @param {Form["draft"]} draft */
export function editionNames(draft) {
  const saved = editions().map((it) => it.name);
  const listed = draft.names(SETTINGS, "publications", choice().publication, "editions");
  return listed.length > 0 ? [...saved.filter((name) => listed.includes(name)), ...listed.filter((name) => !saved.includes(name))] : saved;
}

/**
 * A publication that lists no editions has one for each currency. The first edit lists them all, or the others would go.
 * @param {Form["draft"]} draft @param {string} name @returns {Setting}
 */
function editionSetting(draft, name) {
  const key = ["publications", choice().publication, "editions"];
  const hasBases = draft.saved.bases[choice().publication]?.length > 1;
  const unlisted = draft.names(SETTINGS, ...key).length > 0 ? [] : editions();
  const values = new Map(unlisted.map((it) => [it.name, { ...(hasBases && { base: it.base }), ...(it.currency && { currency: it.currency }) }]));
  const setting = draft.setting(SETTINGS, ...key, name);
  return {
    key: setting.key,
    get: () => setting.get() ?? values.get(name),
    set(value) {
      if (draft.names(SETTINGS, ...key).length === 0) values.forEach((usual, other) => draft.setting(SETTINGS, ...key, other).set(usual));
      setting.set(value);
    },
  };
}

/** @param {Form} form */
export function editionsForm(form) {
  const { draft } = form;
  const names = editionNames(draft);
  const name = [recall("editing"), choice().edition].find((it) => it && names.includes(it)) ?? names[0];
  const which = redrawing({ key: "", get: () => name, set: (editing) => remember({ editing: String(editing) }) }, form);
  const edition = editionSetting(draft, name);
  const own = (/** @type {string} */ key) => member(edition, key, true);
  const add = (/** @type {string} */ added) => {
    editionSetting(draft, added).set(edition.get());
    which.set(added);
  };
  const { price_lists: lists, top_items: tops } = draft.saved.data;
  const bases = draft.saved.bases[choice().publication] ?? [];
  const [compare, compared] = [redrawing(own("compare"), form), member(own("compare"), "list")];
  const kind = { key: compare.key, get: () => valueAt(compare.get(), ["as"]), set: (/** @type {Value} */ as) => (as ? member(compare, "as").set(as) : compare.set(null)) };
  form.show({ edition: name });
  return h("div", { class: "stack", "data-key": edition.key },
    h("div", { class: "design-columns design-logo" }, select("Edition to change", which, plain(names)), namer("Name of a new edition", names, add)),
    hint("A new edition starts as a copy of the one that is shown."),
    group("Readers", columns(
      text("Language", own("language"), project.default_language, ["en", "de", "fr", "es", "it", "nl"]),
      text("Country", own("country"), "Such as GB"),
      bases.length > 1 && select("Base", own("base"), plain(bases)))),
    group("Prices",
      columns(
        text("Currency", own("currency"), "Such as EUR"),
        text("Price lists, best first", asList(own("price_lists")), "The usual prices", lists),
        select("A second price", kind, [[null, "None"], ["was", "The former price, struck out"], ["column", "The list price, in a column"]]),
        kind.get() ? select("It comes from", compared, [[null, "The usual prices"], ...plain(lists)]) : null),
      text("Note on the prices, at the foot of each page", own("price_note"), "Such as: Prices include VAT.")),
    group("Its own pages",
      h("div", { class: "design-columns three" }, Object.entries({ cover: "Cover", intro: "Introduction", back: "Back pages" }).map(([key, label]) => text(label, asList(own(key)), "None", tops))),
      hint("Name items by their ids, with commas between them.")),
    h("div", {}, h("button", { type: "button", class: "danger", disabled: names.length < 2, onclick: () => redrawing(edition, form).set(null) }, "Remove this edition")));
}
