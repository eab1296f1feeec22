// The Runs screen: the list, and the run that the address names.

import { arrows, ask, attempt, byId, count, fill, get, h, latest, post, problems, recall, remember, toast, when } from "../galley.js";
import { watchBuilds } from "./build.js";
import { showChanges } from "./changes.js";
import { showDiagnostics, showSummary } from "./overview.js";
import { showProof } from "./proof.js";
import { badges, starter, step } from "./words.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {import("./types.js").RunSummary} RunSummary */
/** @typedef {{ runs: RunSummary[], more: boolean, diagnostics: import("./types.js").Diagnostic[] }} RunList */

const [list, body, head] = ["runs", "run-body", "run-head"].map((id) => byId(id, HTMLElement));
const older = byId("older", HTMLButtonElement);
const approve = document.getElementById("approve");
/** @type {RunSummary[]} */
let runs = [];

/** @param {RunSummary} run */
function entry(run) {
  const remarks = [
    run.edition_count > 0 && count(run.edition_count, "edition"),
    run.errors > 0 && count(run.errors, "error"),
    run.warnings > 0 && count(run.warnings, "warning"),
    run.is_repeat && "no change",
    run.status === "succeeded" && !run.has_files && "pruned",
  ];
  const lines = [
    h("div", { class: "row" }, h("strong", {}, `Run ${run.id}`), badges(run), h("span", { class: "push small muted" }, when(run.started))),
    h("div", { class: "small muted" }, [starter(run), ...remarks].filter(Boolean).join(" · ")),
  ];
  return h("li", {}, step({ run: run.id }, lines, { "data-run": run.id }));
}

function markChosen() {
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.dataset.run === recall("run") ? "true" : null;
}

/** Reads the newest runs again, or else older ones. @param {number} [before] */
async function readList(before) {
  const answer = /** @type {RunList} */ (await get("/api/runs", { before, limit: before ? 30 : Math.max(30, runs.length) }));
  const known = runs;
  runs = before ? [...runs, ...answer.runs] : answer.runs;
  older.hidden = !answer.more;
  fill(byId("list-problems", HTMLElement), problems(answer.diagnostics)).hidden = answer.diagnostics.length === 0;
  if (JSON.stringify(known) === JSON.stringify(runs)) return;
  const focused = list.contains(document.activeElement) && document.activeElement?.getAttribute("data-run");
  fill(list, runs.map(entry));
  markChosen();
  if (focused) [...list.querySelectorAll("a")].find((link) => link.dataset.run === focused)?.focus();
  const statusIn = (/** @type {RunSummary[]} */ all) => all.find((run) => String(run.id) === recall("run"))?.status;
  if (known.length === 0 ? body.querySelector(".empty") : statusIn(known) === "running" && statusIn(runs) !== "running") showRun();
}

/** @param {Run} run */
function tabsOf(run) {
  const found = run.errors + run.warnings;
  return [
    { name: "summary", label: "Summary", show: showSummary },
    ...(found > 0 ? [{ name: "diagnostics", label: `Diagnostics (${found.toLocaleString("en")})`, show: showDiagnostics }] : []),
    ...(run.has_files && run.editions.some((edition) => edition.proof) ? [{ name: "proof", label: "Proof", show: showProof }] : []),
    ...(run.has_files ? [{ name: "changes", label: "Changes", show: showChanges }] : []),
  ];
}

const showRun = latest(async (signal) => {
  if (!recall("run")) remember({ run: runs[0]?.id });
  markChosen();
  if (!recall("run")) {
    head.hidden = true;
    return fill(body, h("p", { class: "empty" }, "Nothing has been built yet."));
  }
  const run = /** @type {Run} */ (await get(`/api/runs/${Number(recall("run"))}`, {}, signal).catch((error) => {
    if (!signal.aborted) [head.hidden, body.textContent] = [true, ""];
    throw error;
  }));
  const tabs = tabsOf(run);
  const tab = tabs.find(({ name }) => name === (recall("tab") ?? (run.errors > 0 ? "diagnostics" : ""))) ?? tabs[0];
  const [links, hadFocus] = [byId("run-tabs", HTMLElement), document.activeElement?.closest("#run-tabs, #run-body")];
  const kept = { run: run.id, publication: recall("publication"), edition: recall("edition") };
  head.hidden = false;
  fill(byId("run-title", HTMLElement), `Run ${run.id}`);
  fill(byId("run-badges", HTMLElement), badges(run));
  fill(links, tabs.map(({ name, label }) => step({ ...kept, tab: name }, label, { "aria-current": name === tab.name })));
  if (hadFocus) links.querySelectorAll("a")[tabs.indexOf(tab)].focus();
  if (approve) approve.hidden = !run.has_files || run.approval !== null;
  const view = h("div", { class: "run-body" });
  fill(body, view);
  return tab.show(view, run, runs);
}, byId("run-problems", HTMLElement));

approve?.addEventListener("click", async () => {
  const id = recall("run");
  if (!(await ask(`Approve run ${id}? Its files are frozen under your name, and it can go to press. This cannot be undone.`, "Approve"))) return;
  attempt(async () => {
    await post(`/api/runs/${id}/approve`, {});
    toast(`Run ${id} is approved.`);
    await readList();
    await showRun();
  }, byId("run-problems", HTMLElement));
});

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-step]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.getAttribute("href"));
  showRun();
});
addEventListener("popstate", showRun);
older.addEventListener("click", () => attempt(() => readList(runs.at(-1)?.id)));
arrows(list, "a");

attempt(async () => {
  await readList();
  await showRun();
  await watchBuilds(readList, (run) => {
    history.pushState(null, "", `/runs?run=${run}`);
    showRun();
  });
});
