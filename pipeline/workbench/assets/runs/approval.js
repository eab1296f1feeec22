// What speaks against a run, and beneath that its approval.

import { Refusal, address, ask, attempt, badge, can, count, fill, get, h, itemLink, latest, post, problems, toast, when } from "../galley.js";
import { placeName, step, stepWithin } from "./words.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {{ publication?: string, base?: string, language?: string, edition?: string, count: number, first: string[], of?: number }} Finding */
/**
 * @typedef {{ obstacles: import("./types.js").Diagnostic[], preflight: Record<string, Finding[] | null>,
 *   comments: import("./types.js").Comment[], changes_since: number, is_clear: boolean, version: string }} Review
 */

/** The title of each check, and why it may not have run. @type {Record<string, string[]>} */
const CHECKS = {
  missing_prices: ["Missing prices"],
  missing_translations: ["Missing translations", "this run did not record them"],
  dangling_references: ["References that lead nowhere"],
  missing_images: ["Missing pictures"],
  low_resolution_images: ["Pictures with too few pixels", "the build made no pages"],
  missing_glyphs: ["Characters that no font has", "the build made no pages"],
  idle_suppressions: ["Suppressions that match nothing"],
  moved_prices: ["Prices that moved far", "no earlier run was approved"],
};
/** A finding with up to this many cases shows them at once. */
const FEW = 5;

/** @param {HTMLElement} view @param {Run} first @param {import("./types.js").Screen} screen */
export async function showApproval(view, first, screen) {
  const [content, trouble] = [h("div", { class: "stack" }), h("div", { id: "approval-problems" })];
  let [run, drawn] = [first, ""];

  const draw = latest(async (signal) => {
    const review = /** @type {Review} */ (await get(`/api/runs/${run.id}/review`, {}, signal));
    const state = JSON.stringify([review, run.approval, run.withdrawals]);
    if (state === drawn) return;
    drawn = state;
    fill(content,
      standing(run, review, withdraw),
      review.obstacles.length > 0 && section("obstacles", "What the press will refuse", problems(review.obstacles)),
      section("preflight", "Preflight", preflight(run, review)),
      section("open-comments", "Open comments", comments(run, review)),
      !run.approval && decision(review));
  });

  /** @param {Review} review */
  function decision(review) {
    if (!can("editor")) return h("p", { class: "muted" }, "An editor can approve this run.");
    const button = h("button", { id: "approve", type: "button", class: "primary", disabled: !review.is_clear }, `Approve run ${run.id}…`);
    const seen = h("input", { id: "seen", type: "checkbox" });
    button.addEventListener("click", () => approve(review, button));
    seen.addEventListener("change", () => (button.disabled = !seen.checked));
    return h("div", { class: "card row decision" },
      review.is_clear ? h("span", { class: "grow" }, "Approval freezes the run under your name.") : h("label", { class: "check grow" }, seen, "I have read the above, and approve all the same"),
      button);
  }

  /** @param {Review} review @param {HTMLButtonElement} button */
  async function approve(review, button) {
    const outcome = review.obstacles.length > 0 ? "The press will refuse it as it is." : "It can then go to press.";
    if (!(await ask(`Approve run ${run.id} under your name? ${outcome} Only an admin can withdraw an approval.`, "Approve"))) return;
    const label = button.textContent;
    fill(button, "Freezing its pages…").disabled = true;
    await act("approve", { seen: review.version }, `Run ${run.id} is approved.`);
    fill(button, label).disabled = false;
  }

  async function withdraw() {
    const question = `Withdraw the approval of run ${run.id}? Its printer's files are no longer offered. If the printer has them already, tell the printer. `
      + "The run can be approved again only while its styles, fonts and pictures are unchanged.";
    if (await ask(question, "Withdraw")) await act("withdraw", {}, `The approval of run ${run.id} is withdrawn.`);
  }

  /** @param {string} verb @param {object} body @param {string} done */
  function act(verb, body, done) {
    return attempt(async () => {
      await post(`/api/runs/${run.id}/${verb}`, body).catch(async (error) => {
        if (error instanceof Refusal && error.status === 409) await draw();
        throw error;
      });
      toast(done);
      await screen.refresh();
    }, trouble);
  }

  screen.follow((changed) => {
    run = changed;
    return draw();
  });
  fill(view, h("div", { class: "body stack review" }, fill(content, h("p", { class: "empty" }, "Checking the run…")), trouble));
  await draw();
}

/** @param {string} id @param {string} title @param {import("../galley.js").Child} content */
function section(id, title, content) {
  return h("section", { id, class: "stack part" }, h("h3", {}, title), content);
}

