// The switches of one listing.

import { arrows, ask, attempt, badge, can, count, get, h, options, post, Refusal } from "../galley.js";
import { base, choice, editions } from "../live/edition.js";
import { announce, inBases } from "../live/items.js";

/**
 * @typedef {"one" | "here" | "publication"} Scope
 * @typedef {{fact?: {type: string, seq: number}, package?: string, field?: string}} Target
 * @typedef {{
 *   xpath: string, item: string | null, base: string | null, expect: string | null, scope?: Scope | null,
 *   part?: string | null, origin: {file?: string, line?: number},
 * }} Hiding
 * @typedef {{
 *   target: Target, label: string, text: string, on: boolean, off_in: string[], is_empty: boolean, required: string[],
 *   hidden_by: Hiding[], gone_with: string | null,
 * }} Switch
 * @typedef {{at: import("../live/proof.js").Placement, isForOneBase: () => boolean, refresh: () => Promise<void>}} Screen
 * @typedef {import("../live/items.js").Saved} Saved
 */

/** @type {[keyof Target, string][]} */
const GROUPS = [["fact", "Facts"], ["package", "Packages"], ["field", "Fields, as they would print"]];

/**
 * @param {import("./page.js").Listing} listing
 * @param {Screen} screen
 */
export function switchboard({ switches, idle, version }, screen) {
  const group = (/** @type {[keyof Target, string]} */ [key, heading]) => {
    const own = switches.filter((it) => key in it.target);
    return own.length ? [h("h3", {}, heading), h("ul", {}, own.map((it) => row(it, version, screen)))] : [];
  };
  const board = h("div", { class: "switchboard" }, GROUPS.flatMap(group));
  if (!switches.length) board.append(h("p", { class: "empty" }, "This listing has nothing to switch."));
  if (idle.length) {
    board.append(h("h3", {}, "Suppressions of this item that match nothing here"));
    board.append(...idle.map((it) => stored(it, version, screen.refresh)));
  }
  arrows(board, "[role=switch]:enabled");
  return board;
}

/**
 * @param {Switch} it
 * @param {string} version
 * @param {Screen} screen
 */
function row(it, version, screen) {
  const { fact, field, package: sku } = it.target;
  const id = fact ? `fact-${fact.type}-${fact.seq}` : encodeURIComponent(field ? `field-${field}` : `package-${sku}`);
  const isLocked = !can("editor") || it.gone_with !== null;
  const toggle = h("input", { id, type: "checkbox", role: "switch", checked: it.on, disabled: isLocked });
  const scope = h("select", { id: `${id}-scope`, "aria-label": `What the switch of ${it.label} hides` });
  options(scope, scopes(it));
  scope.hidden = !it.on || isLocked;

  let isBusy = false;
  toggle.addEventListener("click", (event) => {
    // It moves when the answer comes, so that it never shows what is not stored.
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    const change = it.on ? switchOff(it, scope.value, version, screen) : switchOn(it, version, screen);
    change.finally(() => (isBusy = false));
  });
  const remarks = [
    it.required.length ? badge("required", "warn") : null,
    it.off_in.length > 0 && !isEverywhere(it.off_in) ? badge(`off in ${it.off_in.join(", ")}`, "info") : null,
    it.is_empty ? badge("nothing left to print") : null,
    it.gone_with ? badge(`goes with ${it.gone_with}`) : null,
  ];
  const label = fact && fact.seq > 1 ? `${it.label} ${fact.seq}` : it.label;
  return h(
    "li",
    { class: it.on && !it.is_empty ? "" : "off" },
    toggle,
    h("label", { for: id }, h("span", { class: "switch-name" }, label), h("span", {}, h("span", { class: "switch-text" }, it.text), remarks)),
    scope,
    it.hidden_by.map((hiding) => stored(hiding, version, screen.refresh)),
  );
}

/** @param {string[]} bases */
const isEverywhere = (bases) => editions().every((it) => bases.includes(it.base));

/** @param {boolean} isForOneBase */
const chosenBases = (isForOneBase) => (isForOneBase ? [base()] : editions().map((it) => it.base));

/**
 * @param {Switch} it
 * @returns {[Scope, string][]}
 */
function scopes({ target }) {
  if (target.field) return [["one", "this one"], ["publication", "in the whole publication"]];
  if (target.package) return [["one", "this one"], ["here", "all packages here"]];
  return [["one", "this one"], ["here", "all of its type here"], ["publication", "its type in the publication"]];
}

/**
 * @param {Switch} it
 * @param {string} scope
 * @param {string} from
 * @param {Screen} screen
 */
