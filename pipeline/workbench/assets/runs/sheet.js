// One page of a proof, with the lines and pictures that can be commented on, and the marks that lie over it.

import { arrows, fill, h } from "../galley.js";
import { placeName } from "./words.js";

/** @typedef {import("./types.js").Area} Area */
/** @typedef {import("./types.js").Located} Located */
/**
 * @typedef {object} Mark
 * @property {Area[]} areas
 * @property {string} kind its classes
 * @property {{ text: string, label: string, open: () => unknown }} [pin]
 */

/**
 * @param {string} page its printed number
 * @param {HTMLImageElement} image
 * @param {(page: string, places: Located[]) => void} pick is given the places under a click, the likeliest first
 */
export function sheet(page, image, pick) {
  const [spots, marks] = [h("div", { class: "spots" }), h("div", { class: "marks" })];
  const element = h("div", { class: "sheet paper", "data-page": page }, image, spots, marks);
  /** @type {import("./types.js").Places | null} */
  let known = null;
  /** @type {Map<Located, HTMLElement[]>} */
  const boxes = new Map();

  /** @template {HTMLElement} T @param {T} box @param {Area} area */
  function position(box, { left, top, width, height }) {
    const [across, down] = known?.page_size ?? [1, 1];
    const share = (/** @type {number} */ part, /** @type {number} */ whole) => `${(100 * part) / whole}%`;
    Object.assign(box.style, { left: share(left, across), top: share(top, down), width: share(width, across), height: share(height, down) });
    return box;
  }

  /** Fields that share a line have the same area, so several can be under the pointer. The smallest comes first. @param {MouseEvent} event */
  function under({ clientX, clientY }) {
    const roomAt = (/** @type {HTMLElement} */ box) => {
      const { left, right, top, bottom, width, height } = box.getBoundingClientRect();
      return clientX >= left && clientX < right && clientY >= top && clientY < bottom ? width * height : Infinity;
    };
    const found = [...boxes].map(([place, own]) => ({ place, room: Math.min(...own.map(roomAt)) }));
    return found.filter(({ room }) => room < Infinity).sort((a, b) => a.room - b.room).map(({ place }) => place);
  }

  /** @param {Located | undefined} lit */
  function light(lit) {
    for (const [place, own] of boxes) own.forEach((box) => box.classList.toggle("lit", place === lit));
  }

  /** The first area of a place is its button. Only one of the buttons is a stop of the Tab key. @param {Located} place @param {number} order */
  function boxesOf(place, order) {
    const label = `Comment on ${placeName(place, page)}: ${place.text.slice(0, 120)}`;
    const button = h("button", { type: "button", "aria-label": label, tabindex: order === 0 ? 0 : -1, "data-item": place.item, "data-field": place.field, "data-sku": place.sku });
    button.addEventListener("focus", () => {
      spots.querySelectorAll("button").forEach((other) => (other.tabIndex = other === button ? 0 : -1));
      light(place);
    });
    button.addEventListener("blur", () => light(undefined));
    return place.areas.map((area, at) => {
      const box = position(at === 0 ? button : h("span"), area);
      box.style.zIndex = String(Math.max(1, 1000 - Math.round(Math.sqrt(area.width * area.height))));
      return box;
    });
  }

  spots.addEventListener("pointermove", (event) => light(under(event)[0]));
  spots.addEventListener("pointerleave", () => light(undefined));
  spots.addEventListener("click", (event) => {
    const pressed = [...boxes].filter(([, [button]]) => button === event.target).map(([place]) => place);
    const places = event.detail === 0 ? pressed : under(event);
    // An index or a list of contents has no places, so a click there means the page.
    if (places.length > 0 || known?.places.length === 0) pick(page, places);
  });
  arrows(spots, "button");

  return {
    page,
    element,
    /** @param {import("./types.js").Places} places */
    offer(places) {
      known = places;
      places.places.forEach((place, order) => boxes.set(place, boxesOf(place, order)));
      fill(spots, [...boxes.values()]);
    },
    /** @param {Mark[]} all */
    mark(all) {
      /** How many pins stand at each spot already. @type {Map<string, number>} */
      const taken = new Map();
      const drawn = all.map(({ areas, kind, pin }) => {
        const own = areas.filter((area) => area.page === page);
        const covers = own.map((area) => position(h("span", { class: `mark ${kind}` }), area));
        if (!pin || own.length === 0) return covers;
        const [spot, button] = [`${own[0].left} ${own[0].top}`, h("button", { type: "button", class: `pin ${kind}`, "aria-label": pin.label, onclick: pin.open }, pin.text)];
        button.style.marginTop = `${20 * (taken.get(spot) ?? 0)}px`;
        taken.set(spot, (taken.get(spot) ?? 0) + 1);
        return [covers, position(h("span", { class: "pin-place" }, button), own[0])];
      });
      fill(marks, known && drawn);
    },
  };
}
