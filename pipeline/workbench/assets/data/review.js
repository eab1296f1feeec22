// Shows what an upload would change, and confirms or discards it.

import { Refusal, attempt, badge, byId, count, fill, h, latest, options, post, problems } from "../galley.js";
import { differences, staleTranslations } from "./differences.js";
import { missingList } from "./missing.js";
import { discard } from "./sending.js";

/** @typedef {import("../galley.js").Diagnostic} Diagnostic */
/** @typedef {{ name: string, place: string | null, replaces: string[], adds: string[] }} Placing */
/** @typedef {{ path: string, effect: "new" | "replaced" | "removed" | "same" }} FileOutcome */
/** @typedef {{ id: string, who: string, when: string, takes_back: string | null, files: FileOutcome[], pictures: number }} UploadRecord */
/**
 * @typedef {object} Preview
 * @property {string | null} version
 * @property {Placing[]} placings
 * @property {FileOutcome[]} files
 * @property {Diagnostic[]} errors
 * @property {Diagnostic[]} warnings
 * @property {Diagnostic[]} shrinks
 * @property {Diagnostic[]} flagged
 * @property {boolean} changes_content
 * @property {boolean} is_reordered
 * @property {import("./differences.js").Table[]} tables
 * @property {import("./differences.js").Table} stale
 * @property {import("./differences.js").Pictures} pictures
 * @property {import("./missing.js").Missing[]} missing_pictures
 */

const [box, footer] = [byId("review", HTMLElement), byId("decision", HTMLElement)];

/**
 * Reviews an upload until it is confirmed, which gives its record, or discarded, which gives null.
 * @param {string} id @param {string} title @param {import("./sending.js").Chosen} files @param {Record<string, string>} places
 * @returns {Promise<UploadRecord | null>}
 */
export function review(id, title, files, places) {
  const [failure, notice, body] = [h("div"), h("div"), h("div", { class: "stack" })];
  const heading = h("h2", { tabindex: -1 }, title);
  fill(box, h("div", {}, heading, h("p", { class: "muted" }, "Nothing has been changed yet.")), failure, notice, body);
  box.hidden = footer.hidden = false;
  heading.focus();

  return new Promise((resolve) => {
    let isOpen = true;
    /** @param {UploadRecord | null} record */
    const close = (record) => {
      isOpen = false;
      box.hidden = footer.hidden = true;
      fill(box);
      resolve(record);
    };
    const giveUp = () => {
      close(null);
      discard(id);
    };
    const dismiss = h("button", { id: "discard", type: "button", class: "push", onclick: giveUp }, "Discard");

    const look = latest(async (signal) => {
      fill(footer, dismiss);
      fill(body, h("div", { class: "card stack" }, "Working out what would change…", h("progress", { "aria-label": "Working" })));
      const asked = post(`/api/uploads/${id}/preview`, { places }, signal);
      const preview = /** @type {Preview} */ (await asked.catch((error) => {
        if (!signal.aborted) fill(body, h("div", {}, h("button", { type: "button", onclick: look }, "Try again")));
        throw error;
      }));
      if (!isOpen) return;
      fill(body, placings(preview, place), findings(preview, files));
      fill(footer, decision(preview, dismiss, (allowShrink) => confirm(preview.version, allowShrink)));
    }, failure);

    /** Keeps the other files where they are shown. @param {Placing[]} all @param {string} name @param {string} path */
    function place(all, name, path) {
      for (const other of all) if (other.place) places[other.name] = other.place === path ? "" : other.place;
      places[name] = path;
      fill(notice);
      look();
    }

    /** @param {string | null} version @param {boolean} allowShrink */
    function confirm(version, allowShrink) {
      return attempt(async () => {
        const controls = [...footer.querySelectorAll("button"), ...body.querySelectorAll("select")];
        controls.forEach((control) => (control.disabled = true));
        try {
          close(/** @type {UploadRecord} */ (await post(`/api/uploads/${id}/confirm`, { places, version, allow_shrink: allowShrink })));
        } catch (error) {
          box.scrollIntoView();
          if (!(error instanceof Refusal && error.diagnostics[0]?.code === "upload-conflict")) throw error;
          const words = "The project has changed since you looked, so nothing was done. This is what the upload would change now.";
          fill(notice, h("p", { id: "conflict", class: "notice warn", role: "alert" }, words));
          look();
        } finally {
          controls.forEach((control) => (control.disabled = false));
        }
      }, failure);
    }
    look();
  });
}

