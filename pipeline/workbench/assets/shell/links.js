// Every link to another screen carries the choice of publication, base and edition. The links of the bars also lead
// back to where this tab left each screen.

import { address } from "../galley.js";
import { choiceInAddress, isKnown } from "../live/edition.js";

const PLACE = "galley.place:";
const BARS = ".top nav a, .context nav a";

/** The address that a screen gave each link, and the one that was made of it. @type {WeakMap<Element, string[]>} */
const completed = new WeakMap();

/** @param {HTMLAnchorElement} link */
function complete(link) {
  const [given, made] = completed.get(link) ?? [];
  const href = link.getAttribute("href") === made ? given : link.getAttribute("href");
  if (!href || !/^\/(?!\/|api\/|assets\/|login)/.test(href)) return;
  const url = new URL(href, location.origin);
  const isBack = link.matches(BARS) && url.pathname !== location.pathname;
  const own = Object.fromEntries(new URLSearchParams(isBack ? sessionStorage.getItem(PLACE + url.pathname) ?? "" : url.search));
  const chosen = isKnown() ? choiceInAddress() : { publication: "", base: "", edition: "", bases: "" };
  const namesAnother = !isBack && /** @type {const} */ (["publication", "base", "edition"]).some((name) => name in own && own[name] !== chosen[name]);
  const whole = namesAnother ? href : address(url.pathname, { ...own, ...chosen }) + url.hash;
  completed.set(link, [href, whole]);
  link.setAttribute("href", whole);
}

export function completeLinks() {
  // Screens make links at any time, so each is completed just before it is followed, copied or dragged.
  for (const type of ["pointerdown", "click", "contextmenu"]) {
    addEventListener(type, ({ target }) => {
      const link = target instanceof Element && target.closest("a");
      if (link) complete(link);
    }, true);
  }
  addEventListener("pagehide", () => sessionStorage.setItem(PLACE + location.pathname, location.search));
}
