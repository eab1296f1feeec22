// Adding a node: a new one, or a further place for an item.

import { address, attempt, fill, h, options, post, toast } from "../galley.js";
import { project } from "../live/edition.js";
import { itemPicker } from "../live/items.js";
import { canHold } from "./actions.js";
import { field, formDialog } from "./dialog.js";
import { title, under } from "./tree.js";

/**
 * @typedef {import("./tree.js").Node} Node
 * @typedef {{controls: HTMLElement[], change: () => Record<string, unknown>}} Form
 */

/** @type {[string, string, string][]} What can be added: its value, its label, and a kind that must fit. */
const CHOICES = [
  ["item", "An item of the catalog, once more", "product"],
  ["section", "A section", "section"],
  ["group", "A group", "group"],
  ["text", "A text", "text"],
  ["image", "An image", "image"],
  ["insert", "Whole pages, such as an advertisement", "insert"],
  ["xref", "A cross reference", "xref"],
];

/**
 * Adds inside the node, or after one that holds nothing.
 * @param {import("./actions.js").Actions} actions
 * @param {Node} node
 */
export async function addDialog(actions, node) {
  const spot = canHold(node.entry, "text") && node.entry.left_out !== "moved" ? { parent: node, before: undefined } : await actions.beside(node, 1);
  const { parent, before } = spot ?? {};
  if (!parent) return toast("Only a section, a group or a family can hold anything.");
  const [what, controls] = [h("select", { name: "what" }), h("div", { class: "stack" })];
  const possible = CHOICES.filter(([, , kind]) => canHold(parent.entry, kind));
  options(what, possible.map(([value, label]) => /** @type {[string, string]} */ ([value, label])));
  let form = formFor(what.value);
  what.addEventListener("change", () => fill(controls, (form = formFor(what.value)).controls));
  fill(controls, form.controls);

  const submit = () => {
    const change = { ...under(parent.path), before, ...form.change() };
    return actions.save(change, parent, parent.path, `Added to ${actions.nameOf(parent.path)}`);
  };
  formDialog(`Add to ${title(parent.entry)}`, [field("What", what), controls], { label: "Add", submit });
}

/**
 * @param {string} kind
 * @returns {Form}
 */
function formFor(kind) {
  const name = h("input", { name: "name", required: kind !== "text" && kind !== "xref" && kind !== "image" });
  const language = `Write in “${project.default_language}”. Translations are added under Content.`;
  const note = h("p", { class: "muted small" }, language);
  const create = (/** @type {Record<string, string>} */ node) => ({ do: "create", node: { kind, ...node } });
  switch (kind) {
    case "item": {
      const item = chooser("Item");
      const hint = h("p", { class: "muted small" }, "It keeps the place that it has, and starts here as a copy of that. Later changes hold at one place only.");
      return { controls: [item.element, hint], change: () => ({ do: "place", item: item.id() }) };
    }
    case "text": {
      const text = h("textarea", { name: "text", rows: 6, required: true });
      const controls = [field("Heading (optional)", name), field("Text", text), note];
      return { controls, change: () => create({ name: name.value, text: text.value }) };
    }
    case "image": {
      const file = h("input", { name: "file", required: true, placeholder: "flask.png" });
      const upload = h("input", { type: "file", accept: ".png,.jpg,.jpeg,.gif,.webp,.tif,.tiff,.svg,.pdf" });
      const failure = h("div", {});
      upload.addEventListener("change", () => attempt(async () => {
        const chosen = upload.files?.[0];
        if (chosen) file.value = /** @type {{file: string}} */ (await post(address("/api/images", { name: chosen.name }), chosen)).file;
      }, failure));
      const source = [field("Upload a picture", upload), failure, field("Or name a file of the project's folder images/", file)];
      const controls = [...source, field("Caption (optional)", name), note];
      return { controls, change: () => create({ file: file.value, caption: name.value }) };
    }
    case "insert": {
      const file = h("input", { name: "file", required: true, placeholder: "adverts/spring.pdf" });
      return { controls: [field("A PDF or a picture in the project's folder images/", file)], change: () => create({ file: file.value }) };
    }
    case "xref": {
      const target = chooser("Leads to");
      const change = () =>
        name.value.trim() ? create({ name: name.value, target: target.id() }) : { do: "place", item: target.id(), as: "xref" };
      return { controls: [target.element, field("Stands under the name (empty: that of the item)", name)], change };
    }
    default:
      return { controls: [field("Name", name), note], change: () => create({ name: name.value }) };
  }
}

/** @param {string} label */
function chooser(label) {
  let id = "";
  const { element, input } = itemPicker("Search by name or number", (hit) => {
    [id, input.value] = [hit.id, hit.name ? `${hit.name} (${hit.id})` : hit.id];
    input.setCustomValidity("");
  });
  const forget = () => input.setCustomValidity("Choose an item from the list.");
  input.addEventListener("input", forget);
  forget();
  return { element: field(label, element), id: () => id };
}
