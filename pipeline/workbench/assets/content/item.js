// The item editor. Typing is kept as drafts until Save; buttons such as Revert and Remove save at once.

import { address, ask, attempt, badge, byId, can, count, fill, get, h, itemLink, options, post, problems, recall, Refusal, toast } from "../galley.js";
import { proofPane } from "../live/proof.js";
import { action, provenance, section, value } from "./cell.js";
import { Drafts } from "./drafts.js";
import { factSections } from "./facts.js";
import { states } from "./hits.js";
import { children, images, packages, place, publicationEdits, restrictions } from "./lists.js";
import { fieldOf, find, KINDS } from "./rows.js";
import { conflictIn, rivals } from "./steps.js";

/** @typedef {import("./rows.js").Operation} Operation */
/** @typedef {import("./rows.js").Saved} Saved */
/** @typedef {import("./cell.js").Editor} Editor */

const id = recall("id") ?? "";
const itemRow = { table: "items", item: id };
const part = (/** @type {string} */ name) => byId(name, HTMLElement);
const [pane, failure, sections, saveButton] = [part("editor"), part("failure"), part("sections"), part("save")];
const proof = proofPane(part("proof"));
const drafts = new Drafts();
/** @type {Editor | null} */
let editor = null;
/** @type {import("./rows.js").Conflict | null} */
let conflict = null;
/** Each save starts from the version that the one before it left. @type {Promise<unknown>} */
let lastSave = Promise.resolve();

async function reload() {
  proof.show({ item: id });
  try {
    const details = /** @type {import("./rows.js").Details} */ (await get("/api/item", { id }));
    drafts.meet(details);
    editor = { details, drafts, typed, redraw, send, act: (operations, done) => reporting(() => send(operations, done)) };
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
    editor = null;
  }
  redraw();
}

/** @param {() => Promise<void>} work */
function inTurn(work) {
  const turn = lastSave.then(work);
  lastSave = turn.catch(() => null);
  return turn;
}

/** @param {Operation[]} operations @param {string} done @param {import("./drafts.js").Draft[]} [sent] */
async function saveNow(operations, done, sent = []) {
  try {
    const saved = /** @type {Saved} */ (await post("/api/changes", { from: editor?.details.version, operations }));
    conflict = null;
    drafts.saved(sent);
    await announce(saved, done);
  } catch (error) {
    if (!conflictIn(error)) throw error;
    conflict = conflictIn(error);
    await reload();
    throw error;
  }
}

/** @param {Operation[]} operations @param {string} done */
function send(operations, done) {
  return inTurn(() => saveNow(operations, done));
}

/** @param {Saved} saved @param {string} done */
async function announce({ change, warnings }, done) {
  fill(failure, warnings.length > 0 && problems(warnings));
  await reload();
  const undo = () => attempt(() => inTurn(async () => announce(/** @type {Saved} */ (await post(`/api/changes/${change}/undo`, {})), "Undone")));
  toast(change ? done : "It was so already", change ? { label: done === "Undone" ? "Redo" : "Undo", run: undo } : undefined);
}

/** Shows a refusal at the top, and marks the fields that it names. @param {() => Promise<void>} work */
async function reporting(work) {
  /** @type {Refusal | undefined} */
  let refusal;
  await attempt(() => work().catch((error) => {
    if (error instanceof Refusal) refusal = error;
    if (!conflictIn(error)) throw error;
  }), failure);
  if (!refusal) return;
  const named = refusal.diagnostics.map((problem) => problem.place.field);
  const wrong = fields().filter((field) => field.dataset.field && named.includes(field.dataset.field));
  wrong.forEach((field) => (field.ariaInvalid = "true"));
  // After a conflict, a second Enter must not overrule the other person unread.
  (wrong[0] ?? part("notices").querySelector(".conflict"))?.focus({ preventScroll: true });
  pane.scrollTo({ top: 0 });
}

function save() {
  return reporting(() => inTurn(async () => {
    if (drafts.all.size > 0) await saveNow(drafts.operations(), "Saved", [...drafts.all.values()]);
  }));
}

function fields() {
  return [...sections.querySelectorAll("[data-key]")].filter((it) => it instanceof HTMLElement);
}

function typed() {
  const { size } = drafts.all;
  fill(part("unsaved"), size > 0 ? count(size, "unsaved value") : "Nothing unsaved");
  fill(saveButton, conflict && size > 0 ? "Save mine anyway" : "Save");
  for (const button of [saveButton, part("discard")]) button.ariaDisabled = String(size === 0);
}

function redraw() {
  const restoreFocus = noteFocus();
  part("saving").hidden = !can("editor") || !editor?.details.item.kind;
  fill(part("path"), h("a", { href: "/content" }, "Content"));
  fill(part("title"), id || "Item");
  if (editor) {
    drawHeader(editor);
    const rest = editor.details.item.kind && [packages, children, restrictions, images, place, publicationEdits];
    fill(sections, rest ? [factSections(editor), rest.map((draw) => editor && draw(editor))] : leftBehind(editor));
  } else {
    ["badges", "tools"].forEach((name) => fill(part(name)));
    fill(sections, h("p", { class: "empty" }, "There is no item of this id. ", h("a", { href: address("/content", { text: id }) }, "Search for it"), "."));
  }
  fill(part("notices"), conflictNotice(), strayDrafts());
  typed();
  restoreFocus();
}

