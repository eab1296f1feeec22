// The comments beside a proof: writing one, and reading, answering and resolving those that there are.

import { address, attempt, badge, can, count, fill, get, h, latest, options, post, recall, remember, toast, when } from "../galley.js";
import { choice } from "../live/edition.js";
import { difference, placeName } from "./words.js";

/** @typedef {import("./types.js").ProofComment} ProofComment */
/** @typedef {import("./types.js").Located} Located */
/**
 * @typedef {object} Proof
 * @property {string[]} pages the printed numbers
 * @property {(page: string) => Promise<void>} goTo
 * @property {() => string[]} openPages
 * @property {() => void} redraw draws the marks on the pages again
 */

const MOST_CHARACTERS = 4000;

/** What has been typed and not sent, which outlasts a visit to another tab. Replies are kept by their comment. @type {Map<number, string>} */
const replies = new Map();
/** @type {{ proof: string, page: string, places: Located[], chosen: number, text: string } | null} */
let draft = null;

addEventListener("beforeunload", (event) => [draft?.text, ...replies.values()].some((text) => text?.trim()) && event.preventDefault());

/** @param {import("./types.js").Run} run @param {import("./types.js").Screen} screen @param {Proof} proof */
export function commentPane(run, screen, proof) {
  const [which, path] = [choice(), `/api/runs/${run.id}/comments`];
  const own = JSON.stringify([run.id, which]);
  const filter = h("select", { id: "comment-filter", "aria-label": "Which comments" });
  const [composer, trouble, list] = [h("div", { id: "composer" }), h("div"), h("ol", { id: "comments", class: "comments" })];
  const onPage = h("button", { id: "comment-on-page", type: "button", class: "small push", onclick: () => begin(proof.openPages()[0] ?? proof.pages[0], []) }, "Comment on the page");
  const element = h("aside", { class: "comment-pane", "aria-label": "Comments" }, h("div", { class: "row tools" }, filter, onPage), composer, trouble, list);
  /** @type {ProofComment[]} */
  let all = [];
  /** Where the focus was before a comment was begun. @type {Element | null} */
  let origin = null;

  const isChosen = (/** @type {ProofComment} */ comment) => String(comment.number) === recall("comment");
  /** A comment on a page as a whole stays with that page's number. @param {ProofComment} comment */
  const pagesOf = ({ here, on }) => (here ? [...new Set(here.areas.map((area) => area.page))] : proof.pages.filter((page) => page === on.page));

  /** Those that the filter lets through, and the chosen one, in the order of the pages. */
  function listed() {
    const show = recall("comments") ?? "open";
    const rank = (/** @type {ProofComment} */ it) => (pagesOf(it).length > 0 ? proof.pages.indexOf(pagesOf(it)[0]) : proof.pages.length);
    const shown = all.filter((it) => isChosen(it) || show === "all" || it.is_open === (show === "open"));
    return shown.map((comment) => ({ comment, rank: rank(comment) })).sort((a, b) => a.rank - b.rank).map(({ comment }) => comment);
  }

  const read = latest(async (signal) => {
    ({ comments: all } = /** @type {{ comments: ProofComment[] }} */ (await get(path, which, signal)));
    draw();
  }, trouble);

  function draw() {
    const open = all.filter((it) => it.is_open).length;
    options(filter, [["open", `Open (${open})`], ["resolved", `Resolved (${all.length - open})`], ["all", `All comments (${all.length})`]], recall("comments"));
    const focused = document.activeElement;
    const [key, caret] = [list.contains(focused) && focused?.getAttribute("data-key"), focused instanceof HTMLTextAreaElement && focused.selectionStart];
    const hint = "Click a line or a picture to comment on it. Or go to the page with Tab, move with Up and Down, and press Enter.";
    fill(list, listed().map(card), listed().length === 0 && h("li", { class: "empty" }, all.length > 0 && "There are none of these. ", hint));
    const again = [...list.querySelectorAll("[data-key]")].find((it) => it.getAttribute("data-key") === key);
    if (again instanceof HTMLElement) again.focus({ preventScroll: true });
    if (again instanceof HTMLTextAreaElement && caret !== false) again.setSelectionRange(caret, caret);
    markNear();
    proof.redraw();
  }

  function markNear() {
    const near = listed().filter((it) => pagesOf(it).some((page) => proof.openPages().includes(page)));
    for (const item of list.querySelectorAll("li")) item.classList.toggle("near", near.some((it) => item.id === `comment-${it.number}`));
  }

  /** @param {ProofComment} comment @param {string} [page] where to turn to */
  async function choose(comment, page) {
    remember({ comment: comment.number });
    draw();
    if (page) await proof.goTo(page);
    else list.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {ProofComment} comment @param {string} verb @param {object} [body] */
  function respond({ number }, verb, body = {}) {
    return attempt(async () => {
      await post(`/api/comments/${number}/${verb}`, body);
      if (verb === "replies") replies.delete(number);
      // It stays in the list until another is chosen, so that a slip can be taken back.
      if (!screen.left.aborted) remember({ comment: number });
      await Promise.all([read(), screen.refresh()]);
    }, trouble);
  }

  /** @param {ProofComment} comment */
  function card(comment) {
    const { number, on, is_open: isOpen } = comment;
    const button = (/** @type {string} */ key, /** @type {string} */ text, /** @type {() => unknown} */ onclick, more = {}) =>
      h("button", { type: "button", class: "small", "data-key": `${key} ${number}`, onclick, ...more }, text);
    const pages = pagesOf(comment).map((page) => button(`page ${page}`, `p. ${page}`, () => choose(comment, page), { class: "small quiet page-link" }));
    const beginReply = () => {
      replies.set(number, "");
      draw();
      list.querySelector(`#comment-${number}`)?.querySelector("textarea")?.focus();
    };
    const editor = on.place?.item && address("/content/item", { id: on.place.item, field: on.place.field, sku: on.place.sku });
    return h("li", { id: `comment-${number}`, class: `comment${isOpen ? "" : " resolved"}${isChosen(comment) ? " chosen" : ""}` },
      h("div", { class: "comment-head" }, h("span", { class: `pin${isOpen ? "" : " resolved"}` }, number), h("strong", { class: "grow" }, placeName(on.place, on.page)), h("span", {}, pages)),
      whatPrints(comment, run.id, which.edition),
      remark(comment, ` · run ${on.run}${on.edition === which.edition ? "" : `, ${on.edition}`}`),
      comment.responses.map((it) => (it.kind === "replied" ? remark(it, "") : h("p", { class: "small muted" }, `${it.by} ${it.kind} it, `, when(it.at)))),
      replies.has(number) ? replyForm(comment) : h("div", { class: "row" },
        button("reply", "Reply", beginReply),
        comment.can_resolve && button("state", isOpen ? "Resolve" : "Reopen", () => respond(comment, isOpen ? "resolve" : "reopen")),
        editor && h("a", { class: "push small", href: editor }, can("editor") ? "Edit the item" : "See the item")));
  }

  /** @param {ProofComment} comment */
  function replyForm(comment) {
    const { number } = comment;
    const cancel = () => {
      replies.delete(number);
      draw();
    };
    const field = { "aria-label": `Reply to comment ${number}`, "data-key": `reply ${number}`, value: replies.get(number) };
    return textForm(field, "Send", (text) => replies.set(number, text), (text) => respond(comment, "replies", { text }), cancel);
  }

  /** Begins a comment, or moves the one that is being written to another place. @param {string} page @param {Located[]} places */
  function begin(page, places) {
    origin = document.activeElement;
    draft = { proof: own, page, places, chosen: 0, text: draft?.text ?? "" };
    drawComposer();
    composer.querySelector("textarea")?.focus();
  }

  function end() {
    draft = null;
    drawComposer();
    if (origin instanceof HTMLElement) origin.focus({ preventScroll: true });
  }

  function drawComposer() {
    const now = draft?.proof === own ? draft : null;
    proof.redraw();
    if (!now) return fill(composer);
    const place = /** @type {Located | undefined} */ (now.places[now.chosen]);
    const names = [...now.places, null].map((it, at) => [String(at), placeName(it, now.page)]);
    const about = options(h("select", { id: "comment-place" }), names, String(now.chosen));
    about.addEventListener("change", () => {
      now.chosen = Number(about.value);
      drawComposer();
      composer.querySelector("select")?.focus();
    });
    const failure = h("div");
    const send = (/** @type {string} */ text) => attempt(async () => {
      const { number } = /** @type {import("./types.js").Comment} */ (await post(path, { ...which, page: now.page, place: place?.id, text }));
      if (draft === now) end();
      if (!screen.left.aborted) remember({ comment: number });
      toast(`Comment ${number} is saved.`);
      await Promise.all([read(), screen.refresh()]);
    }, failure);
    const field = { id: "comment-text", "aria-label": "Your comment", placeholder: "What should change?", value: now.text };
    return fill(composer, h("div", { class: "composer stack" },
      h("label", { class: "field" }, h("span", {}, "Comment on"), about),
      place?.text && h("blockquote", {}, place.text),
      textForm(field, "Comment", (text) => (now.text = text), send, end), failure));
  }

  filter.addEventListener("change", () => {
    remember({ comments: filter.value, comment: null });
    draw();
  });
  screen.follow(read);

  return {
    element,
    begin,
    /** Reads the comments, and returns the page of the one that the address names. */
    async open() {
      drawComposer();
      await read();
      return all.filter(isChosen).flatMap(pagesOf).at(0);
    },
    /** Brings the comments of the pages that lie open into view. */
    showPage() {
      markNear();
      const first = list.querySelector(".near.chosen") ?? list.querySelector(".near");
      if (first instanceof HTMLElement) list.scrollTop = first.offsetTop - 8;
    },
    /** @returns {import("./sheet.js").Mark[]} */
    marks() {
      const pinned = listed().map((comment) => ({
        areas: comment.here?.areas ?? [],
        kind: [!comment.is_open && "resolved", comment.here?.since === "gone" && "gone", isChosen(comment) && "chosen"].filter(Boolean).join(" "),
        pin: { text: String(comment.number), label: `Comment ${comment.number}, ${count(comment.responses.filter((it) => it.text).length, "reply", "replies")}`, open: () => choose(comment) },
      }));
      return [...pinned, { areas: (draft?.proof === own && draft.places[draft.chosen]?.areas) || [], kind: "target" }];
    },
  };
}

/** What the place said, and what has become of it in this run. Another edition's words cannot be compared. @param {ProofComment} comment @param {number} run @param {string} edition */
function whatPrints({ on, here }, run, edition) {
  if (!on.place || !here) return null;
  const [quote, since] = [(/** @type {import("../galley.js").Child} */ text) => h("blockquote", {}, text), run > on.run ? `since run ${on.run}` : `from run ${on.run}`];
  const verdict = (/** @type {string} */ text, /** @type {"info" | "warn" | ""} */ kind) => h("div", {}, badge(text, kind));
  if (on.edition !== edition) return [quote(on.place.text), here.areas.length === 0 && verdict(`not in ${edition}`, "")];
  if (here.since === "gone") return [quote(h("span", { class: "wording" }, h("del", {}, on.place.text))), verdict(run > on.run ? "no longer prints" : "not in this run", "warn")];
  if (here.since === "changed") return [quote(difference(on.place.text, here.text ?? "")), verdict(`${run > on.run ? "changed" : "differs"} ${since}`, "info")];
  if (here.since === "other_picture") return [quote(on.place.text), verdict(`another picture than in run ${on.run}`, "info")];
  return [quote(on.place.text), run > on.run && verdict(`unchanged ${since}`, "")];
}

/** @param {{ by: string, at: string, text: string | null }} said @param {string} more */
function remark({ by, at, text }, more) {
  return h("div", { class: "remark" }, h("div", { class: "small muted" }, h("strong", {}, by), " ", when(at), more), h("p", {}, text));
}

/**
 * A field with its buttons. Ctrl+Enter sends it, and Escape gives it up while it is empty.
 * @param {Record<string, unknown>} attributes @param {string} verb
 * @param {(text: string) => unknown} keep @param {(text: string) => unknown} send @param {() => void} cancel
 */
function textForm(attributes, verb, keep, send, cancel) {
  const field = h("textarea", { rows: 3, required: true, ...attributes });
  const form = h("form", { class: "stack" }, field,
    h("div", { class: "row" }, h("button", { type: "button", class: "small push", onclick: cancel }, "Cancel"), h("button", { class: "small primary" }, verb)));
  field.addEventListener("input", () => {
    keep(field.value);
    field.setCustomValidity([...field.value].length > MOST_CHARACTERS ? `A comment may have ${MOST_CHARACTERS} characters.` : "");
  });
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    if (event.key === "Escape" && !field.value.trim()) cancel();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(field.value);
  });
  return form;
}
