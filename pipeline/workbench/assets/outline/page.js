// The Outline screen.

import { attempt, byId, can, fill, get, h, problems, recall, remember, toast } from "../galley.js";
import { baseSelect, choice, onChoice } from "../live/edition.js";
import { itemPicker } from "../live/items.js";
import { proofPane } from "../live/proof.js";
import { Actions } from "./actions.js";
import { allowDragging } from "./drag.js";
import { inspect } from "./inspector.js";
import { listen } from "./keys.js";
import { cloneDialog, syncDialog } from "./publication.js";
import { idsIn, title, Tree } from "./tree.js";

const [proof, base] = [proofPane(byId("proof", HTMLElement)), baseSelect()];
const tree = new Tree(byId("tree", HTMLElement), show);
const actions = new Actions(tree, base.isForOne, showCarried);

/** @param {import("./tree.js").Node | undefined} node */
function show(node) {
  inspect(byId("node", HTMLElement), actions, node);
  proof.show(node ? { item: node.entry.item, parent: node.entry.parent, via: node.entry.via } : null);
  fill(byId("trouble", HTMLElement), problems(tree.levelOf([])?.problems ?? []));
  remember({ item: node?.entry.item ?? null, parent: node?.entry.parent ?? null, via: node?.entry.via ?? null });
  showCarried();
}

function showCarried() {
  const [bar, { carried }] = [byId("carried", HTMLElement), actions];
  const [{ inside, before }, hadFocus] = [actions.spots(tree.row?.node), bar.contains(document.activeElement)];
  const put = (/** @type {string} */ label, /** @type {typeof inside} */ spot) =>
    h("button", { type: "button", disabled: !spot, title: spot ? null : actions.whyNoSpot(), onclick: () => attempt(() => actions.putDown(spot)) }, label);
  bar.hidden = !carried;
  fill(
    bar,
    h("span", { class: "grow" }, "Choose the new place of ", h("strong", {}, carried && title(carried.entry))),
    put("Put inside", inside),
    put("Put before", before),
    h("button", { type: "button", class: "quiet", onclick: () => actions.carry(null) }, "Cancel"),
  );
  if (hadFocus) tree.element.focus();
}

/** @param {string} item */
async function wayTo(item) {
  return /** @type {{path: string[]}} */ (await get("/api/outline/path", { ...choice(), item })).path;
}

/** Opens the tree at the node that the address names, or else at the top. */
async function start() {
  const [item, parent, via] = [recall("item"), recall("parent"), recall("via")];
  const way = parent && via ? [...idsIn(via), parent] : item ? await wayTo(parent ?? item).catch(() => []) : [];
  await tree.reload(item && parent && way.length ? [...way, item] : way).catch(() => tree.reload([]));
  if (tree.rows.length === 1 && tree.row?.node?.entry.children) await tree.open(tree.row.path);
}

const picker = itemPicker("Go to an item", (hit) =>
  attempt(async () => {
    const way = await wayTo(hit.id);
    if (!way.length) return toast(`${hit.name ?? hit.id} is not in this publication's outline.`);
    picker.input.value = "";
    await tree.reload(way);
    tree.element.focus();
  }),
);
byId("find", HTMLElement).append(picker.element);
byId("sync", HTMLButtonElement).addEventListener("click", () => attempt(syncDialog));
listen(actions);
if (can("editor")) {
  byId("node-tools", HTMLElement).append(base.select);
  byId("clone", HTMLButtonElement).addEventListener("click", cloneDialog);
  allowDragging(actions);
}
onChoice(() => {
  actions.carry(null);
  attempt(() => tree.reload(tree.row?.path ?? []));
});
tree.element.focus();
attempt(start, byId("trouble", HTMLElement));
