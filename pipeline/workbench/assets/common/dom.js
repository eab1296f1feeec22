// Making and finding elements.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{ readonly length: number, readonly [position: number]: Child } & Iterable<unknown>} Children */
/**
 * @typedef {{ [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => unknown }
 *   & Record<string, unknown>} Attributes
 */

/**
 * An element. An attribute that is false, null or undefined is left out, but for `aria-*`, where false is a value.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes | null} [attributes] @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes, ...children) {
  const element = fill(document.createElement(tag), children);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), (event) => value(event));
    else if (name === "value" && (tag === "textarea" || tag === "select")) Object.assign(element, { value });
    else if (typeof value === "boolean" && !/^(aria-|draggable|spellcheck)/.test(name)) element.toggleAttribute(name, value);
    else element.setAttribute(name, String(value));
  }
  return element;
}

/** Replaces an element's children. @template {Element} T @param {T} element @param {Child[]} children */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  /** @param {Child} child */
  const add = (child) => {
    if (child instanceof Node) fragment.append(child);
    else if (typeof child === "string" || typeof child === "number") fragment.append(String(child));
    else if (child) Array.from(/** @type {ArrayLike<Child>} */ (child)).forEach(add);
  };
  add(children);
  element.replaceChildren(fragment);
  return element;
}

/** @template {Element} T @param {string} id @param {new () => T} kind @returns {T} */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${kind.name} #${id}`);
}

/**
 * Fills a drop-down with values, or with pairs of a value and its label.
 * @param {HTMLSelectElement} select @param {readonly (string | readonly string[])[]} choices @param {string | null} [chosen]
 */
export function options(select, choices, chosen) {
  const pairs = choices.map((choice) => (typeof choice === "string" ? [choice, choice] : choice));
  return fill(select, pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

/** Lets Up, Down, Home and End move the focus among a container's elements. @param {HTMLElement} container @param {string} selector */
export function arrows(container, selector) {
  container.addEventListener("keydown", (event) => {
    const all = [...container.querySelectorAll(selector)].filter((element) => element.checkVisibility());
    const from = all.findIndex((element) => element === event.target);
    const to = { ArrowUp: from - 1, ArrowDown: from + 1, Home: 0, End: all.length - 1 }[event.key];
    if (from < 0 || to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const next = all[to];
    if (next instanceof HTMLElement) next.focus();
  });
}
