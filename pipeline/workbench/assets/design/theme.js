// The theme, with the brand's colors, fonts and logo, and the paper.

import { address, count, fill, h, itemLink, latest, post, Refusal, toast } from "../galley.js";
import { choice } from "../live/edition.js";
import { check, color, columns, group, hint, plain, redrawing, select, text, upload } from "./controls.js";
import { DesignDraft, member } from "./draft.js";
import { picture, typeset } from "./pages.js";
import { isSame, isTable, listOf, SETTINGS, STYLE, valueAt } from "./types.js";

/** @typedef {import("./controls.js").Form} Form */
/** @typedef {import("./pages.js").Request} Request */

/** @type {Record<string, string>} */
const PURPOSES = {
  showcase: "Tiles with large pictures",
  technical: "Data sheets and tables",
  "price-list": "A line for each product",
  handbook: "Dense running text",
};
/** @type {Record<string, string>} */
const COLORS = { text: "Text", muted: "Small print", tint: "Backgrounds", rule: "Rules", dark: "Dark bands", sale: "Sale prices" };
const PAPERS = ["A4", "A5", "Letter", "A4 landscape", "170mm x 240mm", "210mm x 210mm"];

/** Each theme's small pages, and the request that they answer. @type {Map<string, {element: HTMLElement, request: string}>} */
const samples = new Map();
/** @type {Request} */
let wanted;

/** @param {string} theme */
function sampleOf(theme) {
  const sample = samples.get(theme) ?? { element: h("span", { class: "design-sample" }), request: "" };
  samples.set(theme, sample);
  return sample;
}

const setSamples = latest(async (signal) => {
  for (const [theme, sample] of samples) {
    const key = ["page", "theme"];
    const edits = [...wanted.draft.edits.filter((it) => !isSame(it.key, key)), { file: SETTINGS, key, value: theme }];
    const request = { ...wanted, draft: { edits }, size: "thumbnail" };
    if (sample.request === JSON.stringify(request) || !sample.element.isConnected) continue;
    try {
      fill(sample.element, (await typeset(request, signal)).pages.map((page) => picture(page, "")));
      sample.request = JSON.stringify(request);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(sample.element, h("span", { class: "muted small" }, "Choose it to see what stands in the way."));
    }
  }
});

/** Shows the same pages in every theme. @param {Request} request */
export function updateSamples(request) {
  wanted = request;
  setSamples();
}

/** Notes that the saved files have changed, so that the samples are out of date. */
export function forgetSamples() {
  samples.forEach((sample) => (sample.request = ""));
}

/** @param {Form} form */
export function themeForm(form) {
  const { draft } = form;
  const page = (/** @type {string} */ name) => draft.setting(SETTINGS, "page", name);
  const { colors } = draft.style;
  const others = Object.keys(COLORS).filter((name) => name in colors).map((name) => color(COLORS[name], draft.setting(STYLE, "colors", name), colors[name]));
  const accent = draft.setting(STYLE, "colors", "accent");
  form.show({});
  return [
    group("Theme", themes(form), ownRules(form)),
    group("Brand",
      columns(color("Brand color", accent.get() ? accent : page("color"), colors.accent), text("Title at the foot of the page", page("title"), "The outermost section's name")),
      h("details", {}, h("summary", {}, "More colors"), columns(others)),
      logo(form),
      cover(form)),
    group("Type", fonts(form), columns(text("Size of the text", page("font_size"), "8pt", ["7pt", "7.5pt", "8pt", "8.5pt", "9pt", "10pt"]), text("Distance between lines", page("line_height"), "A quarter more"))),
    group("Paper",
      columns(text("Size", page("size"), "A4", PAPERS), select("Columns of running text", page("columns"), [[null, "As the theme has it"], ...plain([1, 2, 3, 4])])),
      margins(page("margin")),
      h("div", { class: "row" }, check("Table of contents", page("contents"), true), check("Title page if there is no cover", page("title_page"), true))),
  ];
}

