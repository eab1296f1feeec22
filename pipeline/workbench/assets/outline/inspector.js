// What the selected node is, and the controls for it.

import { address, attempt, can, fill, h, kindName, options } from "../galley.js";
import { choice, project } from "../live/edition.js";
import { prose } from "../live/proof.js";
import { canHold, whyNoMove, whyNoOrder, whyNoStep } from "./actions.js";
import { addDialog } from "./add.js";
import { field } from "./dialog.js";
import { queryDialog } from "./query.js";
import { title } from "./tree.js";

/**
 * @typedef {import("./tree.js").Node} Node
 * @typedef {import("./actions.js").Actions} Actions
 */

const ORIGINS = { home: "", row: "Placed here by the outline.", select: "Found by its parent's query." };

/**
 * @param {HTMLElement} body
 * @param {Actions} actions
 * @param {Node | undefined} node
 */
export function inspect(body, actions, node) {
  const focused = body.contains(document.activeElement) ? document.activeElement?.id : undefined;
  if (!node) return fill(body, h("p", { class: "empty" }, "Choose a node."));
  const { item, parent, via, kind, origin, note, left_out: leftOut } = node.entry;
  const above = node.path.slice(0, -1).flatMap((_, depth) => actions.tree.nodeAt(node.path.slice(0, depth + 1)) ?? []);
  const isParent = canHold(node.entry, "text") && leftOut !== "moved";
  fill(
    body,
    h(
      "div",
      {},
      // In a long level, the rows above it have scrolled away.
      h("p", { class: "muted small" }, above.map((it) => `${title(it.entry)} › `)),
      h("h3", { class: "node-title" }, title(node.entry)),
      h("p", { class: "muted small" }, `${kindName(kind)} `, h("span", { class: "mono" }, item), h("br", {}), ORIGINS[origin]),
    ),
    note ? h("p", { class: "notice warn" }, prose(note)) : null,
    h(
      "div",
      { class: "row" },
      h("a", { href: address("/content/item", { ...choice(), id: item }) }, "Its content"),
      leftOut ? null : h("a", { href: address("/suppression", { ...choice(), item, parent, via }) }, "Its switches"),
    ),
    can("editor") ? placement(actions, node) : null,
    isParent ? children(actions, node) : null,
  );
  if (!focused) return;
  // Each change draws the controls anew, and the one that was in use may be gone or disabled.
  document.getElementById(focused)?.focus();
  if (!body.contains(document.activeElement)) actions.tree.element.focus();
}

/**
 * @param {Actions} actions
 * @param {Node} node
 */
function placement(actions, node) {
  const { origin, left_out: leftOut } = node.entry;
  /** @type {(id: string, label: string, run: () => Promise<void> | void, whyNot?: string | null) => HTMLElement} */
  const button = (id, label, run, whyNot = null) =>
    h("button", { id, type: "button", disabled: whyNot !== null, title: whyNot, onclick: () => attempt(() => actions.inTurn(run)) }, label);
  const pickUp = () => {
    actions.carry(node);
    actions.tree.element.focus();
  };
  const isOut = leftOut === "excluded" || leftOut === "moved";
  const buttons = h(
    "div",
    { class: "node-buttons" },
    button("up", "↑ Up", () => actions.nudge(actions.fresh(node), -1), whyNoStep(node, -1)),
    button("down", "↓ Down", () => actions.nudge(actions.fresh(node), 1), whyNoStep(node, 1)),
    button("move", "Move to…", pickUp, whyNoMove(node)),
    button("add", canHold(node.entry, "text") && leftOut !== "moved" ? "Add inside…" : "Add after…", () => addDialog(actions, node)),
    button("exclude", isOut ? "Include" : "Exclude", () => actions.toggle(node), leftOut === "taken-out" ? "It is excluded at all its other places. Include it at one of those." : null),
    origin === "row" ? button("remove", "Take away", () => actions.onNode(node, { do: "remove" }, "Took away")) : null,
  );
  // A touch screen shows no tooltips.
  const why = whyNoOrder(node);
  return [buttons, why && h("p", { class: "muted small" }, why)];
}

/**
 * @param {Actions} actions
 * @param {Node} node
 */
function children(actions, node) {
  const { entry } = node;
  /** @type {(id: "sort" | "table", choices: [string, string][]) => HTMLElement} */
  const setting = (id, choices) => {
    const select = h("select", { id });
    options(select, choices, entry[id] ?? "");
    const save = async () => {
      const change = { do: "set", [id]: select.value };
      // If it is refused, or the data overrules it, the control must not say otherwise.
      await actions.inTurn(() => actions.onNode(node, change, "Changed")).finally(() => (select.value = entry[id] ?? ""));
    };
    select.addEventListener("change", () => attempt(save));
    return select;
  };
  const tables = project.table_types.map((name) => /** @type {[string, string]} */ ([name, `Table “${name}”`]));
  const query = h("button", { id: "query", type: "button" }, entry.select ? "Change the query…" : "Fill by a query…");
  query.addEventListener("click", () => attempt(() => queryDialog(actions, node)));
  return h(
    "fieldset",
    { class: "stack", disabled: !can("editor") },
    h("legend", {}, "Its children"),
    field("Order", setting("sort", [["alphabetical", "By name"], ["manual", "By hand"]])),
    tables.length ? field("Products print as", setting("table", [["", "No table of its own"], ...tables])) : null,
    entry.select ? h("code", { class: "node-query" }, entry.select) : null,
    entry.kind === "substance" ? null : query,
  );
}
