// Finding an item, and saying what was saved.

import { attempt, fill, get, h, kindName, latest, post, Refusal, toast } from "../galley.js";
import { editions } from "./edition.js";

/**
 * @typedef {{id: string, kind: string | null, name: string | null, path: string[]}} Hit
 * @typedef {{change: number | null, version: string}} Saved
 */

let pickers = 0;

/**
 * A search box with a list of suggestions.
 * @param {string} label
 * @param {(hit: Hit) => void} pick
 */
export function itemPicker(label, pick) {
  const id = `picker-${++pickers}`;
  const list = h("ul", { id, class: "picker-list", role: "listbox", "aria-label": label, hidden: true });
  const input = h("input", { type: "search", role: "combobox", placeholder: label, "aria-label": label });
  Object.entries({ "aria-controls": id, "aria-expanded": "false", autocomplete: "off" }).forEach(([name, value]) =>
    input.setAttribute(name, value),
  );
  /** @type {Hit[]} */
  let hits = [];
  let [active, searched, isAwaited] = [0, "", false];

  const open = (/** @type {boolean} */ isOpen) => {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", String(isOpen));
  };
  const take = (/** @type {Hit | undefined} */ hit) => {
    if (!hit) return;
    open(false);
    pick(hit);
  };
  const draw = () => {
    const option = (/** @type {Hit} */ hit, /** @type {number} */ at) =>
      h(
        "li",
        { id: `${id}-${at}`, role: "option", "aria-selected": String(at === active), onclick: () => take(hit) },
        h("span", { class: "grow" }, hit.name ?? hit.path.at(-1) ?? hit.id),
        h("span", { class: "muted small nowrap" }, `${kindName(hit.kind)} ${hit.id}`),
      );
    fill(list, hits.length ? hits.map(option) : h("li", { class: "muted" }, "Nothing is found."));
    input.setAttribute("aria-activedescendant", hits.length ? `${id}-${active}` : "");
  };
  const search = async (/** @type {AbortSignal} */ signal) => {
    const text = input.value.trim();
    const found = text ? await get("/api/items", { text, limit: 10 }, signal) : { items: [] };
    [hits, active, searched] = [/** @type {{items: Hit[]}} */ (found).items, 0, text];
    draw();
    open(text !== "" && document.activeElement === input);
    if (isAwaited) take(hits[0]);
    isAwaited = false;
  };

  input.addEventListener("input", latest(search, undefined, 80));
  input.addEventListener("blur", () => open(false));
  // The box keeps the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      if (!list.hidden) active = (active + (event.key === "ArrowDown" ? 1 : hits.length - 1)) % (hits.length || 1);
      draw();
      open(searched !== "");
    } else if (event.key === "Enter") {
      // A quick typist is ahead of the list.
      isAwaited = searched !== input.value.trim();
      if (!isAwaited) take(hits[active]);
    } else if (event.key === "Escape" && !list.hidden) {
      open(false);
    } else {
      return;
    }
    event.preventDefault();
  });
  return { element: h("div", { class: "picker" }, input, list), input };
}

/**
 * Words that follow what was done, such as ", in all bases". A publication with one base needs none.
 * @param {string[]} bases
 */
export function inBases(bases) {
  const all = new Set(editions().map((it) => it.base));
  if (all.size < 2) return "";
  return [...all].every((it) => bases.includes(it)) ? ", in all bases" : `, only in ${new Intl.ListFormat("en").format(bases)}`;
}

/** @type {(() => Promise<void>)[]} */
let undoable = [];
/** Each Ctrl+Z waits for the one before, since that decides which change is the latest. */
let undoing = Promise.resolve();

/**
 * Says what was done, and offers to take it back.
 * @param {string} message
 * @param {Saved} saved
 * @param {() => Promise<void>} refresh
 */
export function announce(message, saved, refresh) {
  if (saved.change === null) return toast("It was so already, and nothing has changed.");
  const forget = () => (undoable = undoable.filter((it) => it !== undo));
  const undo = async () => {
    if (!undoable.includes(undo)) return;
    await post(`/api/changes/${saved.change}/undo`, {}).catch((error) => {
      // After any other failure this is still the change to take back.
      if (error instanceof Refusal && [409, 422].includes(error.status)) forget();
      throw error;
    });
    forget();
    toast("Undone");
    await refresh();
  };
  undoable.push(undo);
  toast(message, { label: "Undo", run: () => attempt(undo) });
}

/** Takes back the latest change that was made on this page. */
export function undoLast() {
  const result = undoing.then(() => undoable.at(-1)?.());
  undoing = result.catch(() => {});
  return result;
}
