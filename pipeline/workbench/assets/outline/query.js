// Filling a section by a query. The conditions write the filter, which can also be typed.

import { conditions } from "../explore/conditions.js";
import { count, fill, get, h, latest, options, problems } from "../galley.js";
import { field, formDialog } from "./dialog.js";
import { title } from "./tree.js";

/** @typedef {{total: number, items: {id: string, label: string | null}[], problems: import("../galley.js").Diagnostic[]}} Selected */

const ENTITIES = [["product", "Products"], ["substance", "Substances, with their products"]];

/**
 * @param {import("./actions.js").Actions} actions
 * @param {import("./tree.js").Node} node
 */
export async function queryDialog(actions, node) {
  const model = /** @type {import("../explore/conditions.js").Model} */ (await get("/api/entities"));
  const stored = node.entry.select ?? "";
  const entity = options(h("select", { name: "entity" }), ENTITIES, stored.startsWith("substance:") ? "substance" : "product");
  const [rows, found] = [h("div", {}), h("div", { class: "query-found", role: "status" })];
  const filter = h("input", { name: "filter", class: "mono", value: stored, spellcheck: false });

  const look = latest(async (signal) => {
    const select = filter.value.trim();
    fill(found, select ? report(/** @type {Selected} */ (await get("/api/outline/select", { select }, signal))) : nothing(node));
  }, undefined, 200);
  const write = () => {
    const text = chosen.filter();
    filter.value = text && entity.value === "substance" ? `substance: ${text}` : text;
    look();
  };
  const offer = () => {
    const offered = conditions(model, entity.value, write, { storeOnly: true });
    fill(rows, offered.element);
    return offered;
  };
  let chosen = offer();
  entity.addEventListener("change", () => {
    chosen = offer();
    write();
  });
  filter.addEventListener("input", look);
  look();

  const hint = stored ? "The filter (choosing conditions above replaces it)" : "The filter";
  const submit = () => actions.onNode(node, { do: "set", select: filter.value }, "Changed the query of");
  const content = [field("Keep it filled with", entity), h("h3", {}, "that meet all of these"), rows, field(hint, filter), found];
  formDialog(`Fill ${title(node.entry)} by a query`, content, { label: "Save", submit });
}

/** @param {Selected} selected */
function report({ total, items, problems: found }) {
  if (found.some((it) => it.severity === "error")) return problems(found);
  const names = items.map((it) => it.label ?? it.id).join(" · ") + (total > items.length ? " · …" : "");
  return [h("strong", {}, `It finds ${count(total, "item")} now.`), h("p", { class: "muted small" }, names), problems(found)];
}

/** @param {import("./tree.js").Node} node */
function nothing(node) {
  return h("p", { class: "muted" }, node.entry.select ? "Saving an empty filter removes the query." : "Choose a condition.");
}
