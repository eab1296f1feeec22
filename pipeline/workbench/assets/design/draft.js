// The saved design, and the edits that are not yet saved. The edits outlast a reload of the tab.

import { get } from "../galley.js";
import { choice } from "../live/edition.js";
import { isSame, SETTINGS, STYLE, tableOf, valueAt } from "./types.js";

/** @typedef {import("./types.js").Value} Value */
/** @typedef {import("./types.js").Design} Design */
/** @typedef {import("./types.js").Edit} Edit */
/** @typedef {{ versions: import("./types.js").Versions, settings: Value, style: string }} Origin */
/** A setting that a control shows and changes. @typedef {{ key: string, get: () => Value, set: (value: Value) => void }} Setting */

const STORED = "galley.design";

export class DesignDraft {
  /** @type {Edit[]} */
  edits = [];
  /** The design as it was when the first of the edits was made. @type {Origin} */
  origin;
  /** The page style as the last preview gave it, and the edits that this was for. */
  #previewed;
  #onChange;

  /** @param {Design} saved @param {() => void} onChange */
  constructor(saved, onChange) {
    this.saved = saved;
    this.#onChange = onChange;
    this.origin = originOf(saved);
    this.#previewed = { style: saved.style, edits: "[]" };
    Object.assign(this, JSON.parse(sessionStorage.getItem(STORED) ?? "{}"));
  }

  /** @param {AbortSignal} [signal] */
  static async read(signal) {
    return /** @type {Design} */ (await get("/api/design", choice(), signal));
  }

  /** Takes a newer state of the files. Edits go on counting from the state that they began in. @param {Design} saved */
  update(saved) {
    this.saved = saved;
    if (this.edits.length > 0) return;
    [this.origin, this.#previewed] = [originOf(saved), { style: saved.style, edits: "[]" }];
  }

  /** Counts the edits from the present state of the files, and keeps those that are wanted. @param {Design} saved @param {(edit: Edit) => boolean} isKept */
  restart(saved, isKept) {
    const kept = this.edits.filter(isKept);
    this.edits = [];
    this.update(saved);
    this.#keep(kept);
  }

  get style() {
    return this.#previewed.style;
  }

  /** @param {import("./types.js").Style} style @param {Edit[]} edits */
  notePreview(style, edits) {
    this.#previewed = { style, edits: JSON.stringify(edits.filter((it) => it.file === STYLE)) };
  }

  /** The text of the page style, or null while only the server could tell it. */
  get styleText() {
    const edits = this.edits.filter((it) => it.file === STYLE);
    if (edits.every((it) => it.key.length === 0)) return String(edits[0]?.value ?? this.saved.style.text);
    return JSON.stringify(edits) === this.#previewed.edits ? this.style.text : null;
  }

  /** @param {string} file @param {string[]} key @returns {Setting} */
  setting(file, ...key) {
    const isOwn = (/** @type {Edit} */ edit) => edit.file === file && isSame(edit.key, key);
    const beneath = () => (key.length > 0 ? valueAt(this.#values(file), key) : this.saved.style.text);
    return {
      key: key.join("."),
      get: () => (this.edits.find(isOwn) ?? { value: beneath() }).value,
      set: (value) => {
        // The text of the page style has the single rules' edits in it already.
        const others = this.edits.filter((edit) => (key.length > 0 ? !isOwn(edit) : edit.file !== file));
        const isSaved = isSame(value, beneath()) && !(key.length > 0 && file === STYLE && this.#hasStyleText());
        this.#keep(isSaved ? others : [...others, { file, key, value: value ?? null }]);
      },
    };
  }

  /** The names of the settings beneath a key. @param {string} file @param {string[]} key */
  names(file, ...key) {
    const edited = this.edits.filter((it) => it.file === file && it.key.length > 0 && isSame(it.key.slice(0, -1), key));
    const all = new Set([...Object.keys(tableOf(valueAt(this.#values(file), key))), ...edited.map((it) => it.key[key.length])]);
    return [...all].filter((name) => this.setting(file, ...key, name).get() !== null);
  }

  #hasStyleText() {
    return this.edits.some((it) => it.key.length === 0);
  }

  /** @param {string} file */
  #values(file) {
    if (file === SETTINGS) return this.saved.settings;
    if (this.edits.some((it) => it.key.length === 0 && !it.value)) return {};
    return this.#hasStyleText() ? this.style.values : this.saved.style.values;
  }

  /** @param {Edit[]} edits */
  #keep(edits) {
    this.edits = edits;
    if (edits.length > 0) sessionStorage.setItem(STORED, JSON.stringify({ edits, origin: this.origin }));
    else sessionStorage.removeItem(STORED);
    this.#onChange();
  }
}

/** @param {Design} design @returns {Origin} */
function originOf({ versions, settings, style }) {
  return { versions, settings, style: style.text };
}

/**
 * One key of a setting that is a table.
 * @param {Setting} parent @param {string} name @param {boolean} [keepsEmpty] whether the table stays without keys @returns {Setting}
 */
export function member(parent, name, keepsEmpty = false) {
  return {
    key: `${parent.key}.${name}`,
    get: () => valueAt(parent.get(), [name]),
    set(value) {
      const entries = Object.entries({ ...tableOf(parent.get()), [name]: value }).filter(([, it]) => (it ?? null) !== null);
      parent.set(entries.length > 0 || keepsEmpty ? Object.fromEntries(entries) : null);
    },
  };
}
