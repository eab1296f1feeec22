// A product's prices: a line for each SKU and its terms, and a column for each currency.

import { h, options, Refusal } from "../galley.js";
import { action, field, provenance, section } from "./cell.js";
import { dialog, input, labelled } from "./dialogs.js";
import { find, rowsOf, termsOf, titleOf, written } from "./rows.js";

/**
 * @typedef {import("./cell.js").ItemEditor} Editor
 * @typedef {import("./rows.js").Details} Details
 * @typedef {import("./rows.js").Operation} Operation
 * @typedef {import("./rows.js").RowId} RowId
 */

const DAY_MS = 24 * 60 * 60 * 1000;
const NO_TERMS = { list: null, min_quantity: null, valid_from: null, valid_to: null, territory: null };

/** A product without packages is its own SKU. @param {Details} details */
function skusOf(details) {
  const skus = rowsOf(details, "packages").flatMap((it) => (it.cells && it.row.sku ? [it.row.sku] : []));
  return skus.length > 0 || details.item.kind !== "product" ? skus : [details.item.id];
}

/** @param {Details} details */
function currenciesOf(details) {
  return [...new Set([...details.currencies, ...rowsOf(details, "prices").flatMap((it) => it.row.currency ?? [])])];
}

/** Each SKU with each of its terms, as a key without a currency. @param {Details} details @returns {RowId[]} */
function lines(details) {
  const given = rowsOf(details, "prices").map((it) => ({ ...it.row, currency: "" }));
  const order = (/** @type {RowId} */ a, /** @type {RowId} */ b) => (a.list ?? "").localeCompare(b.list ?? "")
    || Number(a.min_quantity) - Number(b.min_quantity) || (a.valid_from ?? "").localeCompare(b.valid_from ?? "");
  return [...new Set([...skusOf(details), ...given.map((it) => it.sku)])].flatMap((sku) => {
    const own = given.filter((it) => it.sku === sku);
    const plain = own.some((it) => !it.list && !it.min_quantity) ? [] : [{ table: "prices", item: details.item.id, sku, currency: "", ...NO_TERMS }];
    return [...new Map([...plain, ...own].map((row) => [titleOf(row), row])).values()].sort(order);
  });
}

/** @param {Editor} editor */
export function prices(editor) {
  const { details } = editor;
  const [all, currencies] = [lines(details), currenciesOf(details)];
  if (all.length === 0) return null;
  const cell = (/** @type {RowId} */ row) => {
    const stored = find(details, row);
    const { per, basis, daily } = stored?.cells ?? {};
    const remarks = [per && `per ${per}`, basis, daily && "daily"].filter(Boolean).join(", ");
    return h("td", {}, field(editor, row, "amount", { label: titleOf(row) }), remarks && h("div", { class: "origin" }, remarks), provenance(editor, stored));
  };
  const hasPrice = (/** @type {RowId} */ line) => currencies.some((currency) => find(details, { ...line, currency })?.cells);
  const body = all.map((line) => h("tr", {},
    h("th", { scope: "row" }, h("div", { class: "mono" }, line.sku), h("div", { class: "small muted" }, termsOf(line))),
    currencies.map((currency) => cell({ ...line, currency })),
    h("td", { class: "number" }, hasPrice(line) && action(`Change the terms of ${line.sku}${termsOf(line)}`, "Terms…", () => priceDialog(editor, line)))));
  const head = h("tr", {}, ["SKU", ...currencies].map((title) => h("th", { scope: "col" }, title)), h("td"));
  return section("Prices", skusOf(details).length > 0 && action("Add a price", "Add price…", () => priceDialog(editor, null)),
    currencies.length > 0 && h("div", { class: "sideways" }, h("table", { class: "listed prices" }, h("thead", {}, head), h("tbody", {}, body))));
}

/** @param {string} date @param {number} days */
function later(date, days) {
  return new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);
}

