// The press: the printer's profile and settings, and the printer's files of an approved run.

import { Refusal, address, attempt, can, count, fill, get, h, latest, post, problems, toast, when } from "../galley.js";
import { picker } from "../data/sending.js";
import { watchJob } from "./job.js";
import { size, stepWithin } from "./words.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {{ condition: string | null, bleed: string, resolution: number, signature: number, marks: boolean, keep_colors: boolean }} Terms */
/** @typedef {{ profile: string | null, settings: Terms, version: string }} PressState */
/**
 * @typedef {{ publication: string, base: string, language: string, condition: string, pages: number, signature: number,
 *   by: string | null, at: string | null, is_outdated: boolean,
 *   files: { name: string, kind: string, edition: string | null, bytes: number }[] }} Book
 */
/** @typedef {{ books: Book[], diagnostics: import("./types.js").Diagnostic[] }} Delivery */

/** @type {Record<string, (edition: string | null) => string>} */
const CONTENTS = {
  press: (edition) => `The whole book of ${edition}`,
  common: () => "What the editions share, in four inks",
  black: (edition) => `What ${edition} adds on the black plate`,
  color: (edition) => `The pages on which ${edition} differs in color`,
  ticket: () => "The job ticket, with each file's checksum",
};

/** @param {HTMLElement} view @param {Run} first @param {import("./types.js").Screen} screen */
export async function showPress(view, first, screen) {
  const [profile, terms, start, progress, files] = ["press-profile", "press-terms", "press-start", "job", "press-files"].map((id) => h("div", { id }));
  const [settingsTrouble, trouble] = [h("div", { id: "press-problems" }), h("div")];
  let run = first;
  let state = /** @type {PressState} */ (await get("/api/press", {}, screen.left));
  /** @type {import("./job.js").Job | null} */
  let job = null;
  let isUnsaved = false;

  const isOwn = (/** @type {import("./job.js").Job} */ it) => it.makes.run === run.id;
  const readFiles = latest(async (signal) => {
    const delivery = run.approval ? /** @type {Delivery} */ (await get(`/api/runs/${run.id}/press`, {}, signal)) : null;
    fill(files, delivery && delivered(run, delivery));
    drawStart();
  }, trouble);
  const watch = watchJob(progress, isOwn, (now) => {
    job = now;
    return readFiles();
  }, screen.left);

  function drawStart() {
    if (!run.approval) return fill(start, h("p", { class: "notice" }, "Only an approved run can go to press. ", stepWithin({ tab: "approval" }, "See its approval"), "."));
    if (!can("editor")) return fill(start, !files.hasChildNodes() && h("p", { class: "muted" }, "An editor can make them."));
    const hindrance = (!state.profile && "Upload the printer's profile first.") || (isUnsaved && "Save the settings first.");
    const hasExpired = job && isOwn(job) && job.diagnostics.some((it) => it.code === "press-prices-expired");
    const button = (/** @type {string} */ id, /** @type {string} */ text, /** @type {object} */ request, kind = "") => h("button", {
      id, type: "button", class: kind, disabled: Boolean(hindrance) || job?.status === "running",
      onclick: () => attempt(() => watch.start(`/api/runs/${run.id}/press`, request), trouble),
    }, text);
    return fill(start, h("div", { class: "row" },
      files.hasChildNodes() ? button("press", "Make them again", {}) : button("press", "Make the printer's files", {}, "primary"),
      hasExpired && button("press-expired", "Make them with the prices that have ended", { allow_expired: true }, "danger"),
      h("span", { class: "muted" }, hindrance)));
  }

  /** Sends a change of the settings. After a conflict, it shows them as they now are. @param {string} path @param {unknown} body @param {string} done */
  function change(path, body, done) {
    return attempt(async () => {
      const keepsTyping = body instanceof Blob && isUnsaved;
      const redraw = async (/** @type {unknown} */ answer) => {
        state = /** @type {PressState} */ (answer);
        drawProfile();
        if (!keepsTyping) drawTerms();
        await readFiles();
      };
      await redraw(await post(path, body).catch(async (error) => {
        if (error instanceof Refusal && error.status === 409) await redraw(await get("/api/press"));
        throw error;
      }));
      toast(done);
    }, settingsTrouble);
  }

  function drawProfile() {
    const label = state.profile ? "Upload another profile…" : "Upload the profile…";
    const upload = picker(label, { id: "profile-file", accept: ".icc,.icm" }, ([[name, file]]) =>
      change(address("/api/press/profile", { name }), file, "The profile is set."));
    fill(profile, h("div", { class: "stack" },
      state.profile ? h("p", {}, "The profile is ", h("code", {}, state.profile), ".")
        : h("p", { class: "notice warn" }, "There is no profile yet. Ask your printer for the ICC profile of the press and paper."),
      can("editor") && h("div", { class: "row" }, upload)));
  }

  function drawTerms() {
    const { settings } = state;
    const field = (/** @type {keyof Terms} */ name, /** @type {string} */ label, /** @type {object} */ more) =>
      h("label", { class: "field" }, h("span", {}, label), h("input", { name, value: settings[name], ...more }));
    const check = (/** @type {"marks" | "keep_colors"} */ name, /** @type {string} */ label) =>
      h("label", { class: "check" }, h("input", { name, type: "checkbox", checked: settings[name] }), label);
    const save = h("button", { id: "save-press", disabled: true }, "Save the settings");
    const form = h("form", {}, h("fieldset", { class: "stack", disabled: !can("editor") },
      h("div", { class: "terms" },
        field("condition", "Printing condition", { placeholder: "the profile's own name" }),
        field("bleed", "Bleed", { required: true }),
        field("resolution", "Pixels to the inch", { type: "number", min: 36, max: 4800, required: true }),
        field("signature", "Pages to a sheet", { type: "number", min: 2, max: 128, step: 2, required: true })),
      h("div", { class: "row switches" }, check("marks", "Crop marks"), check("keep_colors", "Text that differs between editions keeps its color"), can("editor") && h("span", { class: "push" }, save))));
    isUnsaved = false;
    form.addEventListener("input", () => {
      [isUnsaved, save.disabled] = [true, false];
      drawStart();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const given = new FormData(form);
      const numbers = { resolution: Number(given.get("resolution")), signature: Number(given.get("signature")) };
      const typed = { condition: given.get("condition"), bleed: given.get("bleed"), ...numbers, marks: given.has("marks"), keep_colors: given.has("keep_colors") };
      change("/api/press", { version: state.version, settings: typed }, "The press settings are saved.");
    });
    fill(terms, form);
  }

  screen.follow((changed) => {
    run = changed;
    return readFiles();
  });
  drawProfile();
  drawTerms();
  fill(view, h("div", { class: "body stack review" },
    h("section", { class: "card stack" }, h("h3", {}, "What the printer asks for"), profile, terms, settingsTrouble),
    h("section", { class: "stack part" }, h("h3", {}, `The printer's files of run ${run.id}`), start, trouble, progress, files)));
  await watch.look();
}

