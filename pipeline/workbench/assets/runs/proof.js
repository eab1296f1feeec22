// Paging through a proof.

import { Refusal, address, attempt, fill, get, h, latest, recall, remember } from "../galley.js";
import { editionSelect } from "./words.js";

/** In CSS pixels. Small print can be read at this width. */
const PAGE_WIDTH = 780;

/** @param {HTMLElement} view @param {import("./types.js").Run} run */
export async function showProof(view, run) {
  const editions = run.editions.filter((edition) => edition.proof);
  const select = editionSelect(editions);
  const number = h("input", { id: "page", class: "page-number", "aria-label": "Page number", autocomplete: "off" });
  const item = h("input", { id: "find-item", type: "search", placeholder: "Go to item id", "aria-label": "Go to the page of an item" });
  const spreads = h("input", { id: "spreads", type: "checkbox", checked: recall("spreads") !== null });
  const [total, trouble] = [h("span", { class: "muted nowrap" }), h("div", { class: "body" })];
  const pdf = h("a", { class: "button push", download: true }, "Download PDF");
  const sheets = h("div", { id: "sheets", class: "sheets", tabindex: 0, role: "group", "aria-label": "Pages; Left and Right turn them" });
  /** The printed number of each page. @type {string[]} */
  let pages = [];
  let position = 0;

  const edition = () => editions[Number(select.value)];
  const which = () => ({ publication: edition().publication, edition: edition().name });
  /** The positions that lie open. A right-hand page has an even one. @param {number} at */
  const openAt = (at) => (spreads.checked ? [at - 1 + (at % 2), at + (at % 2)] : [at]).filter((it) => it in pages);

  const draw = latest(async (signal) => {
    const width = Math.min(PAGE_WIDTH, Math.floor((sheets.clientWidth - 48) / (spreads.checked ? 2 : 1)));
    const images = openAt(position).map((at) => {
      const query = { ...which(), position: at + 1, width: Math.round(width * Math.max(1.5, devicePixelRatio)) };
      return h("img", { class: "paper", width, alt: `Page ${pages[at]}`, src: address(`/api/runs/${run.id}/proof/page`, query) });
    });
    number.value = pages[position];
    remember({ ...which(), page: pages[position], item: null, spreads: spreads.checked ? 1 : null });
    // The old page stays until the new one is there. An image that fails cannot say why, but its address can.
    await Promise.all(images.map((image) => image.decode().catch(() => get(image.src, {}, signal))));
    signal.throwIfAborted();
    fill(sheets, images).scrollTop = 0;
  }, trouble, 30);

  /** @param {number} direction */
  function turn(direction) {
    const open = openAt(position);
    const next = (direction > 0 ? Math.max(...open) : Math.min(...open)) + direction;
    if (next in pages) goTo(pages[next]);
  }

  /** @param {string} printed */
  async function goTo(printed) {
    const found = pages.indexOf(printed.trim().toLowerCase());
    if (found < 0) throw Refusal.saying(0, `there is no page \`${printed}\``, `type a number up to ${pages.at(-1)}`);
    position = found;
    await draw();
  }

  /** @param {string} id */
  async function goToItem(id) {
    const found = /** @type {{ pages: string[] }} */ (await get(`/api/runs/${run.id}/proof/item`, { ...which(), item: id }));
    if (found.pages.length === 0) throw Refusal.saying(0, `this edition does not list \`${id}\``, "type an item's id exactly");
    await goTo(found.pages[0]);
  }

  async function openEdition() {
    pdf.href = address(`/api/runs/${run.id}/file`, { name: edition().proof });
    ({ pages } = /** @type {{ pages: string[] }} */ (await get(`/api/runs/${run.id}/proof`, which())));
    if (!view.isConnected) return;
    fill(total, `of ${pages.at(-1)}`);
    const [page, wanted] = [recall("page") ?? "", recall("item")];
    await goTo(pages.includes(page) ? page : "1");
    if (wanted) await goToItem(wanted);
  }

  /** @param {HTMLInputElement} input @param {(text: string) => Promise<void>} go */
  const onEnter = (input, go) =>
    input.addEventListener("keydown", ({ key }) => key === "Enter" && input.value.trim() && attempt(() => go(input.value.trim()), trouble));
  onEnter(number, goTo);
  onEnter(item, goToItem);
  select.addEventListener("change", () => attempt(openEdition, trouble));
  spreads.addEventListener("change", draw);
  view.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction && !event.altKey && ![number, item, select].some((it) => it === event.target)) turn(direction);
  });

  const button = (/** @type {number} */ direction, /** @type {string} */ label, /** @type {string} */ sign) =>
    h("button", { type: "button", "aria-label": label, title: label, onclick: () => turn(direction) }, sign);
  const bar = h("div", { class: "row tools" },
    select, button(-1, "Previous page", "‹"), number, total, button(1, "Next page", "›"), item,
    h("label", { class: "check" }, spreads, "Spreads"), pdf);
  fill(view, bar, trouble, sheets);
  await attempt(openEdition, trouble);
}
