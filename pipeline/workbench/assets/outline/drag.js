// Moving a node with the mouse.

import { attempt, h } from "../galley.js";
import { isNumbered, printedKind, whyNoMove } from "./actions.js";
import { title } from "./tree.js";

/**
 * @typedef {import("./tree.js").Node} Node
 * @typedef {{element: HTMLElement, node: Node, side: "before" | "inside" | "after"}} Drop
 */

/** Pixels: how far a press has to travel to be a drag, and how near an edge scrolls. */
const [SLACK, EDGE] = [5, 24];
/** How long a closed node is held over before it opens, in milliseconds. */
const DWELL = 700;

/** @param {import("./actions.js").Actions} actions */
export function allowDragging(actions) {
  actions.tree.element.addEventListener("pointerdown", (press) => {
    const node = actions.tree.rowAt(press.target)?.node;
    if (press.button === 0 && press.pointerType !== "touch" && node && !whyNoMove(node)) follow(actions, node, press);
  });
}

/**
 * @param {import("./actions.js").Actions} actions
 * @param {Node} node
 * @param {PointerEvent} press
 */
function follow(actions, node, press) {
  const [{ tree }, ended, ghost] = [actions, new AbortController(), h("div", { class: "tree-ghost" }, title(node.entry))];
  let [pointer, since] = [press, 0];
  /** @type {Drop | null} */
  let drop = null;

  const aim = () => {
    const next = dropAt(actions, node, pointer);
    if (next?.element !== drop?.element || next?.side !== drop?.side) since = Date.now();
    drop?.element.removeAttribute("data-drop");
    drop = next;
    drop?.element.setAttribute("data-drop", drop.side);
    ghost.classList.toggle("refused", !drop);
  };
  const timer = setInterval(() => {
    if (!ghost.isConnected) return;
    const { top, bottom } = tree.element.getBoundingClientRect();
    tree.element.scrollBy(0, pointer.clientY < top + EDGE ? -EDGE : pointer.clientY > bottom - EDGE ? EDGE : 0);
    aim();
    if (drop?.side === "inside" && drop.element.ariaExpanded === "false" && Date.now() - since > DWELL) {
      const { path } = drop.node;
      since = Infinity;
      attempt(() => tree.open(path));
    }
  }, 50);
  const end = () => {
    ended.abort();
    clearInterval(timer);
    ghost.remove();
    drop?.element.removeAttribute("data-drop");
  };

  const { signal } = ended;
  addEventListener("pointermove", (event) => {
    pointer = event;
    if (!ghost.isConnected && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < SLACK) return;
    document.body.append(ghost);
    ghost.style.translate = `${event.clientX + 14}px ${event.clientY + 10}px`;
    aim();
  }, { signal });
  addEventListener("pointerup", () => {
    end();
    const chosen = drop;
    if (!chosen) return;
    attempt(async () => {
      const { node: target, side } = chosen;
      const spot = side === "inside" ? { parent: target } : await actions.beside(target, side === "after" ? 1 : 0);
      if (spot) await actions.inTurn(() => actions.move(node, spot));
    });
  }, { signal });
  addEventListener("pointercancel", end, { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && end(), { signal });
}

/**
 * The middle of a row means inside it, and its edges beside it.
 * @param {import("./actions.js").Actions} actions
 * @param {Node} dragged
 * @param {PointerEvent} pointer
 * @returns {Drop | null}
 */
function dropAt(actions, dragged, pointer) {
  const row = actions.tree.rowAt(document.elementFromPoint(pointer.clientX, pointer.clientY));
  if (!row?.node || row.node.entry.item === dragged.entry.item) return null;
  const [{ node, element }, box] = [{ node: row.node, element: row.element }, row.element.getBoundingClientRect()];
  const [share, parent] = [(pointer.clientY - box.top) / box.height, actions.tree.nodeAt(node.path.slice(0, -1))];
  const fitsBeside = actions.fits(dragged, parent);
  const isAtEdge = share < 0.25 || (share > 0.75 && element.ariaExpanded !== "true");
  const hasOrder = fitsBeside && isNumbered(node.level, printedKind(dragged.entry));
  if (actions.fits(dragged, node) && !(hasOrder && isAtEdge)) return { element, node, side: "inside" };
  return fitsBeside ? { element, node, side: share <= 0.5 ? "before" : "after" } : null;
}
