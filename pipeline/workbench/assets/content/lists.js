// The rest of an item: its packages, restrictions, images and place, and what is beneath it.

import { address, attempt, can, count, h, itemLink, post, Refusal } from "../galley.js";
import { fileName, isAddress } from "../data/missing.js";
import { action, field, provenance, section } from "./cell.js";
import { addItem, addPackage, parentChoices } from "./dialogs.js";
import { states } from "./hits.js";
import { factRow, find, KIND_CHOICES, KINDS, rowsOf } from "./rows.js";

/** @typedef {import("./cell.js").ItemEditor} Editor */
/** @typedef {import("./rows.js").Row} Row */

const IMAGE_BYTES = 20 << 20;
const MOST_CHILDREN = 24;

/** @param {Editor} editor @param {Row} row */
function remover(editor, { row, title, cells }) {
  return cells && action(`Remove ${title}`, "Remove", () => editor.act([{ do: "remove", row }], `Removed ${title}`));
}

/** @param {Editor} editor */
export function packages(editor) {
  const rows = rowsOf(editor.details, "packages");
  if (editor.details.item.kind !== "product" && rows.length === 0) return null;
  const columns = [...new Set(["size", "unit", "seq", ...rows.flatMap((it) => Object.keys({ ...it.loaded, ...it.cells }))])];
  const line = (/** @type {Row} */ it) => h("tr", {},
    h("th", { scope: "row", class: "mono" }, it.cells ? it.row.sku : h("s", {}, it.row.sku)),
    columns.map((column) => h("td", {}, it.cells
      ? field(editor, it.row, column, { label: `${column} of ${it.row.sku}` })
      : h("s", { class: "muted" }, it.loaded?.[column]))),
    h("td", { class: "from" }, provenance(editor, it)),
    h("td", { class: "number" }, remover(editor, it)));
  const head = h("tr", {}, ["SKU", ...columns, "From"].map((title) => h("th", { scope: "col" }, title)), h("td"));
  const table = h("div", { class: "sideways" }, h("table", { class: "listed" }, h("thead", {}, head), h("tbody", {}, rows.map(line))));
  return section("Packages", action("Add a package", "Add package…", () => addPackage(editor, columns)), rows.length > 0 && table);
}

/** Rows that are only there or not. @param {Editor} editor @param {Row[]} rows @param {(row: Row) => string} describe */
export function plainRows(editor, rows, describe) {
  const line = (/** @type {Row} */ it) => h("tr", {},
    h("td", {}, it.cells ? describe(it) : h("s", { class: "muted" }, describe(it))),
    h("td", { class: "from" }, provenance(editor, it)),
    h("td", { class: "number" }, it.row.table === "restrictions" && remover(editor, it)));
  return rows.length > 0 && h("table", { class: "listed" }, h("tbody", {}, rows.map(line)));
}

/** The edits made on the Outline and Suppression screens, which can be flagged too. @param {Editor} editor */
export function publicationEdits(editor) {
  const rows = editor.details.rows.filter((it) => it.row.publication);
  const describe = (/** @type {Row} */ it) => [it.title, ...Object.entries(it.cells ?? {}).map((cell) => cell.join(" "))].join(", ");
  return rows.length > 0 && section("Edits in publications", null, plainRows(editor, rows, describe));
}