/** Says in a sentence how the run stands, and who has approved it or taken that back. @param {Run} run @param {Review} review @param {() => unknown} withdraw */
function standing(run, review, withdraw) {
  const total = (/** @type {Finding[] | null} */ findings) => (findings ?? []).reduce((sum, it) => sum + it.count, 0);
  const prices = total(review.preflight.missing_prices);
  const others = Object.values(review.preflight).reduce((sum, it) => sum + total(it), 0) - prices;
  const against = [
    prices > 0 && count(prices, "missing price"),
    others > 0 && count(others, prices > 0 ? "other finding" : "finding"),
    review.comments.length > 0 && count(review.comments.length, "open comment"),
  ].filter((it) => it !== false);
  const has = against.length > 0 && `It has ${new Intl.ListFormat("en-GB").format(against)}.`;
  const refused = review.obstacles.length > 0 && h("strong", {}, "The press will refuse this run. ");
  const tone = refused ? "error" : has && !run.approval ? "warn" : "ok";
  const opening = run.approval
    ? [h("strong", {}, `Approved by ${run.approval.by}, `, when(run.approval.at), ". "), refused]
    : refused || h("strong", {}, has ? "Read this before you approve. " : "Nothing speaks against this run.");
  return [
    h("div", { id: "standing", class: `notice row ${tone}` },
      h("p", { class: "grow" }, opening, has),
      run.approval && !refused && stepWithin({ tab: "press" }, "To the press", { class: "button primary" }),
      run.approval && can("admin") && h("button", { id: "withdraw", type: "button", class: "danger", onclick: withdraw }, "Withdraw…")),
    review.changes_since > 0 && h("p", { class: "notice" },
      h("a", { href: "/changes" }, count(review.changes_since, "change")), ` ${review.changes_since > 1 ? "were" : "was"} saved after this run was built. Only a new build has what they changed.`),
    run.withdrawals.map(({ by, at, approval }) =>
      h("p", { class: "muted withdrawal" }, `Approved by ${approval.by}, `, when(approval.at), `. Withdrawn by ${by}, `, when(at), ".")),
  ];
}

/** @param {Run} run @param {Review} review */
function preflight(run, review) {
  const namesPublication = run.editions.some((it) => it.publication !== run.editions[0].publication);
  /** @param {string} check @param {Finding} finding */
  const details = (check, { publication, base, language, edition, count: cases, first, of }) => {
    const scope = [namesPublication && publication, base, language, edition].filter(Boolean).join(" / ");
    const amount = of ? `${cases.toLocaleString("en")} of ${count(of, "SKU")} (${share(cases, of)}) ${cases > 1 ? "print" : "prints"} “on request”` : count(cases, "case");
    const isPrice = check === "missing_prices";
    const one = (/** @type {string} */ text) => h("li", {}, isPrice ? h("a", { href: address("/content", { text }) }, text) : linked(text));
    return h("details", { open: cases <= FEW },
      h("summary", {}, scope && h("strong", {}, `${scope}: `), amount),
      h("ul", { class: isPrice ? "cases skus" : "cases" }, first.map(one), cases > first.length && h("li", { class: "muted" }, `and ${(cases - first.length).toLocaleString("en")} more`)));
  };
  const rows = Object.entries(review.preflight).map(([check, findings]) => {
    const [title, whyNot] = CHECKS[check] ?? [check.replaceAll("_", " ")];
    const found = findings === null ? h("span", { class: "muted" }, "not checked", whyNot && `, since ${whyNot}`)
      : findings.length === 0 ? badge("none", "ok") : findings.map((finding) => details(check, finding));
    return h("tr", { "data-check": check, class: findings?.length ? "has-findings" : null }, h("th", { scope: "row" }, title), h("td", {}, found));
  });
  return h("table", { class: "preflight" }, h("tbody", {}, rows));
}

/** @param {number} part @param {number} whole */
function share(part, whole) {
  return 100 * part < whole ? "under 1 %" : `${Math.floor((100 * part) / whole)} %`;
}

/** A text to translate is named as `item:ID/TYPE#1`, and gets a link to its item. @param {string} text */
function linked(text) {
  const [, id, fact] = /^item:(.+)\/([^/]+)#\d+[^/]*$/.exec(text) ?? [];
  return id ? [itemLink(id), ` ${fact}`] : text.replaceAll("`", "");
}

/** @param {Run} run @param {Review} review */
function comments(run, review) {
  if (review.comments.length === 0) return h("p", {}, badge("none", "ok"));
  return h("ul", { class: "open-comments" }, review.comments.map(({ number, by, text, on }) => {
    const proofs = run.editions.filter((it) => it.proof && it.publication === on.publication);
    const [edition, name] = [proofs.find((it) => it.name === on.edition) ?? proofs.at(0), placeName(on.place, on.page)];
    const link = edition ? step({ run: run.id, tab: "proof", publication: on.publication, edition: edition.name, comment: number }, name) : name;
    return h("li", {}, h("span", { class: "pin" }, number),
      h("div", { class: "grow" }, h("strong", {}, link), h("span", { class: "small muted" }, ` ${by}, on ${on.edition} in run ${on.run}`), h("p", {}, text)));
  }));
}
