// Reports: a form for the parameters, and the result either nested or as linked panes. The address has the report
// and its parameters. A link fills the form in, but only a report that this tab has run is run again by itself.

import { arrows, attempt, byId, count, fill, get, h, options, post, problems, recall, Refusal, remember } from "../galley.js";
import { asking, dataTable, downloads, empty, showResult, stop, trouble } from "./result.js";

/** @typedef {import("../galley.js").Diagnostic} Diagnostic */
/** @typedef {{ name: string, title: string, parameters: { name: string, default: string | null }[] }} Info */
/** @typedef {{ name: string, columns: string[], dependents: Query[] }} Query */
/** @typedef {{ total: number, rows: { cells: (string | null)[], links: (string | null)[], dependents: Rows[] }[] }} Rows */
/** @typedef {{ title: string, query: Query, main: Rows, diagnostics: Diagnostic[] }} Report */

const LAST_RUN = "galley.report";
const [form, chosen] = [byId("question", HTMLFormElement), byId("report", HTMLSelectElement)];

/** @param {Query} query @param {Rows} rows */
function tableOf(query, { rows }) {
  /** @param {string | null} text @param {string | null} link */
  const cell = (text, link) => (link && /^(https?|mailto):/i.test(link) ? h("a", { href: link, target: "_blank", rel: "noreferrer" }, text) : text);
  return dataTable(query.columns, rows.map(({ cells, links }) => cells.map((text, position) => cell(text, links[position]))));
}

/** @param {Query} query @param {Rows} rows */
function caption({ name }, { total, rows }) {
  return [name, " ", h("span", { class: "muted" }, total > rows.length ? `the first ${rows.length.toLocaleString("en")} of ${count(total, "row")}` : count(total, "row"))];
}

/** Each row's dependents beneath it. @param {Query} query @param {Rows} rows @returns {HTMLElement} */
function nested(query, rows) {
  const element = tableOf(query, rows);
  [...element.tBodies[0].rows].forEach((line, position) => {
    const below = rows.rows[position].dependents.map((its, at) =>
      its.total > 0 && [h("h3", {}, caption(query.dependents[at], its)), nested(query.dependents[at], its)]);
    if (below.some(Boolean)) line.after(h("tr", { class: "below" }, h("td", { colspan: query.columns.length }, below)));
  });
  return element;
}

/** A pane of rows, and after it the panes of the chosen row's dependents. @param {Query} query @param {Rows} rows @returns {HTMLElement[]} */
function panes(query, rows) {
  const [element, details] = [tableOf(query, rows), h("div", { class: "details" })];
  const lines = [...element.tBodies[0].rows];
  /** @param {number} position */
  function choose(position) {
    lines.forEach((line, at) => Object.assign(line, { ariaSelected: String(at === position), tabIndex: at === position ? 0 : -1 }));
    fill(details, query.dependents.map((dependent, at) => panes(dependent, rows.rows[position]?.dependents[at] ?? { total: 0, rows: [] })));
  }
  if (query.dependents.length > 0) {
    Object.assign(element, { role: "grid", ariaLabel: query.name });
    lines.forEach((line, position) => line.addEventListener("focusin", () => line.ariaSelected === "true" || choose(position)));
    arrows(element, "tbody tr");
    choose(0);
  }
  return [h("section", { "data-query": query.name }, h("h3", {}, caption(query, rows)), h("div", { class: "result" }, element)), details];
}

/** @param {Report} report @param {{ name: string }} request */
function show(report, request) {
  const isNested = recall("view") === "nested" || report.query.dependents.length === 0;
  /** @param {string} view @param {string} label */
  const tab = (view, label) =>
    h("button", { id: view, type: "button", "aria-current": isNested === (view === "nested"), onclick: () => {
      remember({ view });
      show(report, request);
    } }, label);
  const views = report.query.dependents.length > 0 && h("span", { class: "tabs" }, tab("panes", "Master and detail"), tab("nested", "Nested"));
  const { total, rows } = report.main;
  const title = `${report.title}: ${total > rows.length ? `the first ${rows.length.toLocaleString("en")} of ` : ""}${count(total, "row")}`;
  const content = isNested ? nested(report.query, report.main) : h("div", { class: "linked" }, panes(report.query, report.main));
  showResult(title, content, [views, downloads("/api/reports/export", request, request.name, ["html", "json", "xml"])], report.diagnostics);
}

const inputs = () => [...form.querySelectorAll("input")];
const inAddress = (/** @type {string} */ parameter) => `with.${parameter}`;

function currentRequest() {
  return { name: chosen.value, parameters: Object.fromEntries(inputs().filter(({ value }) => value).map(({ name, value }) => [name, value])) };
}

const run = asking(async (signal) => {
  const request = currentRequest();
  sessionStorage.removeItem(LAST_RUN);
  show(/** @type {Report} */ (await post("/api/reports/run", request, signal)), request);
  sessionStorage.setItem(LAST_RUN, JSON.stringify(request));
});

/** @param {Info} report */
function showForm({ name, parameters }) {
  remember({ report: name });
  fill(byId("parameters", HTMLElement), parameters.map(({ name, default: usual }) =>
    h("label", { class: "field" }, h("span", {}, name),
      h("input", { name, value: recall(inAddress(name)) ?? usual, placeholder: usual, required: usual === null }))));
  showResult("Result", empty(parameters.length > 0 ? "Fill in the form, and run the report." : "Run the report."));
}

attempt(async () => {
  const { reports, diagnostics } = /** @type {{ reports: Info[], diagnostics: Diagnostic[] }} */ (await get("/api/reports"));
  fill(byId("unreadable", HTMLElement), diagnostics.length > 0 && problems(diagnostics));
  if (reports.length === 0) return showResult("Result", empty(["The project has no reports. Each is a file ", h("code", {}, "reports/NAME.toml"), "."]));
  options(chosen, reports.map(({ name, title }) => [name, title])).value = recall("report") ?? reports[0].name;
  chosen.addEventListener("change", () => {
    stop();
    remember(Object.fromEntries(inputs().map(({ name }) => [inAddress(name), null])));
    showForm(reports[chosen.selectedIndex]);
  });
  form.addEventListener("input", ({ target }) => target instanceof HTMLInputElement && remember({ [inAddress(target.name)]: target.value }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run();
  });
  form.hidden = false;
  if (!chosen.value) throw Refusal.saying(404, `there is no report \`${recall("report")}\``, "choose one from the list");
  showForm(reports[chosen.selectedIndex]);
  if (sessionStorage.getItem(LAST_RUN) === JSON.stringify(currentRequest())) await run();
}, trouble);