/** @param {Editor} editor */
export function images(editor) {
  const { details } = editor;
  const facts = rowsOf(details, "facts").filter((it) => it.cells);
  const isLeaf = details.item.kind === "image";
  const source = (/** @type {Row} */ { row }) => (row.type === "image" ? row.part : isLeaf && row.type);
  const pictures = facts.filter((it) => ["value", "file", "data"].includes(source(it) || ""));
  const picture = (/** @type {Row} */ it) => {
    const text = it.cells?.value ?? "";
    const parts = facts.filter(({ row }) => row.type === it.row.type && row.seq === it.row.seq);
    const remove = () => editor.act(parts.map(({ row }) => ({ do: "remove", row })), "Removed the image");
    const isData = source(it) === "data";
    const image = h("img", { src: isData ? `data:image/png;base64,${text}` : address("/api/image", { file: text }), alt: isData ? it.title : text });
    const fault = isAddress(text) ? `${fileName(text)} has not been fetched or uploaded` : `${image.alt} cannot be shown`;
    image.addEventListener("error", () => image.replaceWith(h("span", { class: "notice warn" }, fault)));
    const replace = !isData && !isLeaf && action(`Replace the image ${it.title}`, "Replace…", () => choose(it.row));
    return h("figure", {}, image, h("div", { class: "row" }, replace, action(`Remove the image ${it.title}`, "Remove", remove)));
  };

  // Another image may be added while this one is on its way, so its number is taken only when it is saved.
  const nextRow = () => {
    const seq = 1 + Math.max(0, ...rowsOf(editor.details, "facts").filter((it) => it.row.type === "image").map((it) => it.row.seq ?? 0));
    return isLeaf ? factRow(details.item.id, "file") : factRow(details.item.id, "image", seq, "file");
  };
  /** The row that the chosen file is for, unless it is a further image. @type {import("./rows.js").RowId | null} */
  let replaced = null;
  const choose = (/** @type {typeof replaced} */ row) => {
    replaced = row;
    chooser.click();
  };
  const chooser = h("input", { id: "upload", type: "file", class: "unseen", tabindex: -1, accept: ".png,.jpg,.jpeg,.gif,.webp,.tif,.tiff,.svg,.pdf", "aria-label": "Image file" });
  chooser.addEventListener("change", () => attempt(async () => {
    const [[chosen], row] = [chooser.files ?? [], replaced];
    chooser.value = "";
    if (!chosen) return;
    if (chosen.size > IMAGE_BYTES) throw Refusal.saying(413, "the file has over 20 MiB", "save it with fewer pixels, or as JPEG");
    const { file } = /** @type {{ file: string }} */ (await post(address("/api/images", { name: chosen.name }), chosen));
    await editor.act(() => [{ do: "set", row: row ?? nextRow(), cells: { value: file } }], row ? "Replaced the image" : "Added the image");
  }));
  const add = can("editor") && [chooser, action("Add an image", isLeaf ? "Choose image…" : "Add image…", () => choose(null))];
  return section("Images", add, h("div", { class: "row pictures" }, pictures.map(picture)));
}

/** @param {Editor} editor */
export function place(editor) {
  const { details } = editor;
  const row = { table: "items", item: details.item.id };
  /** @param {string} column @param {Partial<import("./cell.js").Look>} [look] */
  const cell = (column, look) => h("div", {}, h("div", { class: "caption" }, column), field(editor, row, column, { label: column, ...look }));
  const parent = cell("parent", { list: "parents", placeholder: "none" });
  const kinds = find(details, row)?.cells?.kind === "product" ? KIND_CHOICES : KIND_CHOICES.map(([kind, name]) => [kind === "product" ? "" : kind, name]);
  return section("Place", null,
    h("div", { class: "fields" },
      cell("kind", { choices: kinds }), parent, cell("seq"),
      cell("sort", { choices: [["", "default"], "alphabetical", "manual"] }),
      cell("table", { choices: [["", "none"], ...details.table_types] }),
      cell("status", { list: "statuses", placeholder: "on sale" })),
    h("datalist", { id: "statuses" }, Object.entries(details.statuses).map(([value, isOnSale]) => h("option", { value }, isOnSale ? "on sale" : "does not print"))),
    parentChoices("parents", parent),
    provenance(editor, find(details, row)));
}

/** @param {Editor} editor */
export function children({ details: { item, children: { items, total } } }) {
  if (KINDS.indexOf(item.kind ?? "") >= KINDS.indexOf("product")) return null;
  const line = (/** @type {import("./rows.js").Hit} */ hit) =>
    h("li", { title: hit.id }, itemLink(hit.id, hit.name ?? hit.variant ?? hit.id), hit.variant && h("span", { class: "small muted nowrap" }, hit.id), states({ ...hit, missing: [] }));
  const all = total > MOST_CHILDREN && h("a", { href: address("/content", { parent: item.id }) }, `All ${count(total, "item")}`);
  const add = action("Add an item beneath this one", "Add item…", () => addItem(item.id, items[0]?.kind ?? "product"));
  const grid = total > 0 && h("a", { href: address("/content/grid", { under: item.id }) }, "Edit in the grid");
  return section("Beneath it", [all, grid, add], h("ul", { class: "children" }, items.slice(0, MOST_CHILDREN).map(line)));
}