async function switchOff({ target, text, label }, scope, from, { at, isForOneBase, refresh }) {
  const body = { ...choice(), ...at, target, scope, text, from, only_base: isForOneBase() };
  const reach = `${scope === "publication" ? " in every listing" : ""}${inBases(chosenBases(body.only_base))}`;
  if (scope === "publication" && !(await askForEveryListing(target, label, reach))) return;
  /** Gives the server's warning, where it wants that confirmed. */
  const send = (/** @type {boolean} */ confirm) =>
    attempt(async () => {
      try {
        const saved = /** @type {Saved} */ (await post("/api/suppressions", { ...body, confirm }));
        announce(`Switched off ${label}${reach}.`, saved, refresh);
        return undefined;
      } catch (error) {
        const warning = error instanceof Refusal && error.diagnostics.find((it) => it.code === "required-unconfirmed");
        if (warning) return warning.message.replaceAll("`", "");
        throw error;
      } finally {
        // A refusal may mean that the screen is out of date.
        await refresh();
      }
    });
  const warning = await send(false);
  if (warning && (await ask(`“${text}”: ${warning}. Switch it off all the same?`, "Switch off"))) await send(true);
}

/**
 * @param {Target} target
 * @param {string} label
 * @param {string} reach
 */
async function askForEveryListing({ fact, field }, label, reach) {
  const answer = await attempt(() => get("/api/suppressions/extent", { ...choice(), name: fact?.type ?? field, is_field: !fact }));
  if (!answer) return false;
  const { listings, all_listings: all } = /** @type {{listings: number, all_listings: number}} */ (answer);
  const share = `${listings.toLocaleString("en")} of the ${count(all, "listing")} of ${choice().edition}`;
  return ask(`Switch off ${label}${reach}? It would go from ${share}.`, "Switch off");
}

/**
 * Whether suppressions are to go. It asks if one hides more than a switch shows.
 * @param {Hiding[]} hidings
 */
async function mayRemove(hidings) {
  const wide = hidings.find((it) => it.item === null || it.scope === null);
  const reach = wide?.item === null ? "holds in every listing of the publication" : "was written by hand, and may hide more than this";
  return !wide || ask(`${wide.xpath} ${reach}. Remove it?`, "Remove");
}

/** @param {Hiding} hiding */
const keyOf = ({ xpath, item, base: only }) => ({ xpath, item, base: only });

/**
 * @param {Switch} it
 * @param {string} from
 * @param {Screen} screen
 */
async function switchOn({ target, label, hidden_by: hidings }, from, { at, isForOneBase, refresh }) {
  const whole = hidings.filter((hiding) => !hiding.part);
  if (!(await mayRemove(whole))) return;
  const body = { ...choice(), suppressions: whole.map(keyOf), only_base: isForOneBase(), from };
  await attempt(async () => {
    const saved = /** @type {Saved} */ (await post("/api/suppressions/remove", body).finally(refresh));
    const { switches } = /** @type {import("./page.js").Listing} */ (await get("/api/listing/switches", { ...choice(), ...at }));
    const stillOff = switches.find((it) => JSON.stringify(it.target) === JSON.stringify(target))?.off_in ?? [];
    const meant = [...new Set(chosenBases(body.only_base))];
    const others = meant.filter((it) => stillOff.includes(it));
    const rest = others.length ? ` Another suppression keeps it off in ${others.join(", ")}.` : "";
    announce(`Switched on ${label}${inBases(meant.filter((it) => !others.includes(it)))}.${rest}`, saved, refresh);
  });
}

/**
 * @param {Hiding} hiding
 * @param {string} from
 * @param {() => Promise<void>} refresh
 */
async function remove(hiding, from, refresh) {
  if (!(await mayRemove([hiding]))) return;
  const body = { publication: choice().publication, suppressions: [keyOf(hiding)], from };
  await attempt(async () => {
    const saved = /** @type {Saved} */ (await post("/api/suppressions/remove", body).finally(refresh));
    announce(`Removed the suppression${inBases(hiding.base ? [hiding.base] : chosenBases(false))}.`, saved, refresh);
  });
}

/**
 * One stored XPath, with where it holds and who wrote it.
 * @param {Hiding} hiding
 * @param {string} version
 * @param {() => Promise<void>} refresh
 */
export function stored(hiding, version, refresh) {
  const { xpath, item, base: only, part, origin, expect } = hiding;
  const button = h("button", { type: "button", class: "quiet small", "aria-label": `Remove ${xpath}` }, "Remove");
  button.addEventListener("click", () => remove(hiding, version, refresh));
  return h(
    "div",
    { class: "row stored" },
    h("code", { title: expect ? `It expects: ${expect}` : "" }, xpath),
    part ? badge(`hides only “${part}”`, "info") : null,
    item === null ? badge("every listing", "info") : null,
    only ? badge(`only in ${only}`, "info") : null,
    h("span", { class: "muted small" }, `from ${origin.file}${origin.file?.includes("/") ? `, row ${origin.line}` : ""}`),
    can("editor") ? button : null,
  );
}
