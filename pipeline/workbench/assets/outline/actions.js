// What can be done to a node, whether by a button, a key or a drag.

import { post, Refusal, toast } from "../galley.js";
import { choice } from "../live/edition.js";
import { announce, inBases } from "../live/items.js";
import { title, under } from "./tree.js";

/**
 * @typedef {import("./tree.js").Node} Node
 * @typedef {import("./tree.js").Entry} Entry
 * @typedef {{parent?: Node, before?: string}} Spot Under a parent or at the top level, before one of its children or last.
 */

/** From the outermost to the leaves. */
const KINDS = ["section", "group", "substance", "product", "text", "image", "insert", "xref"];

/** @param {Entry} entry */
export const printedKind = (entry) => (entry.as === "xref" ? "xref" : entry.kind);

/**
 * For offering only what can work. The server has the last word.
 * @param {Entry} parent
 * @param {string} kind
 */
export function canHold(parent, kind) {
  const outer = KINDS.indexOf(printedKind(parent));
  return outer === 0 || (outer < KINDS.indexOf("product") && KINDS.indexOf(kind) > outer);
}

/**
 * Whether it stands where it is put, and not by its name.
 * @param {{sort: string}} parent
 * @param {string} kind
 */
export const isNumbered = (parent, kind) => parent.sort === "manual" || ["text", "image", "insert"].includes(kind);

const BY_NAME = "These are sorted by name. To move them, choose their parent and set its order to “By hand”.";

/**
 * Why a node cannot be put in order among its siblings, or null if it can.
 * @param {Node} node
 */
export function whyNoOrder({ entry, level }) {
  if (entry.left_out === "moved") return "It has been moved to another place.";
  if (entry.parent !== null) return isNumbered(level, printedKind(entry)) ? null : BY_NAME;
  if (level.total === 1) return "It is the top of the outline.";
  const loose = level.sort === "alphabetical" && level.children.find((it) => !it.left_out && printedKind(it) !== "section");
  return loose ? `The top level is sorted by name, because ${title(loose)} is not a section. Exclude that, or give it a parent under Content.` : null;
}

/**
 * Why a node cannot be picked up, or null if it can. One at the top level can only move within that level.
 * @param {Node} node
 */
export const whyNoMove = (node) => (node.entry.parent === null || node.entry.left_out === "moved" ? whyNoOrder(node) : null);

/**
 * Why a node cannot go one step up or down, or null if it can.
 * @param {Node} node
 * @param {-1 | 1} step
 */
export function whyNoStep(node, step) {
  const { entry, level, index } = node;
  const [position, other, why] = [level.offset + index + step, level.children[index + step], whyNoOrder(node)];
  if (why) return why;
  if (position < 0 || position >= level.total) return `It is the ${step < 0 ? "first" : "last"}.`;
  return other && entry.parent !== null && !isNumbered(level, printedKind(other)) ? "Texts and images stand before all that is sorted by name." : null;
}

/**
 * @param {Node} parent
 * @param {Node} node
 */
const isParent = (parent, node) => JSON.stringify(parent.path) === JSON.stringify(node.path.slice(0, -1));

/** @typedef {{bases: string[], passed_over: string[], notes: string[]}} Reach */

/**
 * Says what was done, in which bases, and what followed from it.
 * @param {string} message
 * @param {Reach} reach
 */
function withReach(message, { bases, passed_over: others, notes }) {
  const rest = others.length ? `Nothing changed in ${new Intl.ListFormat("en").format(others)}, where the outline differs here.` : "";
  return [`${message}${inBases(bases)}.`, rest, ...notes].filter(Boolean).join(" ");
}

export class Actions {
  /** @type {Node | null} The node that has been picked up. */
  carried = null;
  /** Keys that are pressed in a row have to act in a row. */
  #queue = Promise.resolve();

  /**
   * @param {import("./tree.js").Tree} tree
   * @param {() => boolean} isForOneBase
   * @param {() => void} onCarry
   */
  constructor(tree, isForOneBase, onCarry) {
    this.tree = tree;
    this.isForOneBase = isForOneBase;
    this.onCarry = onCarry;
  }

  /** @param {() => Promise<void> | void} step */
  inTurn(step) {
    const result = this.#queue.then(step);
    this.#queue = result.catch(() => {});
    return result;
  }

  /**
   * A node as the tree has it now. A button or a dialog may have been drawn before the last change.
   * @param {Node} node
   */
  fresh(node) {
    return this.tree.nodeAt(node.path) ?? node;
  }

  /**
   * The last names on a path, which tell one place of an item from another.
   * @param {string[]} path
   */
  nameOf(path) {
    const nodes = path.flatMap((_, depth) => this.tree.nodeAt(path.slice(0, depth + 1)) ?? []);
    return nodes.slice(nodes.at(-1)?.entry.kind === "section" ? -1 : -2).map((it) => title(it.entry)).join(" › ");
  }

