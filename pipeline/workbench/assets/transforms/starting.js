// Ways to add to the draft without knowing its syntax. None of them removes anything that was typed.

import { fill, h, options } from "../galley.js";

/** @typedef {import("../design/types.js").FactType} FactType */

/** Each fact and part as a placeholder. @param {FactType[]} facts */
export function placeholders(facts) {
  return facts.flatMap(({ name, parts }) => (parts.length > 1 ? parts.map((part) => `{${name}.${part}}`) : [`{${name}}`]));
}

/** Asks for a fact and the words around it, and gives the transform's text. @param {FactType[]} facts @param {string[]} taken @returns {Promise<string | null>} */
export function askForWording(facts, taken) {
  const fact = options(h("select", { id: "wording-fact" }), placeholders(facts.filter((it) => !it.is_built_in)).map((it) => it.slice(1, -1)));
  const [before, after] = [h("input", { id: "wording-before", placeholder: "Such as Material:" }), h("input", { placeholder: "Such as cm" })];
  const bold = h("input", { type: "checkbox", checked: true });
  const field = (/** @type {string} */ label, /** @type {HTMLElement} */ control) => h("label", { class: "field" }, h("span", {}, label), control);
  const dialog = document.body.appendChild(h("dialog", { "aria-label": "A new wording" }));
  fill(dialog, h("form", { method: "dialog", class: "stack" },
    h("h2", {}, "A new wording"), field("The fact", fact), field("Words before it", before), h("label", { class: "check" }, bold, "In bold"), field("Words after it", after),
    h("p", { class: "muted small" }, "These words print in every language. For another, add a line such as ", h("code", {}, 'text.de = "…"'), " to the draft."),
    h("div", { class: "row" },
      h("button", { type: "button", class: "push", onclick: () => dialog.close() }, "Cancel"),
      h("button", { class: "primary", value: "yes", disabled: fact.length === 0 }, "Add to the draft"))));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      const [label, unit] = [before, after].map((input) => literal(input.value.trim()));
      const [kind, part = ""] = fact.value.split(".");
      let name = [kind, part].filter(Boolean).join("_");
      while (taken.includes(name) || taken.includes(`${name}_values`)) name += "_new";
      const text = [label && bold.checked ? `<b>${label}</b>` : label, `{@${name}_values}`, unit].filter(Boolean).join(" ");
      // An item may have several facts of the type, and a plain placeholder would print only the first.
      const values = `${header(`${name}_values`)}\neach = ${JSON.stringify(kind)}\ntext = "{.${part}}"\n`;
      resolve(dialog.returnValue === "yes" ? `${header(name)}\ntext = ${JSON.stringify(text)}\n\n${values}` : null);
    });
  });
}

/** @param {string} name */
function header(name) {
  return `[${/^[\w-]+$/.test(name) ? name : JSON.stringify(name)}]`;
}

/** Keeps a template from reading a meaning into people's words. @param {string} words */
function literal(words) {
  return words.replace(/[\\{}[\]<]/g, "\\$&");
}
