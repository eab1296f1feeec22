// What prints differently in a run than in an earlier one.

import { Refusal, address, badge, count, fill, get, h, itemLink, latest, options, problems, recall, remember, table } from "../galley.js";
import { editionSelect, step } from "./words.js";

/** @typedef {import("./types.js").Change} Change */
/** @typedef {import("./types.js").Comparison} Comparison */

const AT_A_TIME = 100;
/** Of the editions that a change prints in. */
const MOST_LINKS = 3;

/** @param {HTMLElement} view @param {import("./types.js").Run} run @param {import("./types.js").RunSummary[]} runs */
export async function showChanges(view, run, runs) {
  const earlier = runs.filter((other) => other.id < run.id && other.has_files);
  const choices = earlier.map(({ id, approval }) => [String(id), `run ${id}${approval ? " (approved)" : ""}`]);
  const named = recall("from");
  if (named && !choices.some(([id]) => id === named)) choices.push([named, `run ${named}`]);
  const from = options(h("select", { id: "from" }), [["", "the round before"], ...choices], named);
  const edition = editionSelect(run.editions, [["", "All editions"]]);
  const kind = h("select", { id: "kind", "aria-label": "Kind of change" });
  const [trouble, result, paging] = [h("div", { class: "body" }), h("div", { id: "changes", class: "changes" }), h("span", { class: "row push" })];
  let offset = 0;

  const compare = latest(async (signal) => {
    const chosen = edition.value ? run.editions[Number(edition.value)] : undefined;
    const which = { from: from.value, publication: chosen?.publication, edition: chosen?.name };
    remember(which);
    fill(result, h("p", { class: "empty" }, "Comparing…"));
    const query = { ...which, kind: kind.value, offset, limit: AT_A_TIME };
    const answer = /** @type {Comparison} */ (await get(`/api/runs/${run.id}/diff`, query, signal).catch((error) => {
      if (!signal.aborted) [result, paging].forEach((element) => fill(element));
      if (!(error instanceof Refusal && error.diagnostics[0].code === "no-earlier-round")) throw error;
      fill(result, h("p", { class: "empty" }, "There is no earlier build of this to compare with."));
    }));
    if (!answer) return;
    const kinds = Object.entries(answer.kinds);
    const total = kinds.filter(([name]) => [name, ""].includes(kind.value)).reduce((sum, [, number]) => sum + number, 0);
    options(kind, [["", "All kinds"], ...kinds.map(([name, number]) => [name, `${name} (${number.toLocaleString("en")})`])], kind.value);
    showPaging(total);
    const notes = h("div", { class: "body stack" }, overview(run.id, answer), answer.diagnostics.length > 0 && problems(answer.diagnostics));
    const rows = answer.changes.map((change) => row(run.id, change));
    fill(result, notes, total > 0 && table(["Item", "What", "Change", "Page"], rows)).scrollTop = 0;
  }, trouble);

  const [back, forth] = [-1, 1].map((direction) =>
    h("button", { type: "button", "aria-label": direction < 0 ? "Earlier changes" : "Later changes", onclick: () => {
      offset += direction * AT_A_TIME;
      compare();
    } }, direction < 0 ? "‹" : "›"));

  /** @param {number} total */
  function showPaging(total) {
    const [last, focused] = [Math.min(total, offset + AT_A_TIME), document.activeElement];
    [back.disabled, forth.disabled] = [offset === 0, last === total];
    fill(paging, total > AT_A_TIME && [h("span", { class: "muted" }, `${offset + 1}–${last} of ${total.toLocaleString("en")}`), back, forth]);
    [back, forth].find((button) => button === focused)?.focus();
  }

  for (const select of [from, edition, kind]) {
    select.addEventListener("change", () => {
      offset = 0;
      if (select !== kind) kind.value = "";
      compare();
    });
  }
  options(kind, [["", "All kinds"]]);
  fill(view, h("div", { class: "row tools" }, h("label", { class: "check" }, "Since", from), edition, kind, paging), trouble, result);
  await compare();
}

/** @param {number} run @param {Comparison} comparison */
function overview(run, { editions, kinds }) {
  const since = [...new Set(editions.map(({ from }) => from))].map((id) => `run ${id}`).join(" and ");
  const total = Object.values(kinds).reduce((sum, number) => sum + number, 0);
  const links = editions.filter(({ pages }) => pages.length > 0).map(({ publication, edition, from, pages }) =>
    h("a", { href: address(`/api/runs/${run}/diff/pages`, { publication, edition, from }), download: true }, `${edition} (${pages.length.toLocaleString("en")})`));
  return h("p", { class: "row links" },
    h("strong", {}, total > 0 ? `${count(total, "change")} since ${since}.` : `Nothing has changed since ${since}.`),
    links.length > 0 && [h("span", { class: "muted" }, "Changed pages as PDF:"), links]);
}

/** @param {number} run @param {Change} change */
function row(run, change) {
  const { publication, editions } = change;
  const colour = /** @type {Record<string, "ok" | "error">} */ ({ added: "ok", removed: "error" })[change.kind] ?? "info";
  const links = editions.slice(0, MOST_LINKS).map(({ edition, pages: [page] }) =>
    h("span", { class: "nowrap" }, page ? step({ run, tab: "proof", publication, edition, page }, `${edition} ${page}`) : edition));
  const others = editions.slice(MOST_LINKS).map(({ edition, pages }) => `${edition} ${pages[0] ?? ""}`);
  return [
    [change.item && itemLink(change.item), h("div", { class: "muted" }, change.name)],
    [badge(change.kind, colour), " ", change.field === change.kind ? "" : change.field ?? "listing", change.sku && h("div", { class: "muted" }, change.sku)],
    change.to.length > 0 ? `from ${change.from.join(", ")} to ${change.to.join(", ")}` : difference(change.old ?? "", change.new ?? ""),
    h("span", { class: "row links" }, links, others.length > 0 && h("span", { class: "muted nowrap", title: others.join(", ") }, `+${others.length}`)),
  ];
}

/** The words between those that both texts begin and end with are struck out and put in. @param {string} before @param {string} after */
function difference(before, after) {
  const [old, fresh] = [before, after].map((text) => text.split(/(?<=[ \n])|(?=[ \n])/));
  const most = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === fresh[start]) start += 1;
  while (start + end < most && old.at(-1 - end) === fresh.at(-1 - end)) end += 1;
  const [gone, come] = [old, fresh].map((words) => words.slice(start, words.length - end).join(""));
  return h("span", { class: "wording" },
    old.slice(0, start).join(""), gone && h("del", {}, gone), come && h("ins", {}, come), old.slice(old.length - end).join(""));
}
