// Paging through a proof, finding things in it, and commenting on it.

import { Refusal, address, attempt, fill, get, h, latest, recall, remember } from "../galley.js";
import { choice } from "../live/edition.js";
import { commentPane } from "./comments.js";
import { sheet } from "./sheet.js";
import { chosenEdition, editionName, stepWithin } from "./words.js";

/** @typedef {import("./types.js").Places} Places */

/** In CSS pixels. Small print can be read at this width. Zoom gives up to the other, and on a phone about a column. */
const PAGE_WIDTH = 780;
const ZOOMED_WIDTH = 1300;

/** @param {HTMLElement} view @param {import("./types.js").Run} run @param {import("./types.js").Screen} screen */
export async function showProof(view, run, screen) {
  const editions = run.editions.filter((it) => it.proof);
  const edition = chosenEdition(editions);
  if (!edition) {
    const links = editions.map((it) => stepWithin({ publication: it.publication, base: null, edition: it.name }, editionName(it, editions), { class: "button" }));
    return fill(view, h("div", { class: "empty stack" }, `Run ${run.id} has no proof of ${choice().edition}. It has these:`, h("div", { class: "row others" }, links)));
  }
  const [path, which] = [`/api/runs/${run.id}/proof`, choice()];
  const number = h("input", { id: "page", class: "page-number", "aria-label": "Page number", autocomplete: "off" });
  const words = h("input", { id: "find-item", type: "search", placeholder: "Go to a name, id or SKU", "aria-label": "Go to a name, id or SKU", value: recall("find") });
  const [spreads, zoom] = ["spreads", "zoom"].map((id) => h("input", { id, type: "checkbox", checked: recall(id) !== null }));
  const [total, hits, trouble] = [h("span", { id: "page-count", class: "muted nowrap" }), h("span", { id: "hits", class: "row" }), h("div", { class: "body" })];
  const pdf = h("a", { class: "button push", download: true, href: address(`/api/runs/${run.id}/file`, { name: edition.proof }) }, "Download PDF");
  const sheets = h("div", { id: "sheets", class: "sheets", tabindex: 0, role: "group", "aria-label": "Pages; Left and Right turn them" });
  /** The printed number of each page. */
  const { pages } = /** @type {{ pages: string[] }} */ (await get(path, which, screen.left));
  let position = Math.max(0, pages.indexOf(pages.includes(recall("page") ?? "") ? recall("page") ?? "" : "1"));
  /** The pages that lie open. @type {ReturnType<typeof sheet>[]} */
  let open = [];
  /** Where the words that were searched for print. @type {import("./types.js").Area[]} */
  let found = [];

  const comments = commentPane(run, screen, { pages, goTo, openPages: () => open.map((it) => it.page), redraw: drawMarks });
  /** The positions that lie open. A right-hand page has an even one. @param {number} at */
  const openAt = (at) => (spreads.checked ? [at - 1 + (at % 2), at + (at % 2)] : [at]).filter((it) => it in pages);

  function drawMarks() {
    open.forEach((it) => it.mark([{ areas: found, kind: "found" }, ...comments.marks()]));
  }

  const draw = latest(async (signal) => {
    if (screen.left.aborted) return;
    const fitting = Math.min(PAGE_WIDTH, Math.floor((sheets.clientWidth - 32) / (spreads.checked ? 2 : 1)));
    const width = zoom.checked ? Math.min(ZOOMED_WIDTH, Math.floor(2.4 * sheets.clientWidth)) : fitting;
    const positions = openAt(position);
    const images = positions.map((at) => {
      const query = { ...which, position: at + 1, width: Math.round(width * Math.max(1.5, devicePixelRatio)) };
      return h("img", { width, alt: `Page ${pages[at]}`, src: address(`${path}/page`, query) });
    });
    // The old page stays until the new one is there. An image that fails cannot say why, but its address can.
    await Promise.all(images.map((image) => image.decode().catch(() => get(image.src, {}, signal))));
    signal.throwIfAborted();
    const hadFocus = sheets.contains(document.activeElement);
    open = positions.map((at, order) => sheet(pages[at], images[order], comments.begin));
    fill(sheets, open.map((it) => it.element)).scrollTop = 0;
    if (hadFocus) sheets.focus({ preventScroll: true });
    // The first request for the places of a large proof takes a while, and the page can be read meanwhile.
    await Promise.all(open.map(async (it) => it.offer(/** @type {Places} */ (await get(`${path}/places`, { ...which, page: it.page }, signal)))));
    drawMarks();
    comments.showPage();
    revealMark();
  }, trouble, 30);

  function revealMark() {
    (sheets.querySelector(".mark.chosen") ?? sheets.querySelector(".mark.found"))?.scrollIntoView({ block: "center", inline: "nearest" });
  }

  /** @param {string} printed */
  async function goTo(printed) {
    const at = pages.indexOf(printed.trim().toLowerCase());
    if (at < 0) throw Refusal.saying(0, `there is no page \`${printed}\``, `type a number up to ${pages.at(-1)}`);
    if (screen.left.aborted) return;
    position = at;
    number.value = pages[position];
    fill(total, `${position + 1} of ${pages.length} in the file`);
    remember({ page: pages[position], spreads: spreads.checked ? 1 : null, zoom: zoom.checked ? 1 : null });
    for (const hit of hits.querySelectorAll("button")) hit.ariaCurrent = String(hit.value === pages[position]);
    await draw();
  }

  /** @param {number} direction */
  function turn(direction) {
    const positions = openAt(position);
    const next = (direction > 0 ? Math.max(...positions) : Math.min(...positions)) + direction;
    if (next in pages) goTo(pages[next]);
  }

  /** Marks the words, and lists and returns their pages. @param {string} text */
  async function find(text) {
    const answer = text ? /** @type {Places} */ (await get(`${path}/search`, { ...which, text }, screen.left)) : null;
    found = answer?.places.flatMap((place) => place.areas) ?? [];
    const where = [...new Set(found.map((area) => area.page))];
    const link = (/** @type {string} */ page) => h("button", { type: "button", class: "small", value: page, "aria-label": `Go to page ${page}`, onclick: () => goTo(page) }, page);
    fill(hits, where.length > 0 && [h("span", { class: "muted" }, where.length > 1 ? "on pages" : "on page"), where.map(link)]);
    remember({ find: text });
    return where;
  }

  /** @param {string} text */
  async function goToWords(text) {
    const [first] = await find(text);
    drawMarks();
    if (first) await goTo(first);
    else if (text) throw Refusal.saying(0, `this edition does not print \`${text}\``, "type a name, an id or a SKU, or a few of the words");
  }

  number.addEventListener("keydown", ({ key }) => key === "Enter" && number.value.trim() && attempt(() => goTo(number.value), trouble));
  words.addEventListener("keydown", ({ key }) => key === "Enter" && attempt(() => goToWords(words.value.trim()), trouble));
  words.addEventListener("input", () => words.value === "" && found.length > 0 && attempt(() => goToWords(""), trouble));
  for (const option of [spreads, zoom]) option.addEventListener("change", () => goTo(pages[position]));
  document.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isTyping = event.target instanceof Element && event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
    if (!direction || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    turn(direction);
  }, { signal: screen.left });

  const button = (/** @type {number} */ direction, /** @type {string} */ label, /** @type {string} */ sign) =>
    h("button", { type: "button", "aria-label": label, title: label, onclick: () => turn(direction) }, sign);
  const bar = h("div", { class: "row tools" },
    button(-1, "Previous page", "‹"), number, button(1, "Next page", "›"), total, words, hits,
    h("label", { class: "check" }, spreads, "Spreads"), h("label", { class: "check" }, zoom, "Zoom"), pdf);
  fill(view, bar, trouble, h("div", { class: "proof-desk" }, sheets, comments.element));

  // An address without a page may name a comment, or words to find, and those then decide the page.
  const [wanted, reading] = [recall("find") ?? "", comments.open()];
  const where = wanted ? await find(wanted) : [];
  const named = recall("page") ? undefined : (recall("comment") && (await reading)) || where[0];
  await goTo(named ?? pages[position]);
  return reading;
}
