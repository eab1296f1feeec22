// The wrapper tool. All that a page holds is shown as text: its links are not live, and its images are not loaded.

import { Refusal, address, ask, attempt, byId, count, fill, get, h, post, problems, recall, remember, toast } from "../galley.js";
import { asking, dataTable, empty, showResult, trouble } from "./result.js";

/** @typedef {{ records: number, selector: string, fields: string[], rows: (string | null)[][] }} Candidate */
/** @typedef {{ page: string, candidates: Candidate[] }} Study */
/** @typedef {{ file: string, table: string, records: number, query: string, diagnostics: import("../galley.js").Diagnostic[] }} Saved */
/** @typedef {{ wrappers: { name: string, url: string | null }[], diagnostics: import("../galley.js").Diagnostic[] }} WrapperList */

const [url, file] = ["url", "file"].map((id) => byId(id, HTMLInputElement));
const [outputs, inputs] = ["outputs", "inputs"].map((id) => byId(id, HTMLElement));
const choice = byId("choice", HTMLFormElement);
/** @type {Study} */
let study = { page: "", candidates: [] };
let position = 0;

/** A line on which something is ticked and named. @param {string} of @param {string} name @param {string} example @param {boolean} checked */
function naming(of, name, example, checked) {
  return h("div", { class: "naming", "data-of": of },
    h("input", { type: "checkbox", checked, "aria-label": `Use ${of}` }),
    h("input", { value: name, required: true, autocomplete: "off", "aria-label": `The name for ${of}` }),
    h("span", { class: "muted", title: example }, example));
}

/** @param {HTMLElement} list */
function ticked(list) {
  return [...list.querySelectorAll("div")].flatMap((line) => {
    const [tick, name] = line.querySelectorAll("input");
    name.disabled = !tick.checked;
    return tick.checked ? [{ of: line.dataset.of ?? "", name: name.value.trim() }] : [];
  });
}

function showInputs() {
  const parameters = [...new Map(URL.parse(url.value)?.searchParams)];
  const lines = parameters.map(([name, value]) => naming(name, name.toLowerCase().replace(/\W+/g, "_"), `${name}=${value}`, false));
  const none = url.value ? "The address has no parameters." : "Give the page's address above.";
  fill(inputs, lines.length > 0 ? lines : h("p", { class: "muted" }, none));
  ticked(inputs);
}

function showRecords() {
  const { candidates } = study;
  const { records, selector, fields, rows } = candidates[position];
  const kept = ticked(outputs);
  const table = dataTable(kept.map(({ name }) => name), rows.map((row) => kept.map(({ of }) => row[fields.indexOf(of)])));
  /** @param {string} id @param {number} to @param {string} label */
  const button = (id, to, label) =>
    h("button", { id, type: "button", "aria-disabled": !(to in candidates), onclick: () => to in candidates && showCandidate(to) }, label);
  const tools = [h("code", { class: "muted selector", title: selector }, selector), button("previous", position - 1, "‹ Previous"), button("next", position + 1, "Next ›")];
  showResult(`Candidate ${position + 1} of ${candidates.length}: ${count(records, "record")}`, table, tools);
}

/** @param {number} chosen */
function showCandidate(chosen) {
  position = chosen;
  const { fields, rows } = study.candidates[position];
  fill(outputs, fields.map((name, at) => naming(name, name, rows.map((row) => row[at]).find(Boolean) ?? "", true)));
  showRecords();
}

/** @type {File | undefined} */
let upload;
const examine = asking(async (signal) => {
  choice.hidden = true;
  if (upload && upload.size > Number(file.dataset.most)) {
    throw Refusal.saying(0, "the file is larger than a page may be", "save the page as HTML only");
  }
  const request = upload ? post("/api/wrappers/upload", upload, signal) : post("/api/wrappers/fetch", { url: url.value }, signal);
  study = /** @type {Study} */ (await request);
  choice.hidden = false;
  showInputs();
  showCandidate(0);
});

async function save() {
  const [name, replace] = [byId("name", HTMLInputElement).value.trim(), byId("replace", HTMLInputElement).checked];
  const request = { page: study.page, candidate: position, name, url: url.value, outputs: ticked(outputs), inputs: ticked(inputs), replace };
  if (request.outputs.length === 0) throw Refusal.saying(0, "no output is ticked", "tick at least one");
  const saved = /** @type {Saved} */ (await post("/api/wrappers", request));
  const link = h("a", { href: address("/explore/sql", { sql: saved.query }) }, "Try it");
  const notice = h("p", { id: "saved", class: "notice ok", role: "status" },
    "Saved as ", h("code", {}, saved.file), `, which reads ${count(saved.records, "record")} here. Queries call it `, h("code", {}, saved.table), ". ", link);
  fill(trouble, notice, saved.diagnostics.length > 0 && problems(saved.diagnostics));
  await showSaved();
}

async function showSaved() {
  const { wrappers, diagnostics } = /** @type {WrapperList} */ (await get("/api/wrappers"));
  const line = (/** @type {WrapperList["wrappers"][0]} */ { name, url }) => h("div", { class: "wrapper" },
    h("a", { href: address("/explore/sql", { sql: `SELECT * FROM "${name}".records` }) }, name),
    h("span", { class: "muted", title: url }, url),
    h("button", { type: "button", class: "small danger", "aria-label": `Remove the wrapper ${name}`, onclick: () => remove(name) }, "Remove…"));
  fill(byId("wrappers", HTMLElement), wrappers.length > 0 ? wrappers.map(line) : h("p", { class: "muted" }, "There are none yet."), diagnostics.length > 0 && problems(diagnostics));
}

/** @param {string} name */
async function remove(name) {
  if (!(await ask(`Remove the wrapper ${name}? Feeds, reports and queries that read it will fail. This cannot be undone.`, "Remove"))) return;
  await attempt(async () => {
    await post("/api/wrappers/remove", { name }).finally(showSaved);
    document.getElementById("saved")?.remove();
    toast(`Removed the wrapper ${name}`);
  });
}

byId("question", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  [upload, file.value] = [undefined, ""];
  examine();
});
file.addEventListener("change", () => {
  upload = file.files?.[0];
  if (upload) examine();
});
url.value = recall("url") ?? "";
url.addEventListener("input", () => {
  remember({ url: url.value });
  showInputs();
});
outputs.addEventListener("input", showRecords);
inputs.addEventListener("input", () => ticked(inputs));
choice.addEventListener("submit", (event) => {
  event.preventDefault();
  if (url.reportValidity()) attempt(save, trouble);
});
showResult("Result", empty("Give a page that lists records, such as a supplier's search results. Galley proposes ways to read it as a table."));
attempt(showSaved);
