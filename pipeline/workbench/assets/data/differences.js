// Shows the rows and pictures that an upload would add, change and remove.

import { address, badge, count, fill, h, itemLink, table as plainTable } from "../galley.js";
import { unmarked } from "../content/rows.js";

/** @typedef {{ item: string | null, name: string | null, what: string, old: string | null, new: string | null }} Row */
/** @typedef {{ table: string, currency: string | null, added: number, changed: number, removed: number, rows: Row[] }} Table */
/** @typedef {{ path: string, effect: string, name: string | null, item_count: number, items: [string, string | null][] }} Picture */
/** @typedef {{ new: number, replaced: number, removed: number, same: number, unused: number, first: Picture[] }} Pictures */
/** @typedef {import("./sending.js").Chosen} Chosen */
/** @typedef {import("../galley.js").Child} Child */

/** @type {Record<string, "ok" | "info" | "error">} */
const LOOKS = { added: "ok", new: "ok", changed: "info", replaced: "info", removed: "error" };
/** @type {Record<string, string>} */
const COLUMNS = { facts: "Fact", packages: "SKU", prices: "SKU", restrictions: "SKU", phrases: "Key", outline: "Publication", suppressions: "Publication", discounts: "List", customers: "Customer", assortments: "Customer" };
const LONG_TEXT = 40;
const KINDS = ["removed", "changed", "added"];

/**
 * A tally for each table and for the pictures. Each shows its details when it is chosen.
 * @param {Table[]} tables @param {Pictures} pictures @param {Chosen} files
 */
export function differences(tables, pictures, files) {
  /** @type {{ title: string, counts: Record<string, number>, details: () => Child }[]} */
  const parts = tables.map((table) => ({
    title: table.table[0].toUpperCase() + table.table.slice(1) + (table.currency ? ` in ${table.currency}` : ""),
    counts: { added: table.added, changed: table.changed, removed: table.removed },
    details: () => rows(table),
  }));
  const counts = { new: pictures.new, replaced: pictures.replaced, removed: pictures.removed };
  if (pictures.first.length > 0) parts.push({ title: "Pictures", counts, details: () => gallery(pictures, files) });
  if (parts.length === 0) return null;

  const details = h("section", { id: "details", class: "card stack" });
  const buttons = parts.map(({ title, counts }, position) => {
    const badges = Object.entries(counts).map(([kind, number]) => number > 0 && badge(count(number, kind, kind), LOOKS[kind]));
    return h("button", { type: "button", onclick: () => show(position) }, h("strong", {}, title), h("span", { class: "row" }, badges));
  });
  /** @param {number} chosen */
  const show = (chosen) => {
    buttons.forEach((button, position) => (button.ariaPressed = String(position === chosen)));
    fill(details, h("h2", {}, parts[chosen].title), parts[chosen].details());
  };
  show(Math.max(0, tables.findIndex((table) => table.currency && table.changed > 0)));
  return [h("div", { class: "upload-tallies" }, buttons), details];
}

/** @param {Table} stale */
export function staleTranslations({ removed, rows: all }) {
  const line = (/** @type {Row} */ { item, name, what, old }) => [item && inNewTab(itemLink(item, name ?? item)), what, unmarked(old ?? "")];
  return removed > 0 && h("section", { id: "stale", class: "card stack" },
    h("div", {}, h("h2", {}, `${count(removed, "translation")} would stop printing`),
      h("p", { class: "muted" }, "Their originals change, or move to a family. They are kept, and you can confirm, correct or move each in its item.")),
    plainTable(["Item", "Fact", "Translation"], all.map(line)));
}

/** @param {Row} row */
function kindOf(row) {
  return row.old === null ? "added" : row.new === null ? "removed" : "changed";
}

