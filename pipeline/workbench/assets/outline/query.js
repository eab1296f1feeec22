// Filling a section by a query. The conditions write the filter, which can also be typed.

import { conditions } from "../explore/conditions.js";
import { count, fill, get, h, latest, options, problems, Refusal } from "../galley.js";
import { base, choice } from "../live/edition.js";
import { field, formDialog } from "./dialog.js";
import { title } from "./tree.js";

/** @typedef {{total: number, printing: number, items: {id: string, label: string | null}[], problems: import("../galley.js").Diagnostic[]}} Selected */

const ENTITIES = [["product", "Products"], ["substance", "Families, with their products"]];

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
    const [select, { item, parent, via }] = [filter.value.trim(), node.entry];
    const query = { ...choice(), item, parent, via, select };
    fill(found, select ? report(/** @type {Selected} */ (await get("/api/outline/select", query, signal))) : nothing(node));
  }, undefined, 200);
  const show = (/** @type {string} */ text) => {
    filter.value = text && entity.value === "substance" ? `substance: ${text}` : text;
    look();
  };
  let written = "";
  const write = () => {
    // A condition that is not yet whole leaves a typed filter alone.
    if (chosen.filter() !== written) show((written = chosen.filter()));
  };
  const offer = (/** @type {import("../explore/conditions.js").Row[]} */ kept) => {
    const offered = conditions(model, entity.value, write, { storeOnly: true, rows: kept });
    fill(rows, offered.element);
    return offered;
  };
  let chosen = offer([]);
  entity.addEventListener("change", () => {
    chosen = offer(chosen.rows());
    written = chosen.filter();
    show(filter.value.trim().replace(/^(product|substance)\s*:\s*/, ""));
  });
  filter.addEventListener("input", look);
  look();

  const clash = h("div", { class: "notice warn stack", role: "alert", hidden: true });
  const takeOver = (/** @type {string} */ theirs) => {
    [filter.value, entity.value, clash.hidden] = [theirs, theirs.startsWith("substance:") ? "substance" : "product", true];
    look();
  };
  const submit = async () => {
    try {
      await actions.onNode(node, { do: "set", select: filter.value }, "Changed the query of");
    } catch (error) {
      if (error instanceof Refusal && error.status === 409) {
        // The tree has been loaded again, so the next Save starts from their version.
        fill(clash, comparison(actions.fresh(node).entry.select ?? "", filter.value, takeOver)).hidden = false;
      }
      throw error;
    }
  };
  const hint = stored ? "The filter (choosing conditions above replaces it)" : "The filter";
  const content = [field("Keep it filled with", entity), h("h3", {}, "that meet all of these"), rows, field(hint, filter), found, clash];
  formDialog(`Fill ${title(node.entry)} by a query`, content, { label: "Save", submit });
}

/**
 * @param {string} theirs
 * @param {string} yours
 * @param {(theirs: string) => void} takeOver
 */
function comparison(theirs, yours, takeOver) {
  const line = (/** @type {string} */ label, /** @type {string} */ text) => h("p", {}, label, text ? h("code", {}, text) : "no query");
  const button = h("button", { type: "button", class: "small", onclick: () => takeOver(theirs) }, "Start from theirs");
  return [line("Theirs: ", theirs), line("Yours: ", yours), h("div", { class: "row" }, h("span", { class: "grow" }, "Save again to replace theirs."), button)];
}

/** @param {Selected} selected */
function report({ total, printing, items, problems: found }) {
  if (found.some((it) => it.severity === "error")) return problems(found);
  const names = items.map((it) => it.label ?? it.id).join(" · ") + (printing > items.length ? " · …" : "");
  const share = printing === total ? "" : `, and ${printing ? printing.toLocaleString("en") : "none"} of them will print in ${base() || "the catalog"}`;
  const why = printing < total ? h("p", { class: "small" }, "A query does not bring back what is excluded, retired or restricted.") : null;
  return [h("strong", {}, `It finds ${count(total, "item")} now${share}.`), why, h("p", { class: "muted small" }, names), problems(found)];
}

/** @param {import("./tree.js").Node} node */
function nothing(node) {
  return h("p", { class: "muted" }, node.entry.select ? "Saving an empty filter removes the query." : "Choose a condition.");
}
