// The publication and edition that the screens show. The address has the say, then the last choice.

import { attempt, get, h, options, recall, remember } from "../galley.js";

/**
 * @typedef {{name: string, base: string, language: string, currency: string | null}} Edition
 * @typedef {{name: string, editions: Edition[]}} Publication
 * @typedef {{publications: Publication[], table_types: string[], default_language: string}} Project
 */

const STORED = "galley.edition";

/** With no names, so that the screen still opens, and each request says what is wrong with the project. */
const UNKNOWN = { publications: [{ name: "", editions: [{ name: "", base: "", language: "" }] }], table_types: [] };

export const project = /** @type {Project} */ ((await attempt(() => get("/api/publications"))) ?? UNKNOWN);

/** @type {(() => void)[]} */
const listeners = [];
const [lastPublication, lastEdition] = (localStorage.getItem(STORED) ?? "").split("/");
let chosen = resolve(recall("publication") ?? lastPublication, recall("edition") ?? lastEdition);

/**
 * @param {string | undefined} publicationName
 * @param {string | undefined} editionName
 */
function resolve(publicationName, editionName) {
  const publication = project.publications.find((it) => it.name === publicationName) ?? project.publications[0];
  const edition = publication?.editions.find((it) => it.name === editionName) ?? publication?.editions[0];
  if (!publication || !edition) throw new Error("The project has no edition.");
  return { publication, edition };
}

/**
 * @param {string} publicationName
 * @param {string} editionName
 */
function choose(publicationName, editionName) {
  chosen = resolve(publicationName, editionName);
  localStorage.setItem(STORED, `${chosen.publication.name}/${chosen.edition.name}`);
  remember(choice());
  listeners.forEach((listener) => listener());
}

/** As the API takes it. */
export function choice() {
  return { publication: chosen.publication.name, edition: chosen.edition.name };
}

/** @param {() => void} listener */
export function onChoice(listener) {
  listeners.push(listener);
}

/** @param {() => void} update runs now, and after each new choice */
function follow(update) {
  update();
  onChoice(update);
}

export function publicationSelect() {
  const select = h("select", { id: "publication", "aria-label": "Publication" });
  select.hidden = project.publications.length < 2;
  select.addEventListener("change", () => choose(select.value, chosen.edition.name));
  const names = project.publications.map((it) => it.name);
  follow(() => options(select, names, chosen.publication.name));
  return select;
}

export function editionSelect() {
  const select = h("select", { id: "edition", "aria-label": "Edition" });
  select.addEventListener("change", () => choose(chosen.publication.name, select.value));
  /** @type {(edition: Edition) => [string, string]} */
  const option = (it) => [it.name, [it.name, it.language, it.currency].filter(Boolean).join(" · ")];
  follow(() => options(select, chosen.publication.editions.map(option), chosen.edition.name));
  return select;
}

/** Says whether changes are for every base, or for that of the chosen edition. */
export function baseSelect() {
  const select = h("select", { id: "base", "aria-label": "Where changes hold" });
  follow(() => {
    select.hidden = new Set(chosen.publication.editions.map((it) => it.base)).size < 2;
    const value = select.hidden ? "all" : select.value || "all";
    options(select, [["all", "Change all bases"], ["one", `Change only ${chosen.edition.base}`]], value);
  });
  return { select, isForOne: () => select.value === "one" };
}
