// How a section, or the whole book, is arranged: its grid, the layout of its listings, and its pages.

import { address, h, post, recall, remember } from "../galley.js";
import { color, columns, dropDown, group, hint, namer, plain, redrawing, select, text, upload } from "./controls.js";
import { member } from "./draft.js";
import { isTable, STYLE, valueAt } from "./types.js";

/** @typedef {import("./controls.js").Form} Form */
/** @typedef {import("./draft.js").Setting} Setting */
/** @typedef {import("./types.js").Section} Section */
/** @typedef {import("./types.js").Value} Value */

const LISTINGS = ["GroupListing", "SubstanceListing", "ProductListing"];
const PARTS = ["name", "fields", "variants", "price"];
const GAPS = { over: { badge: "picture" }, row_gap: "0.5em", column_gap: "1.2em" };
const BESIDE = { ...GAPS, rows: ["auto", "1fr", "auto", "auto"] };
/** The layouts that are offered besides those of the theme. Choosing one writes it into the page style. @type {Record<string, import("./types.js").Table>} */
const LAYOUTS = {
  "picture-above": { ...GAPS, areas: ["picture", ...PARTS] },
  "name-above": { ...GAPS, areas: ["name", "picture", ...PARTS.slice(1)] },
  "picture-left": { ...BESIDE, areas: PARTS.map((part) => `picture ${part}`), columns: ["36%", "1fr"] },
  "picture-right": { ...BESIDE, areas: PARTS.map((part) => `${part} picture`), columns: ["1fr", "36%"] },
};
/** The rules that come with each of them, by the end of their selectors. */
const AREA_RULES = {
  "name/Name": { size: "125%", line_height: "1.2em", background: "none", padding: 0, space_after: 0 },
  price: { valign: "bottom", rule_above: "0.4pt" },
};

/** @param {Form} form */
export function sectionsForm(form) {
  const { draft } = form;
  const { sections } = draft.saved.data;
  const section = sections.find((it) => it.item === recall("section"));
  const which = redrawing({ key: "", get: () => section?.item, set: (item) => remember({ section: item ? String(item) : null }) }, form);
  const named = sections.map((it) => /** @type {const} */ ([it.item, `${"\u2003".repeat(it.depth + 1)}${it.name ?? it.item}`]));
  const rule = draft.setting(STYLE, "element", section ? selector(section) : "Catalog");
  const usual = section ? "As around it" : "As the theme has it";
  form.show({ item: section?.item });
  return [
    select("Section", which, [[null, "The whole book"], ...named]),
    group("Listings", grid(form, member(rule, "grid"), usual), layouts(form, section, usual)),
    section
      ? group("Pages",
        columns(
          color("Color of this section", member(rule, "accent"), draft.style.colors.accent),
          select("It starts", member(rule, "new_page"), [[null, "As the theme has it"], [false, "Where the last one ends"], [true, "On a new page"], ["right", "On a right-hand page"]])),
        templateChoice(form, member(rule, "page")))
      : group("Pages", template(form, "default")),
  ];
}

/** @param {Section} section */
function selector({ item }) {
  const quote = item.includes('"') ? "'" : '"';
  return `Section#${/^[\p{L}\p{N}_.-]+$/u.test(item) ? item : quote + item + quote}`;
}

/** @param {Form} form @param {Setting} setting @param {string} usual */
function grid(form, setting, usual) {
  const hasTiles = isTable(setting.get());
  const kind = {
    key: setting.key,
    get: () => (hasTiles ? "tiles" : setting.get() === null ? null : "none"),
    set: (/** @type {Value} */ value) => setting.set(value === "tiles" ? { columns: 3 } : value),
  };
  return [
    select("Arranged as", redrawing(kind, form), [[null, usual], ["tiles", "Tiles in a grid"], ["none", "Running text in columns"]]),
    hasTiles && columns(
      select("Tiles in a row", member(setting, "columns"), plain([1, 2, 3, 4, 5, 6])),
      select("Rows on a page", member(setting, "rows"), [[null, "As many as fit"], ...plain([1, 2, 3, 4, 5, 6, 8])])),
  ];
}

