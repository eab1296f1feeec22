// SQL across the sources. A link may fill the statement in, but never runs it.

import { attempt, byId, count, fill, get, h, post, recall, remember } from "../galley.js";
import { asking, dataTable, downloads, empty, showResult, trouble } from "./result.js";

/** @typedef {{ columns: string[], rows: (string | null)[][], more: boolean, diagnostics: import("../galley.js").Diagnostic[] }} Rows */

/** A longer statement is kept by the tab alone, since proxies refuse long addresses. */
const LONGEST_IN_ADDRESS = 4000;
const [form, sql] = [byId("question", HTMLFormElement), byId("sql", HTMLTextAreaElement)];

const run = asking(async (signal) => {
  const request = { sql: sql.value };
  const { columns, rows, more, diagnostics } = /** @type {Rows} */ (await post("/api/query", request, signal));
  const tools = downloads("/api/query/export", request, "query", ["csv", "xlsx"]);
  showResult(`${more ? "The first " : ""}${count(rows.length, "row")}`, dataTable(columns, rows), tools, diagnostics);
});

function keep() {
  sessionStorage.setItem("sql", sql.value);
  remember({ sql: encodeURIComponent(sql.value).length <= LONGEST_IN_ADDRESS ? sql.value : null });
}

/** Writes a table's name at the cursor, or a whole statement if there is none. @param {string} source @param {string} table */
function insert(source, table) {
  // In quotes, a name may have spaces or be a word of SQL.
  const name = [source, table].map((part) => `"${part.replaceAll('"', '""')}"`).join(".");
  sql.setRangeText(sql.value.trim() ? name : `SELECT * FROM ${name}`, sql.selectionStart, sql.selectionEnd, "end");
  sql.focus();
  keep();
}

/** A source is opened only when its tables are asked for, since it may be slow or down. @param {string} source */
function tablesOf(source) {
  const list = h("div", { class: "row" });
  const details = h("details", { "data-source": source }, h("summary", {}, source), list);
  details.addEventListener("toggle", () => details.open && attempt(async () => {
    const { tables } = /** @type {{ tables: string[] }} */ (await get("/api/query/tables", { source }));
    const button = (/** @type {string} */ table) => h("button", { type: "button", class: "small mono", onclick: () => insert(source, table) }, table);
    fill(list, tables.length > 0 ? tables.map(button) : h("span", { class: "muted" }, "It has no tables."));
  }, list));
  return details;
}

attempt(async () => {
  const { sources } = /** @type {{ sources: string[] }} */ (await get("/api/query/sources"));
  fill(byId("sources", HTMLElement), sources.map(tablesOf));
}, trouble);
sql.addEventListener("input", keep);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
sql.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
sql.value = recall("sql") ?? sessionStorage.getItem("sql") ?? "";
showResult("Result", empty("A query reads the sources of galley.toml, and the wrappers. It changes nothing."));
