// The fields that each listing of a publication prints.

import { h } from "../galley.js";
import { choice } from "../live/edition.js";
import { adder, group, hint, orderedList } from "./controls.js";
import { listOf, SETTINGS } from "./types.js";

/** @typedef {import("./types.js").Design} Design */

const OTHERS = "Every other fact, after its label";

/** What can be a field or fill a column, each with its description. @param {Design} design @returns {[string, string][]} */
export function fieldChoices({ transforms, data }) {
  const facts = data.facts.filter((it) => !transforms.includes(it.name) && !it.is_built_in);
  const described = (/** @type {string} */ name, /** @type {string} */ what) => /** @type {[string, string]} */ ([name, `${name} (${what})`]);
  return [
    ...transforms.map((name) => described(name, "transform")),
    ...facts.map((it) => described(it.name, it.is_private ? "fact that looks private" : "fact")),
  ];
}

/** @param {import("./controls.js").Form} form */
export function fieldsForm(form) {
  const { draft } = form;
  const setting = draft.setting(SETTINGS, "publications", choice().publication, "fields");
  const list = { ...setting, get: () => setting.get() ?? ["*"] };
  const fields = listOf(list.get()).map(String);
  const describe = (/** @type {number} */ at) => {
    const name = fields[at];
    const isTransform = draft.saved.transforms.includes(name);
    const kind = isTransform ? h("a", { class: "small", href: `/transforms?start=${encodeURIComponent(name)}` }, "Change its wording") : h("span", { class: "muted small" }, "as in the data");
    return name === "*" ? { name: "the other facts", content: h("i", {}, OTHERS) } : { name, content: [h("b", {}, name), " ", kind] };
  };
  const unused = [...fieldChoices(draft.saved), /** @type {[string, string]} */ (["*", OTHERS])].filter(([name]) => !fields.includes(name));
  form.show({});
  return group(`Fields of ${choice().publication}`,
    hint("Each listing prints these, in this order, where it has something for them. Names, pictures and prices print without a field."),
    orderedList(list, form, describe),
    adder("Add a field", list, form, unused),
    hint("To put words around a fact, write a ", h("a", { href: "/transforms" }, "transform"), "."));
}
