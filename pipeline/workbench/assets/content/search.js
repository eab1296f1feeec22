// The Content screen: search as you type.

import { arrows, badge, byId, can, count, fill, get, h, latest, options, recall, remember } from "../galley.js";
import { proofPane } from "../live/proof.js";
import { addItem } from "./dialogs.js";
import { hitRow } from "./hits.js";
import { languageName } from "./rows.js";

/** @typedef {import("./rows.js").Hits} Hits */

const FILTERS = [["", "All"], ["flagged", "Flagged"], ["missing", "Untranslated"], ["edited", "Edited"], ["retired", "Retired"]];
const COLUMNS = ["Name", "Id", "Kind", "Under", "State"];

const [input, language] = [byId("search", HTMLInputElement), byId("language", HTMLSelectElement)];
const [hits, more, failure] = [byId("hits", HTMLElement), byId("more", HTMLButtonElement), byId("failure", HTMLElement)];
const [body, flagged] = [h("tbody"), h("span")];
const proof = proofPane(byId("proof", HTMLElement));

/** @param {number} offset @param {AbortSignal} signal */
async function show(offset, signal) {
  const query = Object.fromEntries(["text", "only", "language", "parent"].map((name) => [name, recall(name)]));
  const found = /** @type {Hits} */ (await get("/api/items", { ...query, offset }, signal));
  const rows = found.items.map((hit) => hitRow(hit, query.text ?? ""));
  if (offset > 0) body.append(...rows);
  else fill(body, rows);
  const head = h("thead", {}, h("tr", {}, COLUMNS.map((title) => h("th", { scope: "col" }, title))));
  if (offset === 0) fill(hits, found.total > 0 ? h("table", {}, head, body) : h("p", { class: "empty" }, nothing()));

  const parent = query.parent ? [" under ", h("code", {}, query.parent), " · ", h("a", { href: "/content" }, "search all")] : [];
  fill(byId("total", HTMLElement), found.total > body.rows.length && `${body.rows.length} of `, count(found.total, "item"), parent);
  fill(flagged, found.flagged > 0 && badge(found.flagged.toLocaleString("en"), "error"));
  more.hidden = body.rows.length >= found.total;
  language.hidden = query.only !== "missing";
  options(language, [["", "Any language"], ...found.languages.map((tag) => [tag, languageName(tag)])], query.language);
  if (offset > 0) rows[0]?.querySelector("a")?.focus();
  else choose(query.text || query.only ? rows[0] : undefined);
}

function nothing() {
  if (recall("text")) return "No item matches. Try fewer words, or another filter.";
  const filtered = { flagged: "No edit is flagged.", missing: "No translation is missing.", edited: "No item has been edited.", retired: "No item is retired." };
  return Object.entries(filtered).find(([only]) => only === recall("only"))?.[1] ?? "There are no items yet.";
}

/** @type {string | null} */
let chosen = null;
// Typing and arrow keys pass many items that no one wants to see typeset.
const showProof = latest(async () => proof.show(chosen ? { item: chosen } : null), null, 150);

/** @param {HTMLElement | null | undefined} row */
function choose(row) {
  for (const other of body.rows) other.classList.toggle("chosen", other === row);
  if (chosen === (row?.dataset.id ?? null)) return;
  chosen = row?.dataset.id ?? null;
  showProof();
}

let offset = 0;
const run = latest((signal) => show(offset, signal), failure);
/** @param {Record<string, string>} values */
function search(values) {
  remember(values);
  offset = 0;
  for (const button of filters) button.ariaCurrent = String(button.value === (recall("only") ?? ""));
  pending = run();
}
let pending = Promise.resolve();

const filters = FILTERS.map(([value, label]) =>
  h("button", { type: "button", value, onclick: () => search({ only: value, language: "" }) }, label, value === "flagged" && flagged));
fill(byId("filters", HTMLElement), filters);
input.value = recall("text") ?? "";
input.addEventListener("input", () => search({ text: input.value }));
input.addEventListener("keydown", async (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  await pending;
  const first = body.querySelector("a");
  if (event.key === "Enter") first?.click();
  else first?.focus();
});
language.addEventListener("change", () => search({ language: language.value }));
more.addEventListener("click", () => {
  offset = body.rows.length;
  run();
});
hits.addEventListener("keydown", (event) => {
  if (event.key === "ArrowUp" && event.target === body.querySelector("a")) input.focus();
});
arrows(hits, "a");
body.addEventListener("focusin", ({ target }) => target instanceof Element && choose(target.closest("tr")));
body.addEventListener("click", ({ target }) => target instanceof Element && target.closest("tr")?.querySelector("a")?.focus());
body.addEventListener("dblclick", ({ target }) => target instanceof Element && target.closest("tr")?.querySelector("a")?.click());

const add = byId("add-item", HTMLButtonElement);
add.hidden = !can("editor");
add.addEventListener("click", () => addItem(recall("parent") ?? "", "product"));
// Back brings the page as it was left, before the edit.
addEventListener("pageshow", (event) => event.persisted && search({}));
search({});
