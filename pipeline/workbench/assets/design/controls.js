// The controls of the design's forms. Each shows a setting and changes it; an empty one removes the setting.

import { attempt, can, fill, h, options, problems } from "../galley.js";
import { listOf } from "./types.js";

/** @typedef {import("./draft.js").Setting} Setting */
/** @typedef {import("./types.js").Value} Value */
/** @typedef {import("../galley.js").Child} Child */
/** @typedef {readonly (readonly [Value, string])[]} Choices */
/** One part of the screen. `redraw` draws it again, and `show` says which pages belong to it.
 * @typedef {{ draft: import("./draft.js").DesignDraft, redraw: () => void, show: (shown: import("./types.js").Shown) => void }} Form */

let lists = 0;

/** @param {string} title @param {Child[]} children */
export function group(title, ...children) {
  return h("section", { class: "design-group stack" }, h("h2", {}, title), children);
}

/** Controls side by side. @param {Child[]} children */
export function columns(...children) {
  return h("div", { class: "design-columns" }, children);
}

/** @param {Child[]} children */
export function hint(...children) {
  return h("p", { class: "muted small" }, children);
}

/** A control under its label. Problems with the setting appear beneath it. @param {string} label @param {Setting} setting @param {Child[]} children */
export function labelled(label, setting, ...children) {
  return h("div", { "data-key": setting.key }, h("label", { class: "field" }, h("span", {}, label), children));
}

/** @param {string} label @param {Setting} setting @param {string} [placeholder] @param {readonly string[]} [offered] */
export function text(label, setting, placeholder, offered = []) {
  const id = offered.length > 0 ? `offered-${++lists}` : null;
  const input = h("input", { value: listOf(setting.get()).join(", "), placeholder, list: id, autocomplete: "off", "aria-label": label });
  input.addEventListener("input", () => setting.set(input.value.trim() || null));
  return labelled(label, setting, input, id && h("datalist", { id }, offered.map((value) => h("option", { value }))));
}

/** A list of names with commas between them. @param {Setting} setting @returns {Setting} */
export function asList(setting) {
  return { ...setting, set: (value) => setting.set(value ? String(value).split(",").map((it) => it.trim()).filter(Boolean) : null) };
}

/** A drop-down of any values. One that the file has and the list lacks is offered too. @param {string} label @param {Setting} setting @param {Choices} choices */
export function dropDown(label, setting, choices) {
  const code = (/** @type {Value} */ value) => (typeof value === "string" ? value : value === null || value === undefined ? "" : JSON.stringify(value));
  const now = setting.get();
  const all = choices.some(([value]) => code(value) === code(now)) ? choices : [...choices, /** @type {const} */ ([now, code(now)])];
  const element = options(h("select", { "aria-label": label }), all.map(([value, name]) => [code(value), name]), code(now));
  element.addEventListener("change", () => setting.set(all[element.selectedIndex][0]));
  return element;
}

/** @param {string} label @param {Setting} setting @param {Choices} choices */
export function select(label, setting, choices) {
  return labelled(label, setting, dropDown(label, setting, choices));
}

/** @param {readonly (string | number)[]} values @returns {Choices} */
export function plain(values) {
  return values.map((value) => [value, String(value)]);
}

/** @param {string} label @param {Setting} setting @param {boolean} [usual] what holds without the setting */
export function check(label, setting, usual = false) {
  const input = h("input", { type: "checkbox", checked: Boolean(setting.get() ?? usual) });
  input.addEventListener("change", () => setting.set(input.checked === usual ? null : input.checked));
  return h("label", { class: "check" }, input, label);
}

/** A swatch and its code. @param {string} label @param {Setting} setting @param {string} [usual] the color that holds without the setting */
export function color(label, setting, usual = "#ffffff") {
  const swatchOf = () => /#[0-9a-f]{6}\b/i.exec(String(setting.get()))?.[0] ?? usual;
  const swatch = h("input", { type: "color", value: swatchOf(), "aria-label": `Pick: ${label}` });
  const code = h("input", { class: "mono grow", value: setting.get() ?? "", placeholder: "Not set", "aria-label": label, autocomplete: "off" });
  swatch.addEventListener("input", () => setting.set((code.value = swatch.value)));
  code.addEventListener("input", () => {
    setting.set(code.value.trim().replace(/^[0-9a-f]{6}$/i, "#$&") || null);
    swatch.value = swatchOf();
  });
  return labelled(label, setting, h("span", { class: "design-color" }, swatch, code));
}