  /**
   * @param {Record<string, unknown>} change
   * @param {Node} seen the node that the person had in view
   * @param {string[]} above the path of the parent that the changed node is then under
   * @param {string} message
   */
  async save(change, seen, above, message) {
    const body = { ...choice(), only_base: this.isForOneBase(), from: this.fresh(seen).level.version, change };
    try {
      const saved = /** @type {import("../live/items.js").Saved & {item: string, reach: Reach}} */ (await post("/api/outline/changes", body));
      await this.tree.reload([...above, saved.item]);
      announce(withReach(message, saved.reach), saved, () => this.tree.reload(seen.path));
    } catch (error) {
      const isStale = error instanceof Refusal && (error.status === 409 || error.diagnostics[0]?.code === "not-placed");
      if (isStale) await this.tree.reload(seen.path);
      throw error;
    }
  }

  /**
   * @param {Node} node
   * @param {Record<string, unknown>} change
   * @param {string} verb
   */
  onNode(node, change, verb) {
    const [{ item, parent, via }, above] = [node.entry, node.path.slice(0, -1)];
    const message = `${verb} ${title(node.entry)}${parent ? ` under ${this.nameOf(above)}` : ""}`;
    return this.save({ item, parent, via, ...change }, node, above, message);
  }

  /** @param {Node} node */
  toggle(node) {
    const isOut = node.entry.left_out === "excluded" || node.entry.left_out === "moved";
    return this.onNode(node, { do: isOut ? "include" : "exclude" }, isOut ? "Included" : "Excluded");
  }

  /**
   * @param {Node} node
   * @param {Spot} spot
   */
  move(node, { parent, before }) {
    const above = parent?.path ?? [];
    const to = under(above);
    const change = { do: "move", item: node.entry.item, ...under(node.path.slice(0, -1)), to: to.parent, to_via: to.via, before };
    const where = parent ? `${isParent(parent, node) ? "within" : "to"} ${this.nameOf(above)}` : "within the top level";
    return this.save(change, node, above, `Moved ${title(node.entry)} ${where}`);
  }

  /**
   * @param {Node} node
   * @param {-1 | 1} step
   */
  async nudge(node, step) {
    const why = whyNoOrder(node);
    if (why) return toast(why);
    const spot = whyNoStep(node, step) ? null : await this.beside(node, step < 0 ? -1 : 2);
    if (spot) await this.move(node, spot);
  }

  /**
   * The spot before the sibling that is `distance` further on, which may not be loaded yet.
   * @param {Node} node
   * @param {number} distance
   * @returns {Promise<Spot | null>}
   */
  async beside(node, distance) {
    const { level, index, path } = node;
    const parent = this.tree.nodeAt(path.slice(0, -1));
    const position = level.offset + index + distance;
    if (!parent && path.length > 1) return null;
    const before = position < level.total ? level.children[index + distance] ?? (await this.tree.peek(path.slice(0, -1), position)) : null;
    return { parent, before: before?.item };
  }

  /** @param {Node | null} node */
  carry(node) {
    this.carried = node && !whyNoMove(node) ? node : null;
    this.onCarry();
  }

  /**
   * Whether a node could go under a parent. Without one, the top level is meant.
   * @param {Node} node
   * @param {Node | undefined} parent
   */
  fits(node, parent) {
    const [{ entry }, kind] = [node, printedKind(node.entry)];
    if (!parent || entry.parent === null) return !parent && entry.parent === null && !whyNoOrder(node);
    if ([entry, parent.entry].some((it) => it.left_out === "moved")) return false;
    if (!canHold(parent.entry, kind) || (kind !== "xref" && parent.path.includes(entry.item))) return false;
    return !isParent(parent, node) || isNumbered(parent.entry, kind);
  }

  /**
   * Where the carried node can be put down, given the selected one.
   * @param {Node | undefined} target
   * @returns {{inside?: Spot, before?: Spot}}
   */
  spots(target) {
    const [node, parent] = [this.carried, target && this.tree.nodeAt(target.path.slice(0, -1))];
    if (!node || !target) return {};
    const isOther = target.entry.item !== node.entry.item;
    return {
      inside: this.fits(node, target) ? { parent: target } : undefined,
      before: isOther && this.fits(node, parent) ? { parent, before: target.entry.item } : undefined,
    };
  }

  /** Why the carried node cannot be put down at some spot. */
  whyNoSpot() {
    if (this.carried?.entry.parent === null) return "A section of the top level moves only within that level. To put it inside another, give it a parent under Content.";
    return `${this.carried ? title(this.carried.entry) : "It"} cannot go there.`;
  }

  /** @param {Spot | undefined} spot */
  async putDown(spot) {
    if (!this.carried) return;
    if (!spot) return toast(this.whyNoSpot());
    await this.move(this.carried, spot);
    this.carry(null);
  }
}
