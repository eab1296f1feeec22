// Entity queries. The question is kept in the page's address, so that it can be sent to a colleague.

import { attempt, byId, can, count, fill, get, h, itemLink, kindName, options, post, recall, remember } from "../galley.js";
import { conditions, insist, propertyGroups, waysFrom } from "./conditions.js";
import { asking, dataTable, downloads, empty, showResult, trouble } from "./result.js";

/** @typedef {import("./conditions.js").Model} Model */
/** @typedef {import("./conditions.js").Row} Row */
/** @typedef {{ columns: string[], rows: (string | null)[][], total: number, partial: boolean, diagnostics: import("../galley.js").Diagnostic[] }} Found */

const ITEMS = ["section", "group", "substance", "product"];
const SHOWN = 200;
const ENTITIES = new Map([["amp", "&"], ["lt", "<"], ["gt", ">"], ["quot", '"'], ["nbsp", " "]]);
const [entity, related, adder] = ["entity", "related", "column"].map((id) => byId(id, HTMLSelectElement));
const [words, typed] = [byId("words", HTMLInputElement), byId("filter", HTMLTextAreaElement)];
const storeOnly = !can("admin");

/** The conditions of the page's address, each a line of three cells. @returns {Row[]} */
function recalledRows() {
  const lines = (recall("where") ?? "").split("\n").filter(Boolean).map((line) => line.split("\t"));
  return lines.map(([path, test = "", ...value]) => [path, test, value.join("\t")]);
}

/** @param {{ entity: string, filter: string, text: string | null, related: string | null, select: string[] }} question */
function asCommand({ entity, filter, text, related, select }) {
  const flags = [["--text", text], ["--related", related], ["--select", select.join(",")]].filter(([, value]) => value).flat();
  const quote = (/** @type {string} */ word) => (/^[\w.,+@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ["galley", "find", entity, filter, ...flags].flatMap((word) => (word ? [quote(word)] : [])).join(" ");
}

/** @param {string} entity @param {string} column */
function namesItems(entity, column) {
  return ITEMS.includes(entity) ? ["id", "parent"].includes(column) : entity === "package" && column === "item";
}

/** The words of a text that is stored as HTML. @param {string | null} cell */
function withoutMarkup(cell) {
  if (!cell?.startsWith("<html>")) return cell;
  const words = cell.replace(/<\/?(?:p|li|br|div|td|h\d)\b[^<>]*>/gi, " ").replace(/<\/?[a-z][^<>]*>/gi, "");
  return words.replace(/&(\w+);/g, (whole, name) => ENTITIES.get(name) ?? whole).trim();
}

/** @param {Model} model */
function start(model) {
  /** @type {ReturnType<typeof conditions>} */
  let where;
  let columns = recall("columns")?.split(",") ?? [];
  /** The entities of the result. */
  const shown = () => waysFrom(model, [entity.value], storeOnly).find(({ path }) => path === related.value)?.ends ?? [entity.value];

  const find = asking(async (signal) => {
    const [built, own] = [where.filter(), typed.value.trim()];
    const filter = built && own ? `${built} and (${own})` : built || own;
    const question = { entity: entity.value, filter, text: words.value.trim() || null, related: related.value || null, select: columns };
    const rows = where.rows().map((row) => row.join("\t")).join("\n");
    remember({ entity: entity.value, words: words.value, where: rows, filter: own, related: related.value, columns: columns.join(",") });
    fill(byId("command", HTMLElement), asCommand(question));
    const found = /** @type {Found} */ (await post("/api/entities/find", { ...question, limit: SHOWN }, signal));
    const areItems = found.columns.map((column) => shown().every((name) => namesItems(name, column)));
    const cells = found.rows.map((row) => row.map((cell, position) => (cell && areItems[position] ? itemLink(cell) : withoutMarkup(cell))));
    const title = `${found.partial ? "At least " : ""}${count(found.total, "match", "matches")}${found.total > cells.length ? `, of which the first ${cells.length}` : ""}`;
    const tools = found.total > 0 && downloads("/api/entities/export", question, entity.value, ["csv", "xlsx"]);
    showResult(title, found.total > 0 ? dataTable(found.columns, cells) : empty("Nothing meets all of this."), tools, found.diagnostics);
  }, 200);

  function showColumns() {
    const chip = (/** @type {string} */ name) =>
      h("button", { type: "button", class: "small", "aria-label": `Remove the column ${name}`, onclick: () => setColumns(columns.filter((it) => it !== name)) }, `${name} ×`);
    fill(byId("columns", HTMLElement), columns.map(chip));
    fill(adder, h("option", { value: "" }, "Choose…"), propertyGroups(model, shown(), storeOnly));
  }

  /** @param {string[]} names */
  function setColumns(names) {
    columns = [...new Set(names)];
    showColumns();
    adder.focus();
    find();
  }

  /** @param {Row[]} rows @param {string | null} way */
  function showEntity(rows, way) {
    where = conditions(model, entity.value, find, { storeOnly, rows });
    fill(byId("conditions", HTMLElement), where.element);
    const ways = waysFrom(model, [entity.value], storeOnly).map(({ path, label }) => [path, `what they lead to: ${label}`]);
    insist(options(related, [["", "the matches"], ...ways]), way ?? "");
    showColumns();
    return find();
  }

  options(entity, model.entities.filter(({ outside }) => !(storeOnly && outside)).map(({ name }) => [name, kindName(name)]));
  insist(entity, recall("entity") ?? "product");
  [words.value, typed.value] = [recall("words") ?? "", recall("filter") ?? ""];
  entity.addEventListener("change", () => {
    columns = [];
    showEntity([], null);
  });
  related.addEventListener("change", () => {
    columns = [];
    showColumns();
    find();
  });
  byId("add-column", HTMLElement).addEventListener("click", () => adder.value && setColumns([...(columns.length > 0 ? columns : ["id", "label"]), adder.value]));
  for (const field of [words, typed]) field.addEventListener("input", find);
  byId("question", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    find();
  });
  return showEntity(recalledRows(), recall("related"));
}

attempt(async () => start(/** @type {Model} */ (await get("/api/entities"))), trouble);
