// The Data screen's card of pictures: what is there, what is missing, and fetching those that have addresses.

import { attempt, badge, byId, can, count, fill, get, h, post, problems } from "../galley.js";
import { missingList } from "./missing.js";

/** @typedef {import("./missing.js").Missing} Missing */
/** @typedef {{ files: number, missing: number, first_missing: Missing[], first_unfetched: Missing[], addresses: number, unfetched: number }} Stock */
/** @typedef {{ is_running: boolean, percent: number, fetched: Record<string, number> | null, diagnostics: import("../galley.js").Diagnostic[] }} Fetch */

const POLL_MS = 700;
/** So many pictures are listed without a click. */
const FEW = 10;
const OUTCOMES = { new: "new", changed: "changed", unchanged: "unchanged", own: "of your own", not_checked: "there already", failed: "failed", left: "left for the next time" };
const [card, state] = [byId("pictures", HTMLElement), h("div", { id: "fetch-state", class: "stack", role: "status" })];
const [checks, privately] = [h("input", { type: "checkbox" }), h("input", { id: "allow-private", type: "checkbox" })];
const button = h("button", { id: "fetch", type: "button", onclick: start }, "Fetch the pictures");
let isFollowing = false;

export async function showPictures() {
  const stock = /** @type {Stock} */ (await get("/api/data/pictures"));
  const mayFetch = stock.addresses > 0 && can("admin");
  fill(card, h("section", { class: "card stack" },
    h("div", { class: "row" }, h("h2", {}, "Pictures"), h("span", { class: "muted push" }, count(stock.files, "file"))),
    stock.missing === 0 && stock.unfetched === 0
      && h("p", { class: "muted" }, stock.files > 0 ? "Every picture that the data names is there." : "The data names no pictures."),
    stock.missing > 0 && h("details", {},
      h("summary", {}, badge(`${stock.missing.toLocaleString("en")} missing`, "warn"), " Upload them under these names."),
      missingList(stock.first_missing, { total: stock.missing })),
    stock.addresses > 0 && h("p", {}, stock.unfetched > 0 && [badge(`${stock.unfetched.toLocaleString("en")} not fetched`, "warn"), " "],
      `The data names ${count(stock.addresses, "picture")} by address.`, !mayFetch && stock.unfetched > 0 && " An admin can fetch them."),
    stock.unfetched > 0 && stock.first_unfetched.length > 0 && h("details", { open: stock.unfetched <= FEW },
      h("summary", {}, "Fetch these, or upload them under these names."), missingList(stock.first_unfetched, { total: stock.unfetched })),
    mayFetch && h("div", {},
      h("div", {}, h("label", { class: "check" }, checks, "Also look for changes to those that are there")),
      h("div", {}, h("label", { class: "check" }, privately, "Allow private networks and this machine"))),
    mayFetch && [h("div", {}, button), state]));
  if (mayFetch && !isFollowing) follow(/** @type {Fetch} */ (await get("/api/data/fetch")));
}

function start() {
  return attempt(async () => {
    follow(/** @type {Fetch} */ (await post("/api/data/fetch", { only_new: !checks.checked, allow_private: privately.checked })));
  });
}

/** @param {Fetch} fetch */
function follow({ is_running: isRunning, percent, fetched, diagnostics }) {
  isFollowing = button.disabled = isRunning;
  if (isRunning) {
    fill(state, h("progress", { max: 100, value: percent, "aria-label": "Fetched" }), h("span", { class: "muted" }, "This goes on if you leave the page."));
    setTimeout(() => attempt(poll), POLL_MS);
    return;
  }
  const counts = Object.entries(OUTCOMES).flatMap(([key, words]) => (fetched?.[key] ? [count(fetched[key], words, words)] : []));
  fill(state, fetched && h("p", { class: `notice ${fetched.failed > 0 ? "warn" : "ok"}` }, `Fetched: ${counts.join(", ")}.`), diagnostics.length > 0 && problems(diagnostics));
}

async function poll() {
  isFollowing = false;
  const fetch = /** @type {Fetch} */ (await get("/api/data/fetch"));
  if (fetch.is_running) follow(fetch);
  else await showPictures();
}
