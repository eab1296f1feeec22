// The Design screen: forms for the design on one side, and pages that follow them on the other.

import { address, ask, attempt, byId, can, count, fill, h, latest, post, problems, recall, remember, toast } from "../galley.js";
import { choice, onChoice } from "../live/edition.js";
import { markErrors } from "./controls.js";
import { DesignDraft } from "./draft.js";
import { editionNames, editionsForm } from "./editions.js";
import { fieldsForm } from "./fields.js";
import { pageView } from "./pages.js";
import { rulesForm } from "./rules.js";
import { sectionsForm } from "./sections.js";
import { changedSettings, decide, fileConflictIn, title } from "./steps.js";
import { tablesForm } from "./tables.js";
import { forgetSamples, themeForm, updateSamples } from "./theme.js";
import { isSame, SETTINGS, STYLE, valueAt } from "./types.js";

/** @typedef {import("./types.js").Design} Design */
/** @typedef {import("./types.js").Saved} Saved */

/** @type {Record<string, (form: import("./controls.js").Form) => import("../galley.js").Child>} */
const PARTS = { Theme: themeForm, Sections: sectionsForm, Fields: fieldsForm, Tables: tablesForm, Editions: editionsForm, Rules: rulesForm };
/** Holds the number of a change while the page is loaded again. */
const JUST_SAVED = "galley.design.saved";

const [formBox, saving, failure, sheets] = [byId("form", HTMLElement), byId("saving", HTMLElement), h("div", { class: "design-failure" }), h("div", { class: "body stack" })];
/** @type {DesignDraft} */
let draft;
/** What the open part wants to see. @type {import("./types.js").Shown} */
let wanted = {};
/** @type {import("../galley.js").Diagnostic[]} */
let diagnostics = [];

const updatePages = pageView(sheets, () => ({ draft: { edits: draft.edits }, shown: shown() }), (result) => {
  diagnostics = result.diagnostics;
  markErrors(formBox, diagnostics);
  if (!result.preview) return;
  draft.notePreview(result.preview.style, result.request.draft.edits);
  if (document.getElementById("no-rules")) drawForm();
  updateSamples(result.request);
});

function shown() {
  const { publication, edition } = choice();
  return { publication, edition: editionNames(draft).includes(edition) ? edition : undefined, ...wanted };
}

function drawForm() {
  const open = Object.keys(PARTS).find((name) => name.toLowerCase() === recall("part")) ?? "Theme";
  const tab = (/** @type {string} */ name) => {
    const onclick = () => {
      remember({ part: name.toLowerCase() }, true);
      drawForm();
      formBox.parentElement?.scrollTo(0, 0);
    };
    return h("button", { type: "button", "aria-current": name === open, "aria-label": name, onclick }, name);
  };
  const show = (/** @type {typeof wanted} */ pages) => {
    if (!isSame(pages, wanted) || open === "Theme") updatePages();
    wanted = pages;
  };
  const focused = document.activeElement?.ariaLabel;
  fill(byId("parts", HTMLElement), Object.keys(PARTS).map(tab));
  fill(formBox, draft.saved.problems.length > 0 && problems(draft.saved.problems), PARTS[open]({ draft, redraw: drawForm, show }));
  markErrors(formBox, diagnostics);
  const again = [...document.querySelectorAll(".design-form [aria-label]")].find((it) => focused && it.ariaLabel === focused);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

function drawSaving() {
  const { length } = draft.edits;
  const state = length > 0 ? h("b", { title: draft.edits.map(title).join("\n") }, count(length, "unsaved change")) : "Everything is saved.";
  fill(saving, fill(failure), h("span", { id: "state", class: "grow muted" }, can("editor") || length > 0 ? state : "You can try a design here. An editor can save one."),
    h("button", { type: "button", id: "discard", disabled: length === 0, onclick: discard }, "Discard"),
    can("editor") && h("button", { type: "button", id: "save", class: "primary", disabled: length === 0, onclick: save }, "Save"));
}

function changed() {
  drawSaving();
  updatePages();
}

async function discard() {
  if (!(await ask(`Discard your changes to: ${draft.edits.map(title).join(", ")}?`, "Discard"))) return;
  draft.restart(draft.saved, () => false);
  drawForm();
}

function save() {
  return attempt(async () => {
    const { edits, origin } = draft;
    if (edits.length === 0) return;
    try {
      const { change } = /** @type {Saved} */ (await post("/api/design", { from: origin.versions, draft: { edits }, shown: shown() }));
      // Whatever was typed while the answer was on its way stays in the draft.
      await follow((edit) => !edits.includes(edit), change);
    } catch (error) {
      const conflict = fileConflictIn(error);
      if (!conflict) throw error;
      resolve(conflict, await DesignDraft.read());
    }
  }, failure);
}

/** @param {import("./types.js").Conflict} conflict @param {Design} present */
async function resolve(conflict, present) {
  const { origin, saved } = draft;
  const meanwhile = changedSettings(origin.settings, present.settings);
  if (origin.style !== present.style.text) meanwhile.push({ file: STYLE, key: [], before: origin.style, after: present.style.text });
  const isContested = (/** @type {{file: string, key: string[]}} */ { file, key }) => {
    if (file === SETTINGS) return !isSame(valueAt(origin.settings, key), valueAt(present.settings, key));
    // After a reload, the values that the draft began with are no longer known.
    const isKnown = key.length > 0 && saved.style.text === origin.style;
    return origin.style !== present.style.text && !(isKnown && isSame(valueAt(saved.style.values, key), valueAt(present.style.values, key)));
  };
  const contested = conflict.settings.filter(isContested);
  const decision = await decide({ ...conflict, settings: contested }, meanwhile, contested.length > 0);
  if (!decision) return;
  draft.restart({ ...present, versions: conflict.versions }, (edit) => decision === "mine" || !isContested(edit));
  drawForm();
  if (decision === "mine") await save();
}

/** Shows the files as a save or an undo has left them. @param {(edit: import("./types.js").Edit) => boolean} isKept @param {number | null} change */
async function follow(isKept, change) {
  const before = draft.saved.settings;
  const present = await DesignDraft.read().catch(() => null);
  const steps = changedSettings(before, present?.settings);
  draft.restart(present ?? draft.saved, isKept);
  if (!present || steps.some((it) => it.key[2] === "editions")) return reload(change);
  forgetSamples();
  drawForm();
  announce(change);
}

/** Loads the page again, since the bar above it lists the editions. @param {number | null} change */
function reload(change) {
  sessionStorage.setItem(JUST_SAVED, JSON.stringify(change));
  location.replace(address(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), base: null, edition: null }));
}

/** @param {number | null} change */
function announce(change) {
  const undo = () => attempt(async () => {
    await post(`/api/file-changes/${change}/undo`, {});
    toast("Undone");
    await follow(() => true, null);
  });
  if (change) toast("Saved. The next build prints it.", { label: "Undo", run: undo });
}

const open = latest(async (signal) => {
  const design = await DesignDraft.read(signal);
  if (draft) draft.update(design);
  else draft = new DesignDraft(design, changed);
  drawForm();
  changed();
}, formBox);

fill(byId("pages", HTMLElement), h("header", {}, h("h2", {}, "Preview"), h("span", { class: "muted small" }, "A few pages of your data, with your unsaved changes")), sheets);
addEventListener("popstate", () => draft && drawForm());
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !can("editor") || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  if (draft) save();
});
onChoice(open);
open();
announce(JSON.parse(sessionStorage.getItem(JUST_SAVED) ?? "null"));
sessionStorage.removeItem(JUST_SAVED);
