// A filter, put together from drop-downs that are filled from the data.

import { attempt, count, fill, get, h, options } from "../galley.js";

/** @typedef {{ name: string, outside: boolean, properties: { name: string, outside: boolean }[] }} Entity */
/** @typedef {{ entities: Entity[], relationships: { name: string, from: string[], to: string[], outside: boolean }[] }} Model */
/** @typedef {{ path: string, label: string, ends: string[] }} Way */
/** @typedef {[path: string, test: string, value: string]} Row */

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const escape = (/** @type {string} */ text) => text.replace(/[\\"*]/g, "\\$&");
/** Typeset text and word processors write a minus as `−` or `–`. @param {string} text */
const withPlainMinus = (text) => text.replace(/^[−–‒](?=\d)/, "-");
/** A number is compared as one, so that 2.5 is 2.50. @param {string} text */
const literal = (text) => (NUMBER.test(withPlainMinus(text)) ? withPlainMinus(text) : `"${escape(text)}"`);
/** Only a date is quoted. In quotes, `2,5` or `ten` would be compared letter by letter. Bare, the server refuses it and says why. @param {string} text */
const bound = (text) => (/^\d{4}-\d\d/.test(text) ? literal(text) : withPlainMinus(text));

/** @type {Record<string, (value: string) => string>} */
const TESTS = {
  is: (value) => `= ${literal(value)}`,
  "is not": (value) => `!= ${literal(value)}`,
  contains: (value) => `~ "*${escape(value)}*"`,
  "starts with": (value) => `~ "${escape(value)}*"`,
  "is below": (value) => `< ${bound(value)}`,
  "is at most": (value) => `<= ${bound(value)}`,
  "is above": (value) => `> ${bound(value)}`,
  "is at least": (value) => `>= ${bound(value)}`,
  exists: () => "= *",
  "is missing": () => "!= *",
};
const isKnown = (/** @type {string} */ test) => Object.hasOwn(TESTS, test);
let lists = 0;

/**
 * Chooses a value that a link names. One that the drop-down lacks is added, so that the server judges it, and another
 * question is not answered in its place.
 * @param {HTMLSelectElement} select @param {string} value
 */
export function insist(select, value) {
  if (![...select.options].some((option) => option.value === value)) select.append(h("option", { value }, value));
  select.value = value;
  return select;
}

/** The relationships that lead on from some entities. @param {Model} model @param {string[]} entities @param {boolean} storeOnly @returns {Way[]} */
export function waysFrom(model, entities, storeOnly) {
  const meets = (/** @type {string[]} */ names) => names.some((name) => entities.includes(name));
  return model.relationships.filter(({ outside }) => !(storeOnly && outside)).flatMap(({ name, from, to }) => [
    ...(meets(from) ? [{ path: name, label: name, ends: to }] : []),
    ...(meets(from) && name === "parent" ? [{ path: "parent+", label: "anything above", ends: to.filter((it) => it !== "product") }] : []),
    ...(meets(to) ? [{ path: `${name}-`, label: name === "parent" ? "children" : `${name}, backwards`, ends: from }] : []),
  ]);
}

/** Options for the entities' own properties, and for those one step away. @param {Model} model @param {string[]} entities @param {boolean} storeOnly */
export function propertyGroups(model, entities, storeOnly) {
  /** @param {string[]} names @param {string} prefix */
  const choices = (names, prefix) => {
    const properties = model.entities.filter(({ name }) => names.includes(name)).flatMap((entity) => entity.properties);
    const open = properties.filter(({ outside }) => !(storeOnly && outside)).map(({ name }) => name);
    return [...new Set(["id", ...open])].sort().map((name) => h("option", { value: prefix + name }, prefix + name));
  };
  const further = waysFrom(model, entities, storeOnly).map(({ path, label, ends }) => h("optgroup", { label }, choices(ends, `${path}.`)));
  return [choices(entities, ""), further];
}

/**
 * Rows of a property, a test and a value, all of which have to hold.
 * @param {Model} model @param {string} entity @param {() => unknown} onChange
 * @param {{ storeOnly?: boolean, rows?: Row[] }} [settings]
 */
export function conditions(model, entity, onChange, { storeOnly = false, rows: given = [] } = {}) {
  const list = h("div", { class: "conditions" });
  /** @type {Map<Element, () => Row>} */
  const readers = new Map();

  /** @param {Row} row */
  function add([path, test, value]) {
    const property = h("select", { "aria-label": "Property" }, h("option", { value: "" }, "Choose…"), propertyGroups(model, [entity], storeOnly));
    const offered = [...property.options].map((option) => option.value);
    const tests = insist(options(h("select", { "aria-label": "Test" }), Object.keys(TESTS)), test);
    const values = h("datalist", { id: `values-${(lists += 1)}` });
    const input = h("input", { "aria-label": "Value", list: values.id, value, autocomplete: "off", oninput: onChange });
    const remove = h("button", { type: "button", class: "quiet small", "aria-label": "Remove the condition" }, "×");
    const element = list.appendChild(h("div", { class: "condition" }, property, tests, input, values, remove));
    readers.set(element, () => [property.value, tests.value, input.value]);

    const offerValues = () => attempt(async () => {
      const asked = property.value;
      // A long path is cut off.
      property.title = asked;
      fill(values);
      if (!asked || !offered.includes(asked)) return;
      const answer = /** @type {{ values: { value: string, count: number }[] }} */ (await get("/api/entities/values", { entity, property: asked }));
      if (asked !== property.value) return;
      fill(values, answer.values.map((it) => h("option", { value: it.value }, count(it.count, "match", "matches"))));
      input.placeholder = answer.values[0] ? `such as ${answer.values[0].value}` : "";
    });
    const fit = () => {
      input.disabled = isKnown(tests.value) && TESTS[tests.value].length === 0;
    };
    insist(property, path);
    property.addEventListener("change", () => {
      input.value = "";
      offerValues();
      onChange();
    });
    tests.addEventListener("change", () => {
      fit();
      onChange();
    });
    remove.addEventListener("click", () => {
      readers.delete(element);
      element.remove();
      more.focus();
      onChange();
    });
    fit();
    offerValues();
    return property;
  }

  const more = h("button", { type: "button", class: "small add-condition", onclick: () => add(["", "is", ""]).focus() }, "Add a condition");
  (given.length > 0 ? given : [/** @type {Row} */ (["", "is", ""])]).forEach(add);
  const rows = () => [...readers.values()].map((read) => read()).filter(([path]) => path);
  const isWhole = (/** @type {Row} */ [, test, value]) => value.trim() || !isKnown(test) || TESTS[test].length === 0;
  const write = (/** @type {Row} */ [path, test, value]) => `${path} ${isKnown(test) ? TESTS[test](value.trim()) : `${test} ${value}`}`;
  return { element: h("div", {}, list, more), rows, filter: () => rows().filter(isWhole).map(write).join(" and ") };
}