/** @param {Form} form @param {Section | undefined} section @param {string} usual */
function layouts({ draft }, section, usual) {
  const rule = (/** @type {string[]} */ parents) => draft.setting(STYLE, "element", parents.flatMap((it) => LISTINGS.map((kind) => `${it}/${kind}`)).join(", "));
  // A layout is not inherited, so each section within this one gets a rule of its own.
  const rules = section ? within(draft.saved.data.sections, section).map((it) => rule([selector(it)])) : [rule(["Section", "Catalog"])];
  const settings = rules.map((it) => member(it, "layout"));
  const choose = (/** @type {string} */ name) => {
    settings.forEach((setting) => setting.set(name || null));
    defineUsedLayouts(draft);
  };
  const card = (/** @type {string} */ name) => h("label", { class: "design-card" },
    h("span", { class: `design-sketch ${name in LAYOUTS ? name : ""}`, "aria-hidden": "true" }, name in LAYOUTS && [h("i"), h("b"), h("s")]),
    h("span", { class: "row" },
      h("input", { type: "radio", name: "layout", value: name, checked: name === (settings[0]?.get() ?? ""), onchange: () => choose(name) }),
      name ? name.replace("-", " ") : usual),
    name && !(name in LAYOUTS) && h("span", { class: "muted small" }, "From the theme or the page style"));
  const names = new Set(["", ...Object.keys(LAYOUTS), ...draft.style.layouts]);
  return h("fieldset", {}, h("legend", {}, "Layout of each listing"), h("div", { class: "design-cards small-cards" }, [...names].map(card)));
}

/** The section and those within it, as far as they have listings. @param {Section[]} sections @param {Section} section */
function within(sections, section) {
  const after = sections.slice(sections.indexOf(section) + 1);
  const end = after.findIndex((it) => it.depth <= section.depth);
  return [section, ...after.slice(0, end < 0 ? undefined : end)].filter((it) => it.has_listings);
}

/** Writes the offered layouts that rules name, and drops the unsaved ones that none does. @param {Form["draft"]} draft */
function defineUsedLayouts(draft) {
  const used = draft.names(STYLE, "element").map((name) => valueAt(draft.setting(STYLE, "element", name).get(), ["layout"]));
  for (const [name, layout] of Object.entries(LAYOUTS)) {
    const setting = draft.setting(STYLE, "layouts", name);
    const isDrafted = draft.edits.some((it) => it.key[0] === "layouts" && it.key[1] === name);
    if (used.includes(name) ? setting.get() : !isDrafted) continue;
    setting.set(used.includes(name) ? layout : null);
    for (const [area, rule] of Object.entries(AREA_RULES)) draft.setting(STYLE, "element", `${name}.${area}`).set(used.includes(name) ? rule : null);
  }
}

/** @param {Form} form @param {Setting} setting */
function templateChoice(form, setting) {
  const names = form.draft.names(STYLE, "pages").filter((name) => name !== "default");
  const add = (/** @type {string} */ name) => {
    form.draft.setting(STYLE, "pages", name).set({ background: "tint" });
    redrawing(setting, form).set(name);
  };
  const chosen = String(setting.get());
  return [
    select("Page template", redrawing(setting, form), [[null, "As around it"], ["default", "The book's usual pages"], ...plain(names)]),
    names.includes(chosen) && h("div", { class: "card stack" }, h("h3", {}, `The template ${chosen}`), template(form, chosen)),
    namer("Name of a new page template", [...names, "default"], add),
  ];
}

/** @param {Form} form @param {string} name */
function template(form, name) {
  const own = (/** @type {string} */ key) => member(form.draft.setting(STYLE, "pages", name), key, name !== "default");
  const background = redrawing(own("picture"), form);
  const take = async (/** @type {File[]} */ [image]) =>
    background.set(/** @type {{file: string}} */ (await post(address("/api/images", { name: image.name }), image)).file);
  return [
    columns(select("Columns of running text", own("columns"), [[null, "As usual"], ...plain([1, 2, 3, 4, 5, 6])]), color("Color of the paper", own("background"))),
    h("div", { class: "design-columns design-logo" },
      select("Picture behind the page", background, [[null, "None"], ...plain(form.draft.saved.pictures)]), upload("Upload a picture…", "image/*,.pdf", take)),
    band(form, "Head of the page", own("head"), { inner: "{title}", outer: "{chapter}" }),
    band(form, "Foot of the page", own("foot"), { inner: "{note}", center: "{logo}", outer: "{folio}" }),
  ];
}

/** @param {Form} form @param {string} label @param {Setting} setting @param {Value} start */
function band(form, label, setting, start) {
  const isOwn = isTable(setting.get());
  const kind = { key: setting.key, get: () => (isOwn ? "own" : setting.get()), set: (/** @type {Value} */ value) => setting.set(value === "own" ? start : value) };
  const slots = Object.entries({ inner: "Inner", center: "Center", outer: "Outer" });
  return h("div", { class: "stack", "data-key": setting.key },
    h("label", { class: "field" }, h("span", {}, label), dropDown(label, redrawing(kind, form), [[null, "As usual"], ["none", "Empty"], ["own", "My own words"]])),
    isOwn && [
      h("div", { class: "design-columns three" }, slots.map(([slot, name]) => text(name, member(setting, slot, true)))),
      hint("Write any words, and {folio} for the page number, {title}, {chapter}, {section} or {logo}."),
    ]);
}
