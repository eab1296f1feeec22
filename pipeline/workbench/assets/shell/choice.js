// The drop-downs that name the publication, base and edition on every screen.

import { fill, h, options } from "../galley.js";
import { base, choice, choose, editions, isKnown, onChoice, project } from "../live/edition.js";

/** @param {HTMLElement} bar */
export function showChoice(bar) {
  /** @param {string} name @param {(value: string) => void} onChange */
  const select = (name, onChange) => {
    const element = h("select", { id: `choice-${name.toLowerCase()}`, "aria-label": name });
    element.addEventListener("change", () => onChange(element.value));
    bar.append(h("label", {}, h("span", {}, name), element));
    return element;
  };
  const publications = select("Publication", (name) => choose(name, choice().edition));
  const bases = select("Base", (name) => choose(choice().publication, choice().edition, name));
  const all = select("Edition", (name) => choose(choice().publication, name));
  const notice = h("p", { id: "unknown-choice", class: "banner", role: "alert", hidden: true });
  bar.parentElement?.after(notice);

  function draw() {
    const { publication, edition } = choice();
    const label = (/** @type {import("../live/edition.js").Edition} */ it) => [it.name, it.language, it.currency].filter(Boolean).join(" · ");
    offer(publications, project.publications.map((it) => [it.name, it.name]), publication);
    offer(bases, [...new Set(editions().map((it) => it.base))].map((name) => [name, name]), base());
    offer(all, editions().map((it) => [it.name, label(it)]), edition);
    const lacking = editions().length > 0 ? `The publication ${publication} has no edition “${edition}”` : `The project has no publication “${publication}”`;
    fill(notice, isKnown() ? null : `${lacking}, which this page's address names. Choose one above.`).hidden = isKnown();
  }
  onChoice(draw);
  draw();
}

/** @param {HTMLSelectElement} select @param {string[][]} choices @param {string} chosen */
function offer(select, choices, chosen) {
  options(select, choices.some(([name]) => name === chosen) ? choices : [[chosen, "Choose…"], ...choices], chosen);
}