/** Gives a function that puts the focus back on the same field, or as near to the same button as it can. */
function noteFocus() {
  const old = document.activeElement;
  if (!(old instanceof HTMLElement && pane.contains(old))) return () => {};
  const controls = () => [...pane.querySelectorAll("[data-key], button, .conflict")].filter((it) => it instanceof HTMLElement);
  const [position, { key }] = [controls().indexOf(old), old.dataset];
  const isText = (/** @type {unknown} */ it) => it instanceof HTMLTextAreaElement || it instanceof HTMLInputElement;
  const [start, end] = isText(old) ? [old.selectionStart, old.selectionEnd] : [null, null];
  return () => {
    if (old.isConnected) return;
    const near = controls().slice(0, position + 1).findLast((it) => it.dataset.key) ?? fields()[0];
    const now = controls().find((it) => (key ? it.dataset.key === key : it.ariaLabel === old.ariaLabel)) ?? near;
    now?.focus({ preventScroll: true });
    if (isText(now) && start !== null) now.setSelectionRange(start, end);
  };
}

/** @param {Editor} editor */
function drawHeader({ details, act }) {
  const { item, ancestors } = details;
  const title = item.name ?? (item.kind === "product" && item.path.length > 0 ? `${item.path.at(-1)}, ${id}` : id);
  document.title = `${title} · Galley`;
  fill(part("title"), title);
  part("path").append(...ancestors.flatMap((above, at) => [" › ", itemLink(above, item.path[at])]));
  fill(part("badges"), item.name && h("span", { class: "mono muted" }, id), item.kind && badge(item.kind), states(item));

  const status = (/** @type {string} */ text, /** @type {string} */ done) => () => act([{ do: "set", row: itemRow, cells: { status: text } }], done);
  const { loaded, cells } = find(details, itemRow) ?? {};
  const remove = async () => (await ask(`Delete ${title}, with its facts and packages?`, "Delete")) && act([{ do: "remove", row: itemRow }], `Deleted ${id}`);
  const restored = loaded?.status === "discontinued" ? "" : loaded?.status ?? "";
  fill(part("tools"),
    h("a", { class: "button small", href: address("/changes", { item: id }) }, "History"),
    cells && action("Retire or restore the item", item.is_retired ? "Restore" : "Retire",
      item.is_retired ? status(restored, `Restored ${id}`) : status("discontinued", `Retired ${id}`)),
    cells && !loaded && action("Delete the item", "Delete…", remove));
}

/** An item that is gone, with the edits that wait for it. @param {Editor} editor */
function leftBehind(editor) {
  const own = find(editor.details, itemRow)?.edit?.cells;
  const parent = h("input", { "aria-label": "Parent", placeholder: "Id of its parent" });
  const kind = options(h("select", { "aria-label": "Kind" }), KINDS, own?.kind ?? "product");
  const bringBack = () => editor.act([{ do: "add", row: itemRow, cells: { kind: kind.value, parent: parent.value } }], `Added ${id}`);
  const discard = () => editor.act([{ do: "remove", row: itemRow }], `Dropped the edits of ${id}`);
  const rows = editor.details.rows.map((row) => h("tr", {}, h("th", { scope: "row" }, row.title), h("td", {}, provenance(editor, row))));
  return [
    h("div", { class: "notice warn stack" },
      h("p", {}, h("strong", {}, "This item no longer prints. "), "The loaded data has lost it, or its place. Its edits are kept, and hold again if it returns."),
      can("editor") && h("div", { class: "row" }, kind, parent, action("Add it again", "Add it again", bringBack), action("Drop its edits", "Drop its edits", discard))),
    section("Edits that are set aside", null, h("table", { class: "listed" }, h("tbody", {}, rows))),
  ];
}

function conflictNotice() {
  if (!conflict) return null;
  const who = conflict.changes.length > 0 ? [...new Set(conflict.changes.map((change) => change.who))].join(" and ") : "a load";
  const advice = drafts.all.size > 0 ? "Your typing is still in its fields. Compare, and save again." : "This is the item as it is now.";
  return h("div", { class: "notice warn stack conflict", role: "alert", tabindex: -1 },
    h("p", {}, h("strong", {}, `Nothing was saved: ${who} changed this item first. `), advice), rivals(conflict, false));
}

/** What was typed for a row that someone has removed meanwhile. */
function strayDrafts() {
  const keys = new Set(fields().map((field) => field.dataset.key));
  return [...drafts.all].filter(([key]) => !keys.has(key)).map(([, { row, column, text }]) => {
    const drop = () => {
      drafts.drop(row, column);
      redraw();
    };
    return h("div", { class: "notice row" }, `You typed for ${fieldOf(row, column)}, which is gone:`, value(text), action(`Discard ${fieldOf(row, column)}`, "Discard", drop));
  });
}

saveButton.addEventListener("click", save);
part("discard").addEventListener("click", async () => {
  if (drafts.all.size === 0 || !(await ask(`Discard ${count(drafts.all.size, "unsaved value")}?`, "Discard"))) return;
  drafts.all.clear();
  conflict = null;
  fill(failure);
  redraw();
});
document.addEventListener("keydown", (event) => {
  const isInField = event.target instanceof HTMLElement && event.target.matches("input[data-field], textarea[data-field]");
  const isEnter = event.key === "Enter" && isInField && !event.shiftKey && !event.isComposing;
  if (!isEnter && !(event.key === "s" && (event.ctrlKey || event.metaKey))) return;
  event.preventDefault();
  if (!event.repeat && !document.querySelector("dialog[open]")) save();
});
addEventListener("beforeunload", (event) => drafts.all.size > 0 && event.preventDefault());
attempt(reload, failure);
