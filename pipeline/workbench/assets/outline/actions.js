// What can be done to a node, whether by a button, a key or a drag.

import { post, Refusal, toast } from "../galley.js";
import { choice } from "../live/edition.js";
import { announce, inBases } from "../live/items.js";
import { title, under } from "./tree.js";

/**
 * @typedef {import("./tree.js").Node} Node
 * @typedef {import("./tree.js").Entry} Entry
 * @typedef {{parent: Node, before?: string}} Spot Under a parent, before one of its children or last.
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
    const to = under(parent.path);
    const change = { do: "move", item: node.entry.item, ...under(node.path.slice(0, -1)), to: to.parent, to_via: to.via, before };
    const where = `${isParent(parent, node) ? "within" : "to"} ${this.nameOf(parent.path)}`;
    return this.save(change, node, parent.path, `Moved ${title(node.entry)} ${where}`);
  }

  /**
   * @param {Node} node
   * @param {-1 | 1} step
   */
  async nudge(node, step) {
    if (!isNumbered(node.level, printedKind(node.entry))) {
      return toast("These file by name. Set their parent's order to “by hand” to move them.");
    }
    const spot = this.canNudge(node, step) ? await this.beside(node, step < 0 ? -1 : 2) : null;
    if (spot) await this.move(node, spot);
  }

  /**
   * @param {Node} node
   * @param {-1 | 1} step
   */
  canNudge({ entry, level, index }, step) {
    const [position, other] = [level.offset + index + step, level.children[index + step]];
    const isFree = (/** @type {Entry} */ it) => isNumbered(level, printedKind(it));
    return entry.parent !== null && entry.left_out !== "moved" && position >= 0 && position < level.total && isFree(entry) && (!other || isFree(other));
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
    if (!parent) return null;
    const before = position < level.total ? level.children[index + distance] ?? (await this.tree.peek(parent.path, position)) : null;
    return { parent, before: before?.item };
  }

  /** @param {Node | null} node */
  carry(node) {
    this.carried = node?.entry.parent ? node : null;
    this.onCarry();
  }

  /**
   * Whether a node could go under a parent.
   * @param {Node} node
   * @param {Node | undefined} parent
   */
  fits(node, parent) {
    const [{ entry }, kind] = [node, printedKind(node.entry)];
    if (!parent || [entry, parent.entry].some((it) => it.left_out === "moved")) return false;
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
      before: parent && isOther && this.fits(node, parent) ? { parent, before: target.entry.item } : undefined,
    };
  }

  /** @param {Spot | undefined} spot */
  async putDown(spot) {
    if (!this.carried) return;
    if (!spot) return toast(`${title(this.carried.entry)} cannot go there.`);
    await this.move(this.carried, spot);
    this.carry(null);
  }
}
