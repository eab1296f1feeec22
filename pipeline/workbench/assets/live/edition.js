// The publication, base and edition that the screens show. They are in every page's address. An address without
// them gets this tab's last choice, or else the browser's.

import { h, options, recall, remember } from "../galley.js";

/**
 * @typedef {{name: string, base: string, language: string, currency: string | null}} Edition
 * @typedef {{name: string, editions: Edition[]}} Publication
 * @typedef {{publications: Publication[], table_types: string[], default_language: string}} Project
 * @typedef {{publication: Publication, edition: Edition, isForOne: boolean}} Chosen
 */

const STORED = "galley.choice";

/** A project that cannot be read has no publications. The screen still opens, and each request says what is wrong. */
export const project = /** @type {Project} */ (
  JSON.parse(document.documentElement.dataset.publications || '{"publications": [], "table_types": []}')
);

/** @type {(() => void)[]} */
const listeners = [];
const last = new URLSearchParams(sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED) ?? "");
let chosen = fromAddress({
  ...resolve(last.get("publication"), last.get("edition"), null),
  isForOne: sessionStorage.getItem(STORED) !== null && last.has("bases"),
});

/** Stands for a name that the project lacks. @param {string} name @returns {Edition} */
function unknownEdition(name) {
  return { name, base: "", language: "", currency: null };
}

/** The nearest that the project has. @param {string | null} publicationName @param {string | null} editionName @param {string | null} base */
function resolve(publicationName, editionName, base) {
  const { publications } = project;
  const publication = publications.find((it) => it.name === publicationName) ?? publications[0] ?? { name: "", editions: [] };
  const ofBase = publication.editions.filter((it) => it.base === base);
  const editions = ofBase.length > 0 ? ofBase : publication.editions;
  return { publication, edition: editions.find((it) => it.name === editionName) ?? editions[0] ?? unknownEdition("") };
}

/**
 * A name that the project lacks is kept, so that requests are refused and do not go to another publication.
 * @param {Chosen} before what holds where the address is silent @returns {Chosen}
 */
function fromAddress(before) {
  const [publicationName, editionName] = [recall("publication"), recall("edition")];
  let { publication, edition } = resolve(publicationName ?? before.publication.name, editionName ?? before.edition.name, editionName ? null : recall("base"));
  if (publicationName && publicationName !== publication.name) [publication, edition] = [{ name: publicationName, editions: [] }, unknownEdition("")];
  if (editionName && editionName !== edition.name) edition = unknownEdition(editionName);
  return { publication, edition, isForOne: publicationName ? recall("bases") === "one" : before.isForOne };
}

/** Takes the choice from the address, completes the address, and tells the screens if it is a new one. */
function followAddress() {
  const before = JSON.stringify(choice());
  chosen = fromAddress(chosen);
  const values = Object.entries(choiceInAddress());
  if (values.some(([name, value]) => (recall(name) ?? "") !== value)) remember(choiceInAddress());
  const stored = new URLSearchParams(values.filter(([, value]) => value)).toString();
  if (isKnown()) [sessionStorage, localStorage].forEach((storage) => storage.setItem(STORED, stored));
  if (JSON.stringify(choice()) !== before) listeners.forEach((listener) => listener());
}

/** @param {string} publicationName @param {string} editionName @param {string | null} [baseName] */
export function choose(publicationName, editionName, baseName = null) {
  const { publication, edition } = resolve(publicationName, editionName, baseName);
  remember({ publication: publication.name, edition: edition.name });
}

/** As the API takes it. */
export function choice() {
  return { publication: chosen.publication.name, edition: chosen.edition.name };
}

/** The chosen edition's base. */
export function base() {
  return chosen.edition.base;
}

/** As a page's address has it. */
export function choiceInAddress() {
  const { publication, edition } = choice();
  return { publication, base: base(), edition, bases: chosen.isForOne ? "one" : "" };
}

/** The chosen publication's editions. */
export function editions() {
  return chosen.publication.editions;
}

/** Whether the project has what is chosen. */
export function isKnown() {
  return editions().includes(chosen.edition);
}

/** @param {() => void} listener */
export function onChoice(listener) {
  listeners.push(listener);
}

/** Says whether changes are for every base, or for that of the chosen edition. */
export function baseSelect() {
  const select = h("select", { id: "base", "aria-label": "Where changes hold" });
  const draw = () => {
    select.hidden = new Set(editions().map((it) => it.base)).size < 2;
    options(select, [["all", "Change all bases"], ["one", `Change only ${base()}`]], chosen.isForOne && !select.hidden ? "one" : "all");
  };
  select.addEventListener("change", () => remember({ ...choice(), bases: select.value === "one" ? "one" : null }));
  addEventListener("popstate", draw);
  onChoice(draw);
  draw();
  return { select, isForOne: () => select.value === "one" };
}

if (project.publications.length > 0) {
  addEventListener("remembered", followAddress);
  addEventListener("popstate", followAddress);
  followAddress();
}
