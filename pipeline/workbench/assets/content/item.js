// The item editor.

import { address, ask, attempt, badge, byId, can, count, fill, get, h, itemLink, kindName, options, recall, Refusal } from "../galley.js";
import { itemPicker } from "../live/items.js";
import { moveFacts } from "./moving.js";
import { proofPane } from "../live/proof.js";
import { action, provenance, section } from "./cell.js";
import { Editor, fields } from "./editor.js";
import { factSections } from "./facts.js";
import { states } from "./hits.js";
import { children, images, packages, place, publicationEdits } from "./lists.js";
import { prices } from "./prices.js";
import { inheritedState, restrictions } from "./restrictions.js";
import { find, fold, KIND_CHOICES } from "./rows.js";

/** @typedef {import("./rows.js").Details} Details */
/** @typedef {import("./cell.js").ItemEditor} ItemEditor */

const id = recall("id") ?? "";
const itemRow = { table: "items", item: id };
const part = (/** @type {string} */ name) => byId(name, HTMLElement);
const proof = proofPane(part("proof"));

/** @returns {Promise<Details>} */
async function read() {
  try {
    const details = /** @type {Details} */ (await get("/api/item", { id }));
    proof.show(details.item.kind ? { item: id } : null);
    return details;
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
    return /** @type {Details} */ (/** @type {unknown} */ ({ version: "", rows: [] }));
  }
}

/** @param {ItemEditor} editor */
function draw(editor) {
  part("saving").hidden = !can("editor") || !editor.details.item?.kind;
  fill(part("path"), h("a", { href: "/content" }, "Content"));
  fill(part("title"), id || "Item");
  if (editor.details.item) {
    drawHeader(editor);
    const all = editor.details.item.kind && [inheritedState, factSections, packages, prices, children, restrictions, images, place, publicationEdits];
    fill(part("sections"), all ? all.map((drawPart) => drawPart(editor)) : leftBehind(editor));
  } else {
    ["badges", "tools"].forEach((name) => fill(part(name)));
    fill(part("sections"), h("p", { class: "empty" }, "There is no item of this id. ", h("a", { href: address("/content", { text: id }) }, "Search for it"), "."));
  }
}

/** @param {ItemEditor} editor */
function drawHeader(editor) {
  const { details } = editor;
  const { item, ancestors } = details;
  const title = item.name ?? (item.kind === "product" && item.path.length > 0 ? `${item.path.at(-1)}, ${id}` : id);
  document.title = `${title} · Galley`;
  fill(part("title"), title);
  part("path").append(...ancestors.flatMap((above, at) => [" › ", itemLink(above, item.path[at])]));
  fill(part("badges"), item.name && h("span", { class: "mono muted" }, id), item.kind && badge(kindName(item.kind)), states(item));

  const status = (/** @type {string} */ text, /** @type {string} */ done) => () =>
    editor.act([{ do: "set", row: itemRow, cells: { status: text } }], done, "Retire");
  const { loaded, cells } = find(details, itemRow) ?? {};
  const remove = async () => {
    const { total } = details.children;
    if (total > 0) {
      const remedy = "first move or delete what is beneath it, or retire it instead";
      return attempt(() => Promise.reject(Refusal.saying(422, `${title} cannot be deleted while it has ${count(total, "item")} beneath it`, remedy)), part("failure"));
    }
    return (await ask(`Delete ${title}, with its facts, packages and prices?`, "Delete")) && editor.act([{ do: "remove", row: itemRow }], `Deleted ${id}`);
  };
  // The loaded status comes back, unless it is that which keeps the item out of print.
  const restored = cells?.status === loaded?.status || details.statuses[loaded?.status ?? ""] === false ? "" : loaded?.status ?? "";
  fill(part("tools"),
    h("a", { class: "button small", href: address("/changes", { item: id }) }, "History"),
    cells && action("Retire or restore the item", item.is_retired ? "Restore" : "Retire",
      item.is_retired ? status(restored, `Restored ${id}`) : status("discontinued", `Retired ${id}`)),
    cells && !loaded && action("Delete the item", "Delete…", remove));
}

/** An item that is gone, with the edits that wait for it. @param {ItemEditor} editor */
function leftBehind(editor) {
  const own = find(editor.details, itemRow)?.edit?.cells;
  const parent = h("input", { "aria-label": "Parent", placeholder: "Id of its parent" });
  const kind = options(h("select", { "aria-label": "Kind" }), KIND_CHOICES, own?.kind ?? "product");
  const bringBack = () => editor.act([{ do: "add", row: itemRow, cells: { kind: kind.value, parent: parent.value } }], `Added ${id}`);
  const discard = () => editor.act([{ do: "remove", row: itemRow }], `Dropped the edits of ${id}`);
  const facts = editor.details.rows.filter((it) => it.row.table === "facts" && it.edit?.cells.value).map((it) => ({ ...it, stale: null }));
  // An item whose last edit has moved away is no more.
  const heir = itemPicker("Move its texts and facts to…", (hit) => moveFacts(facts, hit.id, async () => location.assign(address("/content/item", { id: hit.id }))));
  const rows = editor.details.rows.map((row) => h("tr", {}, h("th", { scope: "row" }, row.title), h("td", {}, provenance(editor, row))));
  return [
    h("div", { class: "notice warn stack" },
      h("p", {}, h("strong", {}, "This item no longer prints. "), "The loaded data has lost it, or its place. Its edits are kept, and hold again if it returns."),
      can("editor") && h("div", { class: "row" }, kind, parent, action("Add it again", "Add it again", bringBack), action("Drop its edits", "Drop its edits", discard)),
      can("editor") && facts.length > 0 && h("div", { class: "row" }, "If it has a new id:", heir.element)),
    section("Edits that are set aside", null, h("table", { class: "listed" }, h("tbody", {}, rows))),
  ];
}

/** Marks the fields that a search found or a link names, and brings the first into view. */
function markFound() {
  const plain = (/** @type {string} */ text) => fold(text).replaceAll("-", "");
  const [words, type, sku] = [plain(recall("found") ?? "").split(/[\s,:;]+/).filter(Boolean), recall("field"), recall("sku")];
  const score = (/** @type {HTMLElement} */ field) => {
    const title = field.dataset.field ?? "";
    if (sku) return Number(title.startsWith(`price of ${sku} in `)) * 2 + Number(title.startsWith(`package ${sku}:`));
    if (type) return Number(title.split(/[.#@]/)[0] === type);
    const text = plain(`${"value" in field ? field.value : ""} ${title.match(/^package (.*): size$/)?.[1] ?? ""}`);
    return /^(facts|packages) /.test(field.dataset.key ?? "") ? words.filter((word) => text.includes(word)).length : 0;
  };
  const best = Math.max(1, ...fields().map(score));
  const found = fields().filter((field) => score(field) === best);
  found.forEach((field) => field.classList.add("found"));
  found[0]?.scrollIntoView({ block: "center", inline: "nearest" });
}

attempt(async () => {
  new Editor(await read(), { subject: "this item", read, draw });
  markFound();
}, part("failure"));