/** Takes the days of a new price out of the others of its list and quantity. @param {Details} details @param {RowId} row @returns {Operation[]} */
function makeRoom(details, row) {
  const undated = (/** @type {RowId} */ it) => titleOf({ ...it, valid_from: null, valid_to: null });
  const [first, last] = [(/** @type {RowId} */ it) => it.valid_from ?? "0", (/** @type {RowId} */ it) => it.valid_to ?? "~"];
  const rivals = rowsOf(details, "prices").filter((it) =>
    it.cells && it.title !== titleOf(row) && undated(it.row) === undated(row) && first(it.row) <= last(row) && first(row) <= last(it.row));
  return rivals.flatMap((rival) => {
    const rest = [
      first(rival.row) < first(row) && { valid_to: later(first(row), -1) },
      last(rival.row) > last(row) && { valid_from: later(last(row), 1) },
    ];
    return /** @type {Operation[]} */ ([
      { do: "remove", row: rival.row },
      ...rest.flatMap((dates) => (dates ? [{ do: "add", row: { ...rival.row, ...dates }, cells: typedCells(rival) }] : [])),
    ]);
  });
}

/** @param {import("./rows.js").Row | undefined} price */
function typedCells(price) {
  return Object.fromEntries(Object.entries(price?.cells ?? {}).map(([column, text]) => [column, price ? written(price.row, column, text) : text]));
}

/** Adds a line of prices, or changes the terms of one. @param {Editor} editor @param {RowId | null} line */
function priceDialog(editor, line) {
  const { details } = editor;
  const currencies = currenciesOf(details);
  const old = (/** @type {string} */ currency) => (line ? find(editor.details, { ...line, currency }) : undefined);
  const per = currencies.map((currency) => typedCells(old(currency)).per).find(Boolean) ?? "";
  const amount = (/** @type {string} */ currency) =>
    labelled(currency, input(`amount ${currency}`, { inputmode: "decimal", value: typedCells(old(currency)).amount }));
  const other = [labelled(currencies.length > 0 ? "Other currency" : "Currency", input("currency", { placeholder: "such as GBP" })), labelled("Amount", input("amount", { inputmode: "decimal" }))];
  dialog(line ? `Terms of ${line.sku}` : "Add a price", [
    !line && labelled("SKU", options(h("select", { name: "sku" }), skusOf(details))),
    h("div", { class: "amounts" }, currencies.map(amount), !line && other),
    h("div", { class: "row" },
      labelled("List", input("list", { value: line?.list, list: "price-lists", placeholder: "none" })),
      labelled("From quantity", input("min_quantity", { value: line?.min_quantity, placeholder: "1" })),
      labelled("Per", input("per", { value: per, placeholder: "1" }))),
    h("datalist", { id: "price-lists" }, details.price_lists.map((value) => h("option", { value }))),
    h("div", { class: "row" },
      labelled("First day", input("valid_from", { type: "date", value: line?.valid_from, max: "9999-12-31" })),
      labelled("Last day", input("valid_to", { type: "date", value: line?.valid_to, max: "9999-12-31" })),
      labelled("Only in", input("territory", { value: line?.territory, placeholder: "all countries" }))),
    !line && h("label", { class: "check" }, h("input", { type: "checkbox", name: "replace", checked: true }), "With dates, it replaces the present price on those days"),
  ], async (value, asks) => {
    const terms = Object.fromEntries(Object.keys(NO_TERMS).map((name) => [name, value(name) || null]));
    if (["0", "1"].includes(value("min_quantity"))) terms.min_quantity = null;
    const amounts = currencies.map((currency) => [currency, value(`amount ${currency}`)]);
    if (value("amount") || value("currency")) {
      if (!/^[a-z]{3}$/i.test(value("currency")) || !value("amount")) throw Refusal.saying(422, "a further price needs a currency and an amount", "write a code such as `GBP`, or empty both");
      amounts.push([value("currency").toUpperCase(), value("amount")]);
    }
    if (!line && amounts.every(([, text]) => !text)) throw Refusal.saying(422, "there is no amount", "fill in one for each currency that has this price");
    const operations = () => amounts.flatMap(([currency, text]) => {
      const [row, was] = [{ table: "prices", item: details.item.id, sku: line?.sku ?? value("sku"), currency, ...terms }, old(currency)];
      const cells = { ...typedCells(was), amount: text, ...(value("per") === per && was?.cells ? {} : { per: value("per") }) };
      const isReplacing = text && value("replace") && (terms.valid_from || terms.valid_to);
      return /** @type {Operation[]} */ ([
        ...(was?.cells ? [{ do: "remove", row: was.row }] : []),
        ...(isReplacing ? makeRoom(editor.details, row) : []),
        ...(text ? [{ do: "add", row, cells }] : []),
      ]);
    });
    await editor.send(operations, line ? `Changed the terms of ${line.sku}` : `Added a price of ${value("sku")}`, asks);
  }, { editor, verb: line ? "Save" : "Add" });
}
