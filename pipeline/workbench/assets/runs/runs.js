// The Runs screen: the list, and the run that the address names.

import { address, arrows, attempt, badge, byId, count, fill, get, h, latest, problems, recall, remember, when } from "../galley.js";
import { onChoice } from "../live/edition.js";
import { showApproval } from "./approval.js";
import { watchBuilds } from "./build.js";
import { showChanges } from "./changes.js";
import { showDiagnostics, showSummary } from "./overview.js";
import { showPress } from "./press.js";
import { showProof } from "./proof.js";
import { badges, starter, step } from "./words.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {import("./types.js").RunSummary} RunSummary */
/** @typedef {{ runs: RunSummary[], more: boolean, diagnostics: import("./types.js").Diagnostic[] }} RunList */
/** @typedef {{ name: string, label: string, show: (view: HTMLElement, run: Run, screen: import("./types.js").Screen) => unknown }} Tab */

const [list, body, head, tabLinks, notices] = ["runs", "run-body", "run-head", "run-tabs", "run-notices"].map((id) => byId(id, HTMLElement));
const older = byId("older", HTMLButtonElement);
/** @type {RunSummary[]} */
let runs = [];
/** What is on the screen. `listener` is set by a tab that follows changes by itself. @type {{ run: Run, tab: Tab, listener?: (run: Run) => unknown } | null} */
let shown = null;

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
    run.missing_prices > 0 && badge(`${count(run.missing_prices, "price")} missing`, "warn"),
  ];
  return h("li", {}, step({ run: run.id }, lines, { "data-run": run.id }));
}

function markChosen() {
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.dataset.run === recall("run") ? "true" : null;
  const chosen = list.querySelector("[aria-current]");
  if (chosen) list.scrollLeft += chosen.getBoundingClientRect().left - list.getBoundingClientRect().left;
}

/** Reads the newest runs again, or else older ones. Tells whether the list has changed. @param {number} [before] */
async function readList(before) {
  const answer = /** @type {RunList} */ (await get("/api/runs", { before, limit: before ? 30 : Math.max(30, runs.length) }));
  const known = runs;
  runs = before ? [...runs, ...answer.runs] : answer.runs;
  older.hidden = !answer.more;
  fill(byId("list-problems", HTMLElement), problems(answer.diagnostics)).hidden = answer.diagnostics.length === 0;
  if (JSON.stringify(known) === JSON.stringify(runs)) return false;
  const focused = list.contains(document.activeElement) && document.activeElement?.getAttribute("data-run");
  fill(list, runs.map(entry));
  markChosen();
  if (focused) [...list.querySelectorAll("a")].find((link) => link.dataset.run === focused)?.focus();
  return true;
}

/** Brings the screen up to date with what colleagues and builds have done. */
async function refresh() {
  const hasListChanged = await readList();
  const before = shown;
  if (!before) return hasListChanged && !recall("run") ? showRun() : undefined;
  const run = /** @type {Run} */ (await get(`/api/runs/${before.run.id}`));
  const hasChanged = JSON.stringify(run) !== JSON.stringify(before.run);
  if (shown !== before || !(hasChanged || hasListChanged)) return;
  const isSameKind = run.status === before.run.status && run.has_files === before.run.has_files;
  if (!isSameKind) return showRun();
  before.run = run;
  drawHead(run, before.tab);
  if (hasChanged) await (before.listener ? before.listener(run) : showRun());
}

/** @param {Run} run @returns {Tab[]} */
function tabsOf(run) {
  const found = run.errors + run.warnings;
  return [
    { name: "summary", label: "Summary", show: showSummary },
    found > 0 && { name: "diagnostics", label: `Diagnostics (${found.toLocaleString("en")})`, show: showDiagnostics },
    run.has_files && run.editions.some((edition) => edition.proof) && { name: "proof", label: "Proof", show: showProof },
    run.has_files && { name: "changes", label: "Changes", show: showChanges },
    run.has_files && { name: "approval", label: "Approval", show: showApproval },
    run.has_files && { name: "press", label: "Press", show: showPress },
  ].filter((tab) => tab !== false);
}

/** @param {Run} run @param {Tab} tab */
function drawHead(run, tab) {
  const focused = tabLinks.contains(document.activeElement) && document.activeElement?.getAttribute("data-tab");
  head.hidden = false;
  fill(byId("run-title", HTMLElement), `Run ${run.id}`);
  fill(byId("run-badges", HTMLElement), badges(run));
  fill(tabLinks, tabsOf(run).map(({ name, label }) => step({}, label, { "data-tab": name, "aria-current": name === tab.name })));
  const newer = runs.find((other) => other.id > run.id && other.has_files && !other.is_repeat);
  const toApproval = (/** @type {string} */ text) => step({}, text, { "data-tab": "approval", class: "warn" });
  fill(notices, run.has_files && [
    run.missing_prices > 0 && toApproval(`${count(run.missing_prices, "price")} missing`),
    run.open_comments > 0 && toApproval(count(run.open_comments, "open comment")),
    run.changes_since > 0 && h("span", {}, `${count(run.changes_since, "change")} saved since this run was built`),
    newer && step({ run: newer.id, tab: tab.name }, `Run ${newer.id} is newer`),
  ]);
  linkTabs();
  if (focused) [...tabLinks.querySelectorAll("a")].find((link) => link.dataset.tab === focused)?.focus();
}

/** A link to another tab keeps the rest of the address, so each tab is found as it was left. */
function linkTabs() {
  for (const link of [...tabLinks.querySelectorAll("a"), ...notices.querySelectorAll("a")]) {
    const { tab } = link.dataset;
    if (tab) link.href = address("/runs", { ...Object.fromEntries(new URLSearchParams(location.search)), tab });
  }
}

const showRun = latest(async (signal) => {
  shown = null;
  if (!recall("run")) remember({ run: runs[0]?.id });
  markChosen();
  const clear = (/** @type {import("../galley.js").Child} */ text) => [(head.hidden = true), fill(notices), fill(body, text)];
  if (!recall("run")) return clear(h("p", { class: "empty" }, "Nothing has been built yet."));
  const run = /** @type {Run} */ (await get(`/api/runs/${Number(recall("run"))}`, {}, signal).catch((error) => {
    if (!signal.aborted) clear(null);
    throw error;
  }));
  const tabs = tabsOf(run);
  const tab = tabs.find(({ name }) => name === (recall("tab") ?? (run.errors > 0 ? "diagnostics" : ""))) ?? tabs[0];
  const hadFocus = body.contains(document.activeElement);
  /** @type {NonNullable<typeof shown>} */
  const own = (shown = { run, tab });
  drawHead(run, tab);
  if (hadFocus) tabLinks.querySelectorAll("a")[tabs.indexOf(tab)].focus();
  const view = h("div", { class: "run-body" });
  fill(body, view);
  return tab.show(view, run, { runs, left: signal, refresh, follow: (listener) => (own.listener = listener) });
}, byId("run-problems", HTMLElement));

/** @param {string} url */
function open(url) {
  history.pushState(null, "", url);
  // The choice at the top of the page follows the new address, and completes it.
  remember({});
  showRun();
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-step]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(link.getAttribute("href") ?? "/runs");
});
addEventListener("popstate", showRun);
addEventListener("remembered", linkTabs);
onChoice(() => ["proof", "changes"].includes(shown?.tab.name ?? "") && showRun());
older.addEventListener("click", () => attempt(() => readList(runs.at(-1)?.id)));
arrows(list, "a");

attempt(async () => {
  await readList();
  await showRun();
  await watchBuilds(refresh, (run) => open(`/runs?run=${run}`));
});
