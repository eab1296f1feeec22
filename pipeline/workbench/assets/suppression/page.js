// The Suppression screen: one listing's switches, or else all that is switched off.

import { address, attempt, byId, fill, get, h, kindName, latest, recall, remember } from "../galley.js";
import { baseSelect, choice, onChoice } from "../live/edition.js";
import { itemPicker, undoLast } from "../live/items.js";
import { proofPane } from "../live/proof.js";
import { overview } from "./overview.js";
import { switchboard } from "./switches.js";

/**
 * @typedef {import("../live/proof.js").Placement} Placement
 * @typedef {import("../outline/tree.js").Entry} Entry
 * @typedef {{
 *   item: string, kind: string, name: string | null, above: Entry[], beneath: Entry[], version: string, places: number,
 *   switches: import("./switches.js").Switch[], idle: import("./switches.js").Hiding[],
 * }} Listing
 */

const [body, proof, base] = [byId("listing", HTMLElement), proofPane(byId("proof", HTMLElement)), baseSelect()];

/** @returns {Placement | null} */
function shown() {
  const item = recall("item");
  return item ? { item, parent: recall("parent"), via: recall("via") } : null;
}

/** @param {AbortSignal} [signal] */
async function draw(signal) {
  const at = shown();
  proof.show(at);
  byId("all", HTMLElement).hidden = !at;
  try {
    const content = at ? await listing(at, signal) : await overview(link, redraw, signal);
    const focused = document.activeElement?.id;
    fill(body, content);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  } catch (error) {
    if (!signal?.aborted) fill(body);
    throw error;
  }
}
/** @type {() => Promise<void>} */
const redraw = latest(draw, byId("trouble", HTMLElement));

/** @param {Placement} at */
function go(at) {
  remember({ item: at.item, parent: at.parent ?? null, via: at.via ?? null }, true);
  redraw();
}

/**
 * @param {Placement} at
 * @param {string} text
 */
function link({ item, parent, via }, text) {
  const anchor = h("a", { href: address("/suppression", { ...choice(), item, parent, via }) }, text);
  anchor.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ item, parent, via });
  });
  return anchor;
}

/**
 * @param {Placement} at
 * @param {AbortSignal} [signal]
 */
async function listing(at, signal) {
  const listing = /** @type {Listing} */ (await get("/api/listing/switches", { ...choice(), ...at }, signal));
  const { item, kind, name, above, beneath, places } = listing;
  const to = (/** @type {Entry} */ it) => link(it, it.name ?? it.item);
  const heading = h(
    "div",
    { class: "row" },
    h("h2", { class: "listing-name" }, name ?? item),
    h("span", { class: "muted" }, name ? `${kindName(kind)} ${item}` : kindName(kind)),
    h("a", { href: address("/content/item", { ...choice(), id: item }) }, "Its content"),
    h("a", { href: address("/outline", { ...choice(), ...at }) }, "In the outline"),
    h("span", { class: "push" }, base.select),
  );
  const hint = "A line that has moved up is switched off where it came from: ";
  return [
    h("div", {}, h("nav", { class: "crumbs small", "aria-label": "Above it" }, above.map(to)), heading),
    beneath.length ? h("p", { class: "beneath small" }, h("span", { class: "muted" }, hint), beneath.map(to)) : null,
    places > 1 ? h("p", { class: "muted small" }, `It prints in ${places} places, and a switch holds in each of them.`) : null,
    switchboard(listing, { at, isForOneBase: base.isForOne, refresh: redraw }),
  ];
}

const picker = itemPicker("Find a listing", (hit) => {
  picker.input.value = "";
  go({ item: hit.id });
});
byId("find", HTMLElement).append(picker.element);
body.addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey)) attempt(undoLast);
});
addEventListener("popstate", redraw);
onChoice(redraw);
if (!shown()) picker.input.focus();
redraw();
