// What prints differently in a run than in an earlier one.

import { Refusal, address, badge, count, fill, get, h, itemLink, latest, options, problems, recall, remember, table } from "../galley.js";
import { choice } from "../live/edition.js";
import { chosenEdition, difference, stepWithin } from "./words.js";

/** @typedef {import("./types.js").Change} Change */
/** @typedef {import("./types.js").Comparison} Comparison */

const AT_A_TIME = 100;
/** Of the editions that a change prints in, and of its pages in each. */
const MOST_EDITIONS = 3;
const MOST_PAGES = 6;

/** How far each list of changes was scrolled, by its request. @type {Map<string, number>} */
const scrolled = new Map();

/** @param {HTMLElement} view @param {import("./types.js").Run} run @param {import("./types.js").Screen} screen */
export async function showChanges(view, run, { runs, follow }) {
  const earlier = runs.filter((other) => other.id < run.id && other.has_files);
  const choices = earlier.map(({ id, approval }) => [String(id), `run ${id}${approval ? " (approved)" : ""}`]);
  const named = recall("from");
  if (named && !choices.some(([id]) => id === named)) choices.push([named, `run ${named}`]);
  const from = options(h("select", { id: "from" }), [["", "the round before"], ...choices], named);
  const scope = options(h("select", { id: "editions", "aria-label": "Editions" }), [["all", "All editions"], ["one", `Only ${choice().edition}`]], recall("editions"));
  const kind = h("select", { id: "kind", "aria-label": "Kind of change" });
  const [trouble, result, paging] = [h("div", { class: "body" }), h("div", { id: "changes", class: "changes" }), h("span", { class: "row push" })];
  let offset = Math.max(0, Math.floor(Number(recall("offset")) || 0));
  let request = "";

  const compare = latest(async (signal) => {
    remember({ from: from.value, editions: scope.value, kind: kind.value, offset: offset || null });
    const say = (/** @type {string} */ text) => fill(result, h("p", { class: "empty" }, text));
    request = "";
    fill(paging);
    if (scope.value === "one" && !chosenEdition(run.editions)) return say(`Run ${run.id} did not build ${choice().edition}.`);
    say("Comparing…");
    const query = { ...(scope.value === "one" && choice()), from: from.value, kind: kind.value, offset, limit: AT_A_TIME };
    const answer = /** @type {Comparison} */ (await get(`/api/runs/${run.id}/diff`, query, signal).catch((error) => {
      if (!signal.aborted) fill(result);
      if (!(error instanceof Refusal && error.diagnostics[0].code === "no-earlier-round")) throw error;
      say("There is no earlier build of this to compare with.");
    }));
    if (!answer) return;
    const kinds = Object.entries({ ...(kind.value && { [kind.value]: 0 }), ...answer.kinds });
    const total = kinds.filter(([name]) => [name, ""].includes(kind.value)).reduce((sum, [, number]) => sum + number, 0);
    options(kind, [["", "All kinds"], ...kinds.map(([name, number]) => [name, `${name} (${number.toLocaleString("en")})`])], kind.value);
    showPaging(total);
    const notes = h("div", { class: "body stack" }, overview(run.id, answer), answer.diagnostics.length > 0 && problems(answer.diagnostics));
    request = address(String(run.id), query);
    fill(result, notes, total > 0 && table(["Item", "What", "Change", "Page"], answer.changes.map(row))).scrollTop = scrolled.get(request) ?? 0;
  }, trouble);

  const [back, forth] = [-1, 1].map((direction) =>
    h("button", { type: "button", "aria-label": direction < 0 ? "Earlier changes" : "Later changes", onclick: async () => {
      offset = Math.max(0, offset + direction * AT_A_TIME);
      await compare();
      (direction < 0 ? back : forth).focus();
    } }, direction < 0 ? "‹" : "›"));

  /** @param {number} total */
  function showPaging(total) {
    const last = Math.min(total, offset + AT_A_TIME);
    [back.disabled, forth.disabled] = [offset === 0, last === total];
    fill(paging, (total > AT_A_TIME || offset > 0) && [h("span", { class: "muted" }, `${offset + 1}–${last} of ${total.toLocaleString("en")}`), back, forth]);
  }

  for (const select of [from, scope, kind]) {
    select.addEventListener("change", () => {
      offset = 0;
      compare();
    });
  }
  result.addEventListener("scroll", () => request && scrolled.set(request, result.scrollTop));
  // A comparison reads only the runs' own files, which do not change.
  follow(() => {});
  options(kind, [["", "All kinds"], recall("kind") ?? []].filter((it) => it.length > 0), recall("kind"));
  fill(view, h("div", { class: "row tools" }, h("label", { class: "check" }, "Since", from), scope, kind, paging), trouble, result);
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

/** @param {Change} change */
function row(change) {
  const colour = /** @type {Record<string, "ok" | "error">} */ ({ added: "ok", removed: "error" })[change.kind] ?? "info";
  const lines = change.editions.map(({ edition, pages }) => {
    const link = (/** @type {string} */ page) =>
      stepWithin({ tab: "proof", publication: change.publication, base: null, edition, page, find: change.sku ?? change.item, comment: null }, page, { "aria-label": `${edition} page ${page}` });
    const links = pages.slice(0, MOST_PAGES).map((page, at) => [at > 0 && ", ", link(page)]);
    return h("div", {}, `${edition} `, links, pages.length > MOST_PAGES && ` … ${pages.at(-1)}`);
  });
  const others = lines.splice(MOST_EDITIONS);
  return [
    [change.item && itemLink(change.item), h("div", { class: "muted" }, change.name)],
    [badge(change.kind, colour), " ", change.field === change.kind ? "" : change.field ?? "listing", change.sku && h("div", { class: "muted" }, change.sku)],
    change.to.length > 0 ? `from ${change.from.join(", ")} to ${change.to.join(", ")}` : difference(change.old ?? "", change.new ?? ""),
    [lines, others.length > 0 && h("details", {}, h("summary", { class: "muted" }, `${others.length} more`), others)],
  ];
}
