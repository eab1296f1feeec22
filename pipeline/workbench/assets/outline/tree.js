// The tree: which levels are open, what of them is loaded, and the rows that show it.

import { attempt, badge, fill, get, h, kindName } from "../galley.js";
import { choice } from "../live/edition.js";

/**
 * @typedef {{
 *   item: string, parent: string | null, via: string | null, kind: string, name: string | null, summary: string | null,
 *   origin: "home" | "row" | "select", as: "full" | "xref", children: number, left_out: string | null,
 *   note: string | null, restricted_in: string[],
 *   sort: "alphabetical" | "manual", table: string | null, select: string | null,
 * }} Entry
 * @typedef {{
 *   sort: "alphabetical" | "manual", total: number, offset: number, children: Entry[], version: string,
 *   problems: Parameters<typeof import("../galley.js").problems>[0],
 * }} Level
 * @typedef {{path: string[], entry: Entry, level: Level, index: number}} Node `index` is in `level.children`.
 * @typedef {{key: string, path: string[], node?: Node, more?: "earlier" | "later", element: HTMLElement}} Row
 */

const PAGE = 100;
/** The most that the server gives at once. */
const MOST = 1000;

/** @type {Record<string, string>} The badge for each reason. A node beneath one that is left out needs none. */
const LEFT_OUT = {
  excluded: "excluded",
  "taken-out": "excluded elsewhere",
  moved: "moved",
  discontinued: "retired",
  restricted: "restricted",
  outside: "not in the range",
  emptied: "empty",
};

/**
 * How the API names the place under the last item of a path.
 * @param {string[]} path
 */
export function under(path) {
  const above = path.slice(0, -1).map((id) => id.replace(/[\\/]/g, "\\$&"));
  return { parent: path.at(-1), via: path.length ? `/${above.join("/")}` : undefined };
}

/**
 * The ids in a `via`.
 * @param {string} via
 */
export const idsIn = (via) => (via.match(/(\\.|[^\\/])+/g) ?? []).map((id) => id.replace(/\\(.)/g, "$1"));

/** @param {Entry} entry */
export const title = (entry) => entry.name ?? entry.item;

/** @param {string[]} path */
const keyOf = (path) => JSON.stringify(path);