/** @param {Form} form */
function themes({ draft }) {
  const setting = draft.setting(SETTINGS, "page", "theme");
  const card = (/** @type {string} */ name) => {
    const input = h("input", { type: "radio", name: "theme", value: name, checked: name === (setting.get() ?? "handbook"), onchange: () => setting.set(name) });
    return h("label", { class: "design-card" }, sampleOf(name).element,
      h("span", { class: "row" }, input, h("b", {}, name)), h("span", { class: "muted small" }, PURPOSES[name] ?? "This project's own"));
  };
  return h("div", { "data-key": setting.key }, h("div", { class: "design-cards", role: "radiogroup", "aria-label": "Theme" }, draft.saved.themes.map(card)));
}

/** @param {Form} form */
function ownRules(form) {
  const rules = form.draft.styleText === "" ? 0 : ["element", "field", "layouts", "pages"].flatMap((table) => form.draft.names(STYLE, table)).length;
  const drop = () => redrawing(form.draft.setting(STYLE), form).set("");
  return rules > 0 && h("div", { class: "notice small row" },
    h("span", { class: "grow" }, `This project has ${count(rules, "rule")} of its own, which ${rules === 1 ? "wins" : "win"} over any theme. What you set under Sections and Rules is among them.`),
    h("button", { type: "button", class: "small", onclick: drop }, "Try without"));
}

/** @param {Form} form */
function logo(form) {
  const { draft } = form;
  const setting = redrawing(draft.setting(SETTINGS, "page", "logo"), form);
  const take = async (/** @type {File[]} */ [image]) => {
    const { file } = /** @type {{file: string}} */ (await post(address("/api/images", { name: image.name }), image));
    draft.saved.pictures.unshift(file);
    setting.set(file);
  };
  const file = setting.get();
  return h("div", { class: "design-columns design-logo" },
    select("Logo", setting, [[null, "None"], ...plain([...new Set(draft.saved.pictures)])]),
    h("div", { class: "row" }, upload("Upload a logo…", "image/*,.pdf", take), file && h("img", { src: address("/api/image", { file: String(file) }), alt: "The logo" })));
}

/** @param {Form} form */
function cover({ draft }) {
  const { publication, edition } = choice();
  const [item] = listOf(valueAt(draft.setting(SETTINGS, "publications", publication, "editions", edition).get(), ["cover"]));
  return item ? hint("The cover's title and picture are content. ", itemLink(String(item), "Change them"), "; your draft waits here meanwhile.") : null;
}

/** @param {Form} form */
function fonts(form) {
  const { draft } = form;
  const [body, headings] = [draft.setting(SETTINGS, "page", "font"), member(draft.setting(STYLE, "element", "Name, Title"), "font")];
  const { fonts: own, system_fonts: installed } = draft.saved;
  /** @type {import("./controls.js").Choices} */
  const families = [...plain(own), ...installed.filter((name) => !own.includes(name)).map((name) => /** @type {const} */ ([name, `${name} (on the server)`]))];
  const take = async (/** @type {File[]} */ files) => {
    const added = new Set();
    for (const file of files) added.add(/** @type {{family: string}} */ (await post("/api/fonts", file)).family);
    draft.update(await DesignDraft.read());
    toast(`Added ${[...added].join(", ")} to the project's fonts`);
    redrawing(body, form).set([...added][0]);
  };
  return [
    columns(select("Font of the text", body, [[null, "Built in (Noto Sans)"], ...families]), select("Font of names and headings", headings, [[null, "The same"], ...families])),
    upload("Upload fonts…", ".ttf,.otf,.ttc", take, true),
    hint("Choose a family's regular, bold and italic files together. Its license has to allow embedding in a PDF."),
  ];
}

/** @param {import("./draft.js").Setting} setting */
function margins(setting) {
  const sides = { top: "Top margin", bottom: "Bottom", inner: "Inner", outer: "Outer" };
  const get = () => (isTable(setting.get()) ? setting.get() : Object.fromEntries(Object.keys(sides).map((side) => [side, setting.get()])));
  return h("div", { class: "design-columns four" }, Object.entries(sides).map(([side, label]) => text(label, member({ ...setting, get }, side), "Theme's", ["12mm", "15mm", "20mm"])));
}