/** @param {Run} run @param {Delivery} delivery */
function delivered(run, { books, diagnostics }) {
  if (books.length === 0) return null;
  const bytes = books.flatMap((book) => book.files).reduce((sum, file) => sum + file.bytes, 0);
  const made = books.find((book) => book.at);
  return h("div", { class: "stack" },
    books.some((book) => book.is_outdated) && h("p", { class: "notice warn" }, "The profile or the settings have changed since these files were made. Make them again to use the new ones."),
    h("div", { class: "row" },
      h("a", { id: "press-all", class: "button primary", href: `/api/runs/${run.id}/press/all`, download: true }, `Download all, with their ${books.length > 1 ? "tickets" : "ticket"} (${size(bytes)})`),
      made?.at && h("span", { class: "muted" }, `Made by ${made.by}, `, when(made.at))),
    diagnostics.length > 0 && problems(diagnostics),
    books.map((book) => bookFiles(run, book)));
}

/** @param {Run} run @param {Book} book */
function bookFiles(run, book) {
  const own = run.editions.filter((it) => it.publication === book.publication && it.base === book.base && it.language === book.language);
  const proofs = [...new Set(own.map((it) => it.pages ?? 0))].sort((a, b) => a - b).join(" or ");
  const rows = book.files.map(({ name, kind, edition, bytes }) => h("tr", {},
    h("td", {}, h("a", { href: address(`/api/runs/${run.id}/press/file`, { name }), download: true }, name.split("/").at(-1))),
    h("td", {}, CONTENTS[kind](edition)),
    h("td", { class: "number nowrap" }, size(bytes))));
  const wholes = book.files.filter((file) => file.kind === "press").map((file) => file.name.split("/").at(-1));
  const advice = wholes.length === 1
    ? ["Send the printer ", h("code", {}, wholes[0]), " and the ticket. The other files matter only when editions share their pages."]
    : "Send the printer the ticket, and either each whole book or, to change only the black plate between editions, all the other files.";
  const filling = proofs === String(book.pages) ? "make" : "and blank ones fill";
  return h("div", { class: "book" },
    h("p", {}, h("strong", {}, `${book.publication} / ${book.base} / ${book.language}`),
      h("span", { class: "muted" }, ` For ${book.condition}. The ${proofs} pages of the proof ${filling} ${count(book.pages / book.signature, "sheet")} of ${book.signature}.`)),
    h("p", { class: "small" }, advice),
    h("table", {}, h("tbody", {}, rows)));
}
