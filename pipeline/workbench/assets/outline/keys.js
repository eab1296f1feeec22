// The tree's keys and clicks.

import { attempt, can } from "../galley.js";
import { undoLast } from "../live/items.js";
import { addDialog } from "./add.js";

/** @typedef {import("./tree.js").Row} Row */

/** Rows that Page Up and Page Down pass. */
const LEAP = 15;

/** @param {import("./actions.js").Actions} actions */
export function listen(actions) {
  const { tree } = actions;
  const go = (/** @type {number} */ step) => (/** @type {Row} */ row) =>
    tree.select(tree.rows[Math.max(0, Math.min(tree.rows.length - 1, tree.rows.indexOf(row) + step))]);
  const isOpen = (/** @type {Row} */ row) => row.element.ariaExpanded === "true";
  const isClosed = (/** @type {Row} */ row) => row.element.ariaExpanded === "false";
  const toggle = async (/** @type {Row} */ row) => {
    if (row.more) await tree.extend(row);
    else if (isOpen(row)) tree.close(row.path);
    else if (isClosed(row)) await tree.open(row.path);
  };
  const toParent = (/** @type {Row} */ row) => {
    const parent = tree.nodeAt(row.more ? row.path : row.path.slice(0, -1));
    if (parent) tree.select(tree.rows.find((it) => it.node === parent));
  };

  /** @type {Record<string, (row: Row) => Promise<void> | void>} */
  const looking = {
    ArrowDown: go(1),
    ArrowUp: go(-1),
    PageDown: go(LEAP),
    PageUp: go(-LEAP),
    Home: go(-Infinity),
    End: go(Infinity),
    ArrowRight: (row) => (isOpen(row) ? go(1)(row) : toggle(row)),
    ArrowLeft: (row) => (isOpen(row) ? toggle(row) : toParent(row)),
    Enter: toggle,
    " ": toggle,
  };
  /** @type {Record<string, (node: import("./tree.js").Node) => Promise<void> | void>} */
  const changing = {
    "Alt+ArrowUp": (node) => actions.nudge(node, -1),
    "Alt+ArrowDown": (node) => actions.nudge(node, 1),
    "Control+x": (node) => actions.carry(node),
    "Control+v": (node) => actions.putDown(actions.spots(node).inside ?? actions.spots(node).before),
    "Control+z": undoLast,
    Escape: () => actions.carry(null),
    Delete: (node) => actions.toggle(node),
    a: (node) => addDialog(actions, node),
  };

  tree.element.addEventListener("keydown", (event) => {
    const chord = `${event.ctrlKey || event.metaKey ? "Control+" : ""}${event.altKey ? "Alt+" : ""}${event.key}`;
    const [look, change] = [looking[chord], can("editor") ? changing[chord] : undefined];
    if (!look && !change) return;
    event.preventDefault();
    const step = () => (tree.row && look ? look(tree.row) : tree.row?.node && change?.(tree.row.node));
    attempt(() => actions.inTurn(step));
  });
  tree.element.addEventListener("click", (event) => {
    const row = tree.rowAt(event.target);
    if (!row) return;
    const isOnTwist = event.target instanceof Element && event.target.matches(".tree-twist");
    if (!isOnTwist && row.key !== tree.current) tree.select(row);
    if (isOnTwist || row.more || event.detail === 2) attempt(() => toggle(row));
  });
}