export class Tree {
  /** @type {Map<string, Level>} The open levels, by the path of their parent. */
  levels = new Map();
  /** @type {Row[]} */
  rows = [];
  current = "";
  /** Answers to requests from before a reload are dropped. */
  #generation = 0;
  #nearEnd = new IntersectionObserver((seen) => {
    const row = this.rowAt(seen.find((it) => it.isIntersecting)?.target ?? null);
    if (row) attempt(() => this.extend(row));
  });

  /**
   * @param {HTMLElement} element
   * @param {(node: Node | undefined) => void} onSelect
   */
  constructor(element, onSelect) {
    this.element = element;
    this.onSelect = onSelect;
  }

  get row() {
    return this.rows.find((row) => row.key === this.current);
  }

  /** @param {EventTarget | null} target */
  rowAt(target) {
    const element = target instanceof Element ? target.closest("[role=treeitem]") : null;
    return this.rows.find((row) => row.element === element);
  }

  /** @param {string[]} path */
  nodeAt(path) {
    return this.rows.find((row) => row.key === keyOf(path))?.node;
  }

  /** @param {string[]} path */
  levelOf(path) {
    return this.levels.get(keyOf(path));
  }

  /**
   * @param {string[]} path
   * @param {{offset?: number, limit?: number, around?: string}} window
   */
  async #fetch(path, window) {
    return /** @type {Level} */ (await get("/api/outline", { ...choice(), ...under(path), limit: PAGE, ...window }));
  }

  /**
   * @param {string[]} path
   * @param {number} offset
   */
  async peek(path, offset) {
    return (await this.#fetch(path, { offset, limit: 1 })).children[0];
  }

  /** @param {string[]} path */
  async open(path) {
    const [generation, level] = [this.#generation, await this.#fetch(path, {})];
    if (generation !== this.#generation) return;
    this.levels.set(keyOf(path), level);
    this.draw();
  }

  /** @param {string[]} path */
  close(path) {
    const isWithin = (/** @type {string[]} */ other) => path.every((id, depth) => other[depth] === id);
    const wasWithin = isWithin(this.row?.path ?? []);
    [...this.levels.keys()].filter((key) => isWithin(JSON.parse(key))).forEach((key) => this.levels.delete(key));
    this.draw();
    if (wasWithin) this.select(this.rows.find((row) => row.key === keyOf(path)));
  }

  /**
   * Loads the page before or after those that a level has.
   * @param {Row} row
   */
  async extend({ path, more, key }) {
    const level = this.levelOf(path);
    if (!level) return;
    const { offset, children } = level;
    const start = more === "later" ? offset + children.length : Math.max(0, offset - PAGE);
    const page = await this.#fetch(path, { offset: start, limit: more === "later" ? PAGE : offset - start });
    if (this.levelOf(path) !== level) return;
    const fresh = page.children.filter((it) => children.every((known) => known.item !== it.item));
    const joined = more === "later" ? [...children, ...fresh] : [...fresh, ...children];
    this.levels.set(keyOf(path), { ...level, total: page.total, offset: Math.min(offset, start), children: joined });
    this.draw();
    const next = more === "later" ? fresh[0] : fresh.at(-1);
    if (this.current === key && next) this.select(this.rows.find((it) => it.key === keyOf([...path, next.item])));
  }

  /**
   * Loads every open level again, opens those on the way to `path`, and selects its node or the nearest above it.
   * @param {string[]} path
   */
  async reload(path) {
    const generation = ++this.#generation;
    const ways = [[], ...path.map((_, depth) => path.slice(0, depth))].map(keyOf);
    const load = async (/** @type {string} */ key) => {
      const [parent, old] = [/** @type {string[]} */ (JSON.parse(key)), this.levels.get(key)];
      const wanted = ways.includes(key) ? path[parent.length] : undefined;
      const has = (/** @type {Level} */ level) => !wanted || level.children.some((it) => it.item === wanted);
      const limit = Math.min(MOST, Math.max(PAGE, old?.children.length ?? 0));
      // An open level may be that of an item which is gone.
      const kept = old && (await this.#fetch(parent, { offset: old.offset, limit }).catch(() => undefined));
      if (kept && has(kept)) return /** @type {const} */ ([key, kept]);
      return ways.includes(key) ? /** @type {const} */ ([key, await this.#fetch(parent, { around: wanted })]) : null;
    };
    const levels = await Promise.all([...new Set([...this.levels.keys(), ...ways])].map(load));
    if (generation !== this.#generation) return;
    this.levels = new Map(levels.filter((it) => it !== null));
    this.draw();
    const keys = [keyOf(path), ...ways.toReversed()];
    const row = keys.map((key) => this.rows.find((it) => it.key === key)).find(Boolean) ?? this.rows[0];
    const [box, view] = [row?.element.getBoundingClientRect(), this.element.getBoundingClientRect()];
    if (box && (box.top < view.top || box.bottom > view.bottom)) row?.element.scrollIntoView({ block: "center" });
    this.select(row);
  }

  /** @param {Row | undefined} row */
  select(row) {
    this.row?.element.setAttribute("aria-selected", "false");
    this.current = row?.key ?? "";
    this.#mark();
    row?.element.scrollIntoView({ block: "nearest" });
    this.onSelect(row?.node);
  }

  #mark() {
    this.row?.element.setAttribute("aria-selected", "true");
    this.element.setAttribute("aria-activedescendant", this.row?.element.id ?? "");
  }

  draw() {
    this.rows = [];
    this.#nearEnd.disconnect();
    this.#addLevel([]);
    this.rows.forEach((row, position) => (row.element.id = `row-${position}`));
    fill(this.element, this.rows.map((row) => row.element));
    this.#mark();
  }

  /** @param {string[]} parent */
  #addLevel(parent) {
    const level = this.levelOf(parent);
    if (!level) return;
    this.#addPager(parent, "earlier", level.offset);
    level.children.forEach((entry, index) => {
      const path = [...parent, entry.item];
      const node = { path, entry, level, index };
      this.rows.push({ key: keyOf(path), path, node, element: nodeRow(node, this.levels.has(keyOf(path))) });
      this.#addLevel(path);
    });
    this.#addPager(parent, "later", level.total - level.offset - level.children.length);
  }

  /**
   * @param {string[]} path
   * @param {"earlier" | "later"} more
   * @param {number} count
   */
  #addPager(path, more, count) {
    if (count <= 0) return;
    const text = `${count.toLocaleString("en")} ${more === "later" ? "more" : "before these"}…`;
    const element = indented(path.length + 1, { class: `tree-more ${more}` }, [text]);
    this.rows.push({ key: `${keyOf(path)} ${more}`, path, more, element });
    if (more === "later") this.#nearEnd.observe(element);
  }
}

/**
 * @param {number} depth
 * @param {Record<string, string | undefined>} attributes
 * @param {(HTMLElement | string | null)[]} content
 */
function indented(depth, attributes, content) {
  const element = h("div", { role: "treeitem", "aria-level": depth, "aria-selected": "false", ...attributes }, content);
  element.style.setProperty("--depth", String(depth - 1));
  return element;
}

/**
 * @param {Node} node
 * @param {boolean} isOpen
 */
function nodeRow({ path, entry, level, index }, isOpen) {
  const kind = entry.as === "xref" ? "xref" : entry.kind;
  const why = entry.left_out ? LEFT_OUT[entry.left_out] : entry.restricted_in.length > 0 && `restricted in ${entry.restricted_in.join(", ")}`;
  const attributes = {
    class: entry.left_out ? "left-out" : "",
    "data-item": entry.item,
    "data-parent": entry.parent ?? "",
    "data-via": entry.via ?? "",
    title: entry.note ?? undefined,
    "aria-expanded": entry.children ? String(isOpen) : undefined,
    "aria-posinset": String(level.offset + index + 1),
    "aria-setsize": String(level.total),
  };
  return indented(path.length, attributes, [
    h("span", { class: "tree-twist" }),
    h("span", { class: `tree-kind ${kind}`, role: "img", "aria-label": kindName(kind), title: kindName(kind) }),
    h("span", { class: "tree-name" }, entry.name ?? (entry.kind === "product" ? entry.item : entry.summary ?? entry.item)),
    h("span", { class: "tree-summary" }, entry.kind !== "product" ? "" : entry.name ? entry.item : entry.summary),
    entry.origin === "home" ? null : badge(entry.origin === "row" ? "placed" : "by query", "info"),
    entry.select ? badge("query", "info") : null,
    entry.table ? badge(`table: ${entry.table}`) : null,
    why ? badge(why, "warn") : null,
    h("span", { class: "tree-count" }, entry.children ? entry.children.toLocaleString("en") : ""),
  ]);
}
