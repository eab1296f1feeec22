// The Exports screen: making an export of the chosen edition, and downloading those that have been made.

import { address, attempt, byId, can, count, fill, get, h, latest, problems, when } from "../galley.js";
import { choice, onChoice } from "../live/edition.js";
import { watchJob } from "./job.js";
import { day, size } from "./words.js";

/** @typedef {{ name: string, title: string, description: string, is_of_edition: boolean, options: string[] }} Kind */
/**
 * @typedef {{ file: string, kind: string, publication: string | null, edition: string | null, date: string | null, by: string,
 *   at: string, bytes: number, diagnostics: import("./types.js").Diagnostic[] }} Made
 */

const [list, trouble] = ["exports", "export-problems"].map((id) => byId(id, HTMLElement));
/** The fields of the options that only some kinds have. They are made once, so that what is typed in them stays. */
const [supplier, gross] = [h("input", { id: "supplier", placeholder: "the publication's name" }), h("input", { id: "gross", type: "checkbox" })];
/** @type {Record<string, HTMLElement>} */
const OPTIONS = { supplier: h("label", { class: "check" }, "Supplier", supplier), gross: h("label", { class: "check" }, gross, "The prices include tax") };
let isBusy = false;

const draw = latest(async (signal) => {
  const { kinds, made } = /** @type {{ kinds: Kind[], made: Made[] }} */ (await get("/api/exports", {}, signal));
  const { publication, edition } = choice();
  const isOf = (/** @type {Kind} */ kind) => (/** @type {Made} */ it) =>
    it.kind === kind.name && (!kind.is_of_edition || (it.publication === publication && it.edition === edition));
  const focused = document.activeElement?.id;
  fill(list, kinds.map((kind) => entry(kind, made.find(isOf(kind)))));
  if (focused) document.getElementById(focused)?.focus();
});

const watch = watchJob(byId("job", HTMLElement), (job) => job.makes.kind === "export", (job) => {
  isBusy = job?.status === "running";
  return draw();
});

/** @param {Kind} kind */
function make(kind) {
  const ofEdition = kind.is_of_edition && { ...choice(), date: byId("export-date", HTMLInputElement).value || null };
  const given = Object.entries({ supplier: supplier.value.trim() || null, gross: gross.checked }).filter(([name]) => kind.options.includes(name));
  return attempt(() => watch.start("/api/exports", { kind: kind.name, ...ofEdition, ...Object.fromEntries(given) }), trouble);
}

/** @param {Kind} kind @param {Made | undefined} made */
function entry(kind, made) {
  const verb = `${made ? "Make again" : "Make"}${kind.is_of_edition ? ` for ${choice().edition}` : ""}`;
  return h("li", { class: "card export-kind", "data-kind": kind.name },
    h("div", { class: "stack" },
      h("div", {}, h("h2", {}, kind.title), h("p", { class: "muted" }, kind.description)),
      can("editor") && kind.options.length > 0 && h("div", { class: "row switches" }, kind.options.map((name) => OPTIONS[name]))),
    h("div", { class: "made" }, made ? [
      h("a", { href: address("/api/exports/file", { name: made.file }), download: true }, h("strong", {}, made.file)),
      h("span", { class: "muted nowrap" }, ` ${size(made.bytes)}`),
      h("p", { class: "small muted" }, `Made by ${made.by}, `, when(made.at), made.date && `, with the prices of ${day(made.date)}`),
      made.diagnostics.length > 0 && h("details", {}, h("summary", { class: "small" }, count(made.diagnostics.length, "remark")), problems(made.diagnostics)),
    ] : h("span", { class: "muted" }, "Not made yet")),
    can("editor") && h("button", { id: `make-${kind.name}`, type: "button", disabled: isBusy, "aria-label": `${kind.title}: ${verb}`, onclick: () => make(kind) }, verb));
}

onChoice(draw);
attempt(watch.look);
