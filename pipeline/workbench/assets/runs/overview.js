// A run's summary, and its diagnostics.

import { address, badge, can, count, fill, h, problems, table, when } from "../galley.js";
import { buildAnyway } from "./build.js";
import { customerFiles } from "./customers.js";
import { day, duration, editionName, size, starter, step } from "./words.js";

/** @typedef {import("./types.js").Run} Run */

const WITHOUT_FILES = {
  running: "This build is still running.",
  succeeded: "Its files have been pruned. Only its record is kept.",
  failed: "This build failed, and left the last output as it was.",
  killed: "This build was stopped, and left the last output as it was.",
};

/** @param {HTMLElement} view @param {Run} run */
export function showSummary(view, run) {
  const facts = [
    ["Started", [when(run.started), ` by ${starter(run)}`]],
    ["Took", run.seconds > 0 && duration(run.seconds)],
    ["Prices valid on", day(run.date)],
    ["Approved", run.approval && [when(run.approval.at), ` by ${run.approval.by}`]],
  ].filter(([, value]) => value);
  const files = Object.keys(run.outputs).map((name) => [download(run, name, name), size(run.outputs[name].bytes)]);
  fill(view, h("div", { class: "body stack" },
    h("dl", { class: "facts" }, facts.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])),
    !run.has_files && h("p", { class: "notice" }, WITHOUT_FILES[run.status]),
    run.editions.length > 0 && h("div", { class: "run-editions" }, editions(run)),
    customerFiles(run),
    run.has_files && h("details", {}, h("summary", {}, `All ${count(files.length, "file")}`), table(["File", "Size"], files))));
}

/** @param {Run} run */
function editions(run) {
  const rows = run.editions.map((edition) => {
    const [name, where] = [editionName(edition, run.editions), { run: run.id, publication: edition.publication, edition: edition.name }];
    const files = [[edition.proof, "PDF"], [edition.catalog, "Catalog"], [edition.prices, "Prices"]];
    return [
      run.has_files && edition.proof ? step({ ...where, tab: "proof", editions: "one" }, name) : name,
      edition.base,
      edition.language,
      edition.currency,
      edition.pages?.toLocaleString("en"),
      edition.round === run.id ? badge("new", "info") : h("span", { class: "muted" }, `as in run ${edition.round}`),
      run.has_files && h("span", { class: "row links" }, files.map(([file, label]) => file && download(run, file, label))),
    ];
  });
  return table(["Edition", "Base", "Language", "Currency", "Pages", "Files", "Download"], rows);
}

/** @param {Run} run @param {string} name @param {string | null} label */
function download(run, name, label) {
  return h("a", { href: address(`/api/runs/${run.id}/file`, { name }), download: true }, label);
}

/** @param {HTMLElement} view @param {Run} run */
export function showDiagnostics(view, run) {
  const kinds = [...new Set(run.diagnostics.map(({ code }) => code))];
  const groups = kinds.map((code, position) => {
    const alike = run.diagnostics.filter((diagnostic) => diagnostic.code === code);
    const title = h("summary", {}, h("code", {}, code), " ", badge(count(alike.length, alike[0].severity), alike[0].severity === "error" ? "error" : "warn"));
    return h("details", { class: "kind", open: alike.length <= 5 || position === kinds.length - 1 }, title, problems(alike));
  });
  const isCut = run.diagnostics.length < run.errors + run.warnings;
  const anyway = can("editor") && kinds.includes("prices-lost") && h("div", { class: "notice warn row" },
    h("span", { class: "grow" }, "If these prices are meant to go, their SKUs can print “on request”."),
    h("button", { id: "build-anyway", type: "button", onclick: buildAnyway }, "Build anyway…"));
  fill(view, h("div", { class: "body stack" }, anyway, isCut && h("p", { class: "notice" }, "A run keeps the first 100 of each kind."), groups));
}
