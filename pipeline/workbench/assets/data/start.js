// The Start screen: makes a catalog from an export or an example, in a folder that has none.

import { attempt, byId, count, fill, get, h, latest, options, post, problems } from "../galley.js";
import { discard, dropZone, picker, send } from "./sending.js";

/** @typedef {import("../galley.js").Diagnostic} Diagnostic */
/** @typedef {import("./sending.js").Chosen} Chosen */
/** @typedef {{ name: string, title: string, description: string }} Example */
/** @typedef {{ examples: Example[], themes: string[], files: string[], folders: string[], has_pictures: boolean }} Offers */
/** @typedef {{ summary: string[], asks_for: string | null, errors: Diagnostic[], warnings: Diagnostic[] }} Proposal */

/** @type {Record<string, string>} */
const THEMES = { handbook: "dense columns", showcase: "large pictures", technical: "data sheets", "price-list": "plain tables" };
const CURRENCIES = ["EUR", "USD", "GBP", "CHF", "CAD", "AUD", "SEK", "NOK", "DKK", "PLN", "CZK", "JPY"];
const LANGUAGES = ["en", "de", "fr", "es", "it", "nl", "pt", "pl", "sv", "da", "cs", "ja"];
const [failure, sources, found] = ["failure", "sources", "proposal"].map((id) => byId(id, HTMLElement));
const [form, next] = [byId("choices", HTMLFormElement), byId("next", HTMLButtonElement)];

/** @type {{ upload?: string, export?: string, pictures?: string }} */
let origin = {};
/** @type {Chosen} */
let files = new Map();
/** The request whose summary is on the screen, as JSON. Only that one can be started. */
let shown = "";

function request() {
  const fields = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  return { ...fields, ...origin, sheets: fields.sheets.split("\n"), columns: fields.columns.split("\n") };
}

function isShown() {
  const is = shown === JSON.stringify(request());
  next.textContent = is ? "Start the catalog" : "Continue";
  return is;
}

const propose = latest(async (signal) => {
  const asked = request();
  shown = "";
  next.disabled = true;
  fill(found, h("p", { class: "muted" }, "Reading the export…"), h("progress", { "aria-label": "Reading" }));
  try {
    const proposal = /** @type {Proposal} */ (await post("/api/start/preview", asked, signal));
    if (proposal.errors.length === 0) shown = JSON.stringify(asked);
    fill(found, described(proposal), proposal.warnings.length > 0
      && h("details", {}, h("summary", {}, count(proposal.warnings.length, "warning")), problems(proposal.warnings)));
    point(proposal.asks_for ?? proposal.errors.find((it) => it.code === "invalid-value" && !it.place.file)?.place.field);
  } finally {
    if (!signal.aborted) {
      found.querySelector("progress")?.parentElement?.replaceChildren();
      next.disabled = false;
      isShown();
    }
  }
}, failure);

/** @param {Proposal} proposal */
function described({ summary, errors, asks_for: asksFor }) {
  if (asksFor) {
    const questions = problems(errors.map((it) => ({ ...it, severity: "warning", code: "" })));
    return [h("p", {}, "Galley does not guess, so it needs an answer from you. Fill in the marked field, and continue."), questions];
  }
  if (errors.length > 0) return problems(errors);
  const lines = summary.map((line) => line.split(/:\s+(.*)/s));
  return h("dl", { id: "summary", class: "facts" }, lines.map(([label, text]) => [h("dt", {}, label), h("dd", {}, text)]));
}

/** Marks the field that has to be filled in. @param {string | null | undefined} name */
function point(name) {
  for (const field of form.querySelectorAll("[name]")) {
    field.ariaInvalid = field.getAttribute("name") === name ? "true" : null;
    if (field instanceof HTMLInputElement && field.dataset.ifAsked) {
      field.dataset.usual ??= field.placeholder;
      field.placeholder = field.ariaInvalid ? field.dataset.ifAsked : field.dataset.usual;
    }
    if (!field.ariaInvalid || !(field instanceof HTMLElement)) continue;
    field.closest("details")?.setAttribute("open", "");
    field.focus();
  }
}