/** A button that takes files. @param {string} label @param {string} accept @param {(files: File[]) => Promise<unknown>} take */
export function upload(label, accept, take, isMany = false) {
  const [input, failure] = [h("input", { type: "file", accept, multiple: isMany, class: "unseen" }), h("div")];
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length > 0) attempt(() => take(files), failure);
  });
  return can("editor") && h("div", { class: "stack" }, h("label", { class: "button design-upload" }, label, input), failure);
}

/** The same setting, but the form is drawn again when it changes. @param {Setting} setting @param {Form} form @returns {Setting} */
export function redrawing(setting, { redraw }) {
  return { ...setting, set: (value) => (setting.set(value), redraw()) };
}

/** One element of a setting that is a list. @param {Setting} list @param {number} position @returns {Setting} */
export function element(list, position) {
  return { key: list.key, get: () => listOf(list.get())[position], set: (value) => list.set(listOf(list.get()).with(position, value)) };
}

/**
 * The elements of a list, each with buttons that move and remove it.
 * @param {Setting} list @param {Form} form @param {(position: number) => {name: string, content: Child}} describe
 */
export function orderedList(list, form, describe) {
  const { length } = listOf(list.get());
  const row = (/** @type {unknown} */ _, /** @type {number} */ at) => {
    const { name, content } = describe(at);
    /** @param {string} sign @param {string} label @param {number | null} to */
    const button = (sign, label, to) => {
      const onclick = () => {
        const rest = listOf(list.get());
        const [moved] = rest.splice(at, 1);
        redrawing(list, form).set(to === null ? rest : rest.toSpliced(to, 0, moved));
      };
      return h("button", { type: "button", class: "quiet small", "aria-label": label, title: label, disabled: to !== null && (to < 0 || to >= length), onclick }, sign);
    };
    const buttons = [button("↑", `Move ${name} up`, at - 1), button("↓", `Move ${name} down`, at + 1), button("×", `Remove ${name}`, null)];
    return h("li", {}, h("div", { class: "grow" }, content), h("div", { class: "nowrap" }, buttons));
  };
  return h("div", { "data-key": list.key }, h("ol", { class: "design-list" }, Array.from({ length }, row)));
}

/** A drop-down that adds to a list. @param {string} label @param {Setting} list @param {Form} form @param {Choices} choices @param {(value: Value) => Value} [make] */
export function adder(label, list, form, choices, make = (value) => value) {
  const set = (/** @type {Value} */ value) => redrawing(list, form).set([...listOf(list.get()), make(value)]);
  return dropDown(label, { key: "", get: () => null, set }, [[null, `${label}…`], ...choices]);
}

/** A field for a new name, with its button. @param {string} label @param {readonly string[]} taken @param {(name: string) => void} add */
export function namer(label, taken, add) {
  const input = h("input", { class: "grow", "aria-label": label, placeholder: label, required: true, maxlength: 60, autocomplete: "off" });
  const name = () => input.value.trim().replace(/\s+/g, "-");
  input.addEventListener("input", () => {
    const isTaken = taken.some((it) => it.toLowerCase() === name().toLowerCase());
    input.setCustomValidity(isTaken ? "This name is taken." : /^[\p{L}\p{N}_-]+$/u.test(name()) ? "" : "Use letters, digits, - and _.");
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    add(name());
  };
  return h("form", { class: "row", onsubmit }, input, h("button", {}, "Add"));
}

/** Shows each error beneath the control of its setting. @param {HTMLElement} form @param {readonly import("../galley.js").Diagnostic[]} diagnostics */
export function markErrors(form, diagnostics) {
  form.querySelectorAll(".design-error").forEach((it) => it.remove());
  form.querySelectorAll("[aria-invalid]").forEach((it) => it.removeAttribute("aria-invalid"));
  const boxes = [...form.querySelectorAll("div[data-key]")].map((box) => ({ box, key: box.getAttribute("data-key") ?? "" }));
  boxes.sort((a, b) => b.key.length - a.key.length);
  for (const problem of diagnostics.filter((it) => it.severity === "error")) {
    const box = boxes.find(({ key }) => key && `${problem.place.field}.`.startsWith(`${key}.`))?.box;
    if (!box || box.querySelector(".design-error")) continue;
    box.querySelector(":scope > label :is(input:not([type=color]), select)")?.setAttribute("aria-invalid", "true");
    box.append(fill(h("div", { class: "design-error" }), problems([{ ...problem, code: "", place: {}, excerpt: undefined }])));
  }
}
