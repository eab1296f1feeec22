// The live proof: a listing as it will print, and why its facts stand where they do.

import { fill, get, h, latest, problems, Refusal } from "../galley.js";
import { onContentChange } from "./colleagues.js";
import { customerSelect } from "./customer.js";
import { choice, onChoice } from "./edition.js";

/**
 * @typedef {{item: string, parent?: string | null, via?: string | null}} Placement
 * @typedef {{stage: string, item: string, message: string}} Note
 * @typedef {{
 *   item: string, png: string, width: number, height: number, focus: [number, number] | null,
 *   is_cut: boolean, has_partial_table: boolean, restriction: string | null,
 *   events: Note[], problems: Parameters<typeof problems>[0],
 * }} Proof
 */

/** Notes about other listings that are listed. */
const MOST_NOTES = 60;
/** As shares of a picture's width: the widest ink that is cropped to, the least that is shown, and the margin after it. */
const [MOST_CROPPED, LEAST_SHOWN, MARGIN] = [0.6, 0.35, 0.02];

/**
 * Fills a pane.
 * @param {HTMLElement} pane
 */
export function proofPane(pane) {
  const [body, failure] = [h("div", { class: "body stack proof" }), h("div", { class: "proof-failure" })];
  const customer = customerSelect(() => refresh());
  fill(pane, h("header", {}, h("h2", {}, "Proof"), customer.select), failure, body);

  /** @type {Placement | null} */
  let shown = null;
  const refresh = latest(async (signal) => {
    if (!shown) return fill(body, h("p", { class: "empty" }, "Choose a listing to see it as it will print."));
    try {
      const proof = /** @type {Proof} */ (await get("/api/listing", { ...choice(), ...customer.query(), ...shown }, signal));
      const figure = await picture(proof);
      if (!signal.aborted) fill(body, restriction(proof), figure, remarks(proof), problems(proof.problems), notes(proof));
    } catch (error) {
      // A picture of another listing, or of how this one was, must not pass for the proof.
      if (!signal.aborted) fill(body);
      const reason = error instanceof Refusal ? error.diagnostics.find((it) => it.code === "not-listed") : null;
      if (!reason) throw error;
      fill(body, h("p", { class: "notice" }, prose(reason.message), "."));
    }
  }, failure);
  onChoice(refresh);
  onContentChange(refresh);
  refresh();
  return {
    /** @param {Placement | null} placement */
    show(placement) {
      shown = placement;
      refresh();
    },
  };
}

/** @param {Proof} proof */
async function picture(proof) {
  const { width, height } = proof;
  const image = h("img", { src: `data:image/png;base64,${proof.png}`, width, height, alt: `${proof.item} in print` });
  // So that the old picture gives way to the new with no blank between.
  await image.decode();
  const share = inkedShare(image);
  image.style.width = `${100 / share}%`;
  const cropped = (/** @type {Node} */ it) => h("span", { class: "proof-crop" }, it);
  const mark = h("span", { class: "proof-mark" });
  const [top, bottom] = proof.focus ?? [0, 0];
  mark.style.top = `${100 * top}%`;
  mark.style.height = `${100 * (bottom - top)}%`;
  const enlarge = () => {
    const close = h("button", { type: "button", onclick: () => dialog.close() }, "Close");
    const large = h("div", { class: "paper" }, cropped(image.cloneNode()));
    /** @type {HTMLDialogElement} */
    const dialog = h("dialog", { class: "proof-large", "aria-label": "The proof, enlarged" }, close, large);
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  };
  return h("button", { type: "button", class: "paper proof-picture", "aria-label": `Enlarge the proof of ${proof.item}`, onclick: enlarge }, cropped(image), mark);
}

/**
 * How much of the picture's width to show. A single tile fills only the first place in its row, and the rest is blank.
 * @param {HTMLImageElement} image
 */
function inkedShare(image) {
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = new OffscreenCanvas(width, height).getContext("2d");
  if (!context) return 1;
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  let right = 0;
  for (let pixel = 0; pixel < width * height; pixel++) {
    const isInked = data[4 * pixel + 3] > 0 && Math.min(data[4 * pixel], data[4 * pixel + 1], data[4 * pixel + 2]) < 250;
    if (isInked) right = Math.max(right, pixel % width);
  }
  const share = right / width + MARGIN;
  return share > MOST_CROPPED ? 1 : Math.max(LEAST_SHOWN, share);
}

/** @param {Proof} proof */
function restriction(proof) {
  return proof.restriction ? h("p", { class: "notice warn" }, prose(proof.restriction)) : null;
}

/** @param {Proof} proof */
function remarks(proof) {
  const remarks = [
    proof.is_cut && "It runs on for more than a column; this is the part around the listing.",
    proof.has_partial_table && "The table has more rows, so its titles and columns may differ in print.",
  ];
  return remarks.filter((it) => it !== false).map((remark) => h("p", { class: "muted small" }, remark));
}

/** @param {Proof} proof */
function notes(proof) {
  /** @type {(events: Note[], withItem: boolean) => HTMLElement} */
  const list = (events, withItem) => {
    const line = (/** @type {Note} */ it) =>
      h("li", { class: verb(it) }, withItem ? h("strong", {}, `${it.item}: `) : null, prose(it.message));
    return h("ul", { class: "proof-notes" }, events.slice(0, MOST_NOTES).map(line));
  };
  const events = merged(proof.events);
  const [own, others] = [events.filter((it) => it.item === proof.item), events.filter((it) => it.item !== proof.item)];
  return [
    h("h3", {}, "What moved, and why"),
    own.length ? list(own, false) : h("p", { class: "muted small" }, "Nothing has moved to or from this listing."),
    others.length
      ? h("details", {}, h("summary", {}, `In the listings around it (${others.length})`), list(others, true))
      : null,
  ];
}

/**
 * A fact that came from several children is told of once.
 * @param {Note[]} events
 */
function merged(events) {
  /** @type {Map<string, {note: Note, sources: string[]}>} */
  const groups = new Map();
  for (const note of events) {
    const source = / came from (.*): /.exec(note.message)?.[1];
    const message = source ? note.message.replace(` from ${source}: `, " from \0: ") : note.message;
    const group = groups.get(note.item + message) ?? { note: { ...note, message }, sources: [] };
    groups.set(note.item + message, group);
    if (source) group.sources.push(source);
  }
  const named = (/** @type {string[]} */ all) => (all.length > 4 ? `all ${all.length} beneath it` : all.join(", "));
  return [...groups.values()].map(({ note, sources }) => ({ ...note, message: note.message.replace("\0", () => named(sources)) }));
}

/** @param {Note} note */
function verb(note) {
  if (note.stage === "suppress") return "went";
  return / stays: /.test(note.message) ? "stays" : "moved";
}

/**
 * Galley's messages put names in backquotes.
 * @param {string} message
 */
export function prose(message) {
  return message.split("`").map((piece, position) => (position % 2 ? h("code", {}, piece) : piece));
}
