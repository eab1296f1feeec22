// Keeps the banner of load errors true while a page stays open.

import { get, problems, Refusal } from "../galley.js";

const WHILE_SHOWN_MS = 1500;
const WHILE_HIDDEN_MS = 30_000;

/** @param {HTMLElement} banner */
export function watchLoads(banner) {
  let [timer, shown] = [0, ""];

  async function look() {
    try {
      if (document.hidden) return;
      const { errors } = /** @type {{ errors: import("../galley.js").Diagnostic[] }} */ (await get("/api/status"));
      if (JSON.stringify(errors) !== shown) banner.querySelector(".problems")?.replaceWith(problems(errors));
      shown = JSON.stringify(errors);
      banner.hidden = errors.length === 0;
    } catch (error) {
      // Nobody asked, so a server that is restarting is no cause for a message.
      if (!(error instanceof Refusal)) throw error;
    } finally {
      lookLater();
    }
  }

  function lookLater() {
    clearTimeout(timer);
    timer = setTimeout(look, banner.hidden ? WHILE_HIDDEN_MS : WHILE_SHOWN_MS);
  }

  // Files are changed in another window.
  addEventListener("focus", look);
  document.addEventListener("visibilitychange", look);
  if (banner.hidden) lookLater();
  else look();
}