/** @param {Table} table */
function rows(table) {
  const { currency } = table;
  const order = currency ? ["changed", "removed", "added"] : KINDS;
  const number = currency ? "number" : null;
  const value = currency ? money(currency) : (/** @type {string} */ text, /** @type {string | null} */ other) => marked(unmarked(text), other && unmarked(other));
  const line = (/** @type {Row} */ row) => h("tr", {},
    h("td", {}, badge(kindOf(row), LOOKS[kindOf(row)])),
    h("td", {}, row.item && [row.old === null ? row.name ?? row.item : inNewTab(itemLink(row.item, row.name ?? row.item)), " ",
      row.name && row.item !== row.what.split(",")[0] && h("span", { class: "muted small" }, row.item)]),
    table.table in COLUMNS && h("td", {}, row.what),
    h("td", { class: number }, row.old !== null && h("del", {}, value(row.old, row.new))),
    h("td", { class: number }, row.new !== null && h("ins", {}, value(row.new, row.old))),
    currency && h("td", { class: "number muted" }, rise(row)));
  const title = (/** @type {string} */ text, /** @type {string | null} */ look = null) => h("th", { scope: "col", class: look }, text);
  const head = h("tr", {}, h("td"), title("Item"), table.table in COLUMNS && title(COLUMNS[table.table]), title("Now", number), title("Afterwards", number), currency && title("Change", number));
  const sorted = order.flatMap((kind) => table.rows.filter((row) => kindOf(row) === kind));
  const total = table.added + table.changed + table.removed;
  const remarks = [
    total > sorted.length && `${count(sorted.length, "row")} of ${total.toLocaleString("en")} are listed.`,
    currency && table.changed > 1 && "The prices that change most come first.",
    table.table === "facts" && "The facts of added and removed items are not counted.",
  ].filter(Boolean);
  return [remarks.length > 0 && h("p", { class: "muted" }, remarks.join(" ")), h("table", { class: "upload-rows" }, h("thead", {}, head), h("tbody", {}, sorted.map(line)))];
}

/** Leaving this page would end the review. @param {HTMLAnchorElement} link */
function inNewTab(link) {
  link.target = "_blank";
  return link;
}

/** Marks the first word in which a long text differs from the other. @param {string} text @param {string | null} other */
function marked(text, other) {
  if (other === null || text.length < LONG_TEXT) return text || "(empty)";
  const [own, others] = [text, other].map((it) => it.split(/(?<=\s)/));
  const first = own.findIndex((word, position) => word !== others[position]);
  return own.map((word, position) => (position === first ? h("mark", {}, word) : word));
}

/** Writes an amount with its currency's decimals, and with any further ones that it has. @param {string} currency */
function money(currency) {
  const { minimumFractionDigits } = new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions();
  const format = new Intl.NumberFormat("en", { minimumFractionDigits, maximumFractionDigits: 20 });
  return (/** @type {string} */ amount) => format.format(/** @type {`${number}`} */ (amount));
}

/** @param {Row} row */
function rise(row) {
  if (kindOf(row) !== "changed" || Number(row.old) === 0) return null;
  return (Number(row.new) / Number(row.old) - 1).toLocaleString("en", { style: "percent", signDisplay: "always", maximumFractionDigits: 1 });
}

/** @param {Pictures} pictures @param {Chosen} files */
function gallery(pictures, files) {
  const total = pictures.new + pictures.replaced + pictures.removed;
  const remarks = [
    total > pictures.first.length && `${count(pictures.first.length, "picture")} of ${total.toLocaleString("en")} are shown.`,
    pictures.unused > 0 && `${count(pictures.unused, "picture is", "pictures are")} named by no item.`,
    pictures.same > 0 && `The project has ${count(pictures.same, "picture")} just as uploaded.`,
  ].filter(Boolean);
  return [remarks.length > 0 && h("p", { class: "muted" }, remarks.join(" ")), h("ul", { class: "list upload-gallery" }, pictures.first.map((it) => tile(it, files)))];
}

/** @param {Picture} picture @param {Chosen} files */
function tile({ path, effect, name, items, item_count: itemCount }, files) {
  const [within, file] = [path.replace("images/", ""), files.get(name ?? "")];
  const old = effect !== "new" && h("img", { src: address("/api/image", { file: within }), alt: "The present picture", loading: "lazy" });
  const names = [...new Set(items.map(([id, itemName]) => itemName ?? id))].join(", ");
  const others = itemCount > items.length ? ` and ${(itemCount - items.length).toLocaleString("en")} more` : "";
  return h("li", {},
    h("div", { class: "frames" }, old, old && file && "→", file && uploaded(file)),
    h("span", {}, badge(effect, LOOKS[effect]), " ", itemCount > 0 ? names + others : h("span", { class: "muted" }, "No item")),
    h("span", { class: "muted small" }, within));
}

/** Shows a chosen file, if a browser can. @param {File} file */
function uploaded(file) {
  if (!/^image\/(jpeg|png|gif|webp|svg\+xml)$/.test(file.type)) return h("span", {}, file.name.split(".").at(-1)?.toUpperCase());
  const image = h("img", { src: URL.createObjectURL(file), alt: "The uploaded picture", loading: "lazy" });
  image.addEventListener("load", () => URL.revokeObjectURL(image.src));
  return image;
}
