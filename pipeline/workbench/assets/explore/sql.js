// SQL across the sources. A link may fill the statement in, but never runs it.

import { byId, count, latest, post, recall } from "../galley.js";
import { dataTable, downloads, empty, orNothing, showResult, trouble } from "./result.js";

/** @typedef {{ columns: string[], rows: (string | null)[][], more: boolean, diagnostics: import("../galley.js").Diagnostic[] }} Rows */

const [form, sql] = [byId("question", HTMLFormElement), byId("sql", HTMLTextAreaElement)];

const run = latest(async (signal) => {
  const request = { sql: sql.value };
  sessionStorage.setItem("sql", sql.value);
  const { columns, rows, more, diagnostics } = /** @type {Rows} */ (await orNothing(post("/api/query", request, signal), signal));
  const tools = downloads("/api/query/export", request, "query", ["csv", "xlsx"]);
  showResult(`${more ? "The first " : ""}${count(rows.length, "row")}`, dataTable(columns, rows), tools, diagnostics);
}, trouble);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
sql.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
sql.value = recall("sql") ?? sessionStorage.getItem("sql") ?? "";
showResult("Result", empty("A query reads the sources of galley.toml, and the wrappers. It changes nothing."));