/** Uploads files, together with those that were chosen before. @param {Chosen} more */
function add(more) {
  return attempt(async () => {
    const [all, earlier] = [new Map([...files, ...more]), origin.upload];
    sources.inert = form.inert = true;
    try {
      origin.upload = await send(all, byId("sending", HTMLElement));
    } finally {
      sources.inert = form.inert = false;
    }
    files = all;
    if (earlier) discard(earlier);
    ask();
  }, failure);
}

function ask() {
  const uploaded = files.size === 1 ? [...files.keys()][0] : files.size > 0 && count(files.size, "file");
  const named = [origin.export === "." ? "this folder" : origin.export, uploaded].filter(Boolean);
  fill(byId("origin", HTMLElement), `in ${named.join(" and ")}`);
  [sources.hidden, form.hidden] = [true, false];
  propose();
}

/** @param {unknown} body */
function start(body) {
  return attempt(async () => {
    sources.inert = form.inert = true;
    fill(byId("sending", HTMLElement), h("div", { class: "card stack" }, "Starting the catalog…", h("progress", { "aria-label": "Starting" })));
    try {
      await post("/api/start", body);
      location.assign("/data?started=1");
    } finally {
      sources.inert = form.inert = false;
      fill(byId("sending", HTMLElement));
    }
  }, failure);
}

/** Offers the files that are in the project's folder already. @param {Offers} offers */
function here({ files: names, folders, has_pictures: hasPictures }) {
  const inFolders = folders.map((name) => [name, `${name}/`]);
  const exports = [...(names.length > 1 ? [[".", "All the files together"]] : []), ...names, ...inFolders];
  if (exports.length === 0) return null;
  const pictures = [["", "None"], ...inFolders, ...(hasPictures || folders.length > 1 ? [[".", "Anywhere in the folder"]] : [])];
  const likely = names.length > 0 && folders.length === 1 ? folders[0] : hasPictures ? "." : "";
  const [which, where] = [options(h("select"), exports), options(h("select"), pictures, likely)];
  const use = () => {
    origin = { export: which.value, pictures: where.value };
    ask();
  };
  return h("div", { class: "card here" },
    h("label", { class: "field" }, h("span", {}, "The export in this folder"), which),
    h("label", { class: "field" }, h("span", {}, "Its pictures"), where),
    h("button", { id: "use", type: "button", class: "primary", onclick: use }, "Continue"));
}

/** @param {string} id @param {string[]} codes @param {"currency" | "language"} type */
function suggest(id, codes, type) {
  const names = new Intl.DisplayNames("en", { type });
  fill(byId(id, HTMLElement), codes.map((value) => h("option", { value }, names.of(value))));
}

form.addEventListener("input", isShown);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (isShown()) start(request());
  else propose();
});
byId("again", HTMLButtonElement).addEventListener("click", () => {
  if (origin.upload) discard(origin.upload);
  [origin, files, sources.hidden, form.hidden] = [{}, new Map(), false, true];
  form.reset();
  fill(failure);
});
suggest("currencies", CURRENCIES, "currency");
suggest("languages", LANGUAGES, "language");
const hint = "One file, several that belong together, or a folder with the pictures. Galley knows the common shops' exports, BMEcat and DATANORM, and reads any other CSV or Excel sheet.";
fill(byId("drop", HTMLElement), dropZone("Drop your export here", hint, add));
fill(byId("more", HTMLElement), h("div", { class: "row" },
  picker("Add a folder of pictures…", { id: "add-folder", webkitdirectory: true }, add, "small"),
  picker("Add files…", { id: "add-files", multiple: true }, add, "small")));

attempt(async () => {
  const offers = /** @type {Offers} */ (await get("/api/start"));
  const themes = offers.themes.map((name) => [name, name in THEMES ? `${name}: ${THEMES[name]}` : name]);
  options(byId("theme", HTMLSelectElement), [["", "The one that suits the data"], ...themes]);
  fill(byId("here", HTMLElement), here(offers));
  fill(byId("examples", HTMLElement), offers.examples.map(({ name, title, description }) =>
    h("section", { class: "card stack" }, h("h3", {}, title), h("p", { class: "muted" }, description),
      h("button", { id: `example-${name}`, type: "button", "aria-label": `Start from ${title}`, onclick: () => start({ example: name }) }, "Start from this"))));
}, failure);