/** Says where each data file goes. @param {Preview} preview @param {(all: Placing[], name: string, path: string) => void} place */
function placings({ placings: all, files }, place) {
  const chosen = all.map(({ name, place: path, replaces, adds }) => {
    const select = h("select", { "aria-label": `The place of ${name}` });
    select.addEventListener("change", () => place(all, name, select.value));
    const choices = [...replaces.map((it) => [it, `replaces ${it}`]), ...adds.map((it) => [it, `is added as ${it}`]), ["", "is left out"]];
    return [h("strong", {}, name), options(select, choices, path ?? "")];
  });
  const words = { new: "is added", replaced: "is replaced", removed: "is removed", same: "is the same" };
  const others = files.filter((file) => file.effect === "same" || all.every((it) => it.place !== file.path));
  const lines = [...chosen, ...others.map((file) => [h("strong", {}, file.path), h("span", {}, words[file.effect])])];
  return lines.length > 0 && h("div", { class: "card placings" }, lines);
}

/** @param {Preview} preview @param {import("./sending.js").Chosen} files */
function findings(preview, files) {
  const { errors, shrinks, flagged, warnings } = preview;
  const leftOut = warnings.filter((it) => ["file-left-out", "invalid-file-name"].includes(it.code));
  const others = warnings.filter((it) => !leftOut.includes(it));
  /** @param {string} id @param {string} title @param {Diagnostic[]} list @param {string} [remark] */
  const card = (id, title, list, remark) => list.length > 0
    && h("section", { id, class: "card stack" }, h("div", {}, h("h2", {}, title), remark && h("p", { class: "muted" }, remark)), problems(list));
  const listed = differences(preview.tables, preview.pictures, files);
  const remark = !preview.version ? "Nothing would change."
    : preview.is_reordered ? "The order of some items or packages changes."
    : preview.tables.length > 0 ? null
    : preview.changes_content ? "The loaded data changes, but no item, fact, package or price that you see."
    : preview.files.some((file) => file.effect !== "same") && "The files change, but what is loaded from them stays the same.";
  return [
    card("errors", "This would not load", errors, "Correct the file and upload it again."),
    card("shrinks", "Much would be removed", shrinks, "An export that was cut short, or filtered, looks like this."),
    card("flagged", "People's edits that would be flagged", flagged, "No edit is lost. Each is marked in its item, to be kept or reverted."),
    staleTranslations(preview.stale),
    card("left-out", "Files that are left out", leftOut),
    preview.missing_pictures.length > 0 && h("section", { id: "missing-pictures", class: "card stack" },
      h("div", {}, h("h2", {}, "New pictures that are not there yet"), h("p", { class: "muted" }, "After this upload, add them under these names, or fetch those that have an address.")),
      missingList(preview.missing_pictures, { hasLinks: false })),
    errors.length === 0 && remark && h("p", { id: "remark", class: "notice" }, remark),
    others.length > 0 && h("details", { id: "warnings", class: "card" },
      h("summary", {}, badge(count(others.length, "warning"), "warn"), " about the data as it would be"), problems(others)),
    listed,
  ];
}

/** @param {Preview} preview @param {HTMLElement} dismiss @param {(allowShrink: boolean) => unknown} confirm */
function decision({ version, shrinks }, dismiss, confirm) {
  if (!version) return dismiss;
  const agreed = h("input", { id: "agree", type: "checkbox" });
  const button = h("button", { id: "confirm", type: "button", class: "primary", disabled: shrinks.length > 0, onclick: () => confirm(agreed.checked) }, "Confirm");
  agreed.addEventListener("change", () => (button.disabled = !agreed.checked));
  const remark = shrinks.length > 0
    ? h("label", { class: "check" }, agreed, "The removed rows are meant to go")
    : h("span", { class: "muted" }, "Replaced files are kept, and can be put back.");
  return [remark, dismiss, button];
}
