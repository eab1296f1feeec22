// The page style as text, for what the forms do not offer.

import { h } from "../galley.js";
import { group, hint } from "./controls.js";
import { STYLE } from "./types.js";

const EXAMPLE = '[element]\n"row.even" = { background = "tint" }\nPrice = { color = "accent" }\n';

/** @param {import("./controls.js").Form} form */
export function rulesForm(form) {
  const value = form.draft.styleText;
  const area = h("textarea", { id: "rules", class: "mono design-rules", "aria-label": "The page style", value: value ?? "", placeholder: EXAMPLE, spellcheck: false });
  area.addEventListener("input", () => form.draft.setting(STYLE).set(area.value));
  form.show({});
  return group("The project's own rules",
    hint("This is styles/page.toml, with what you have chosen in the other parts. Its rules win over the theme. The manual's page “Page style” lists every selector and property."),
    value === null ? h("p", { id: "no-rules", class: "notice" }, "The text appears once the pages have been set without an error.") : area);
}
