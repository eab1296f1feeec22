// The choice of a customer for the live proof. It lasts while the tab is open.

import { Refusal, can, get, h, options } from "../galley.js";
import { choice, onChoice } from "./edition.js";

/** @typedef {{id: string, name: string | null, edition: string}} Customer */

const STORED = "galley.customer";

/**
 * It is hidden from viewers, and in a publication without customers.
 * @param {() => unknown} onChange
 */
export function customerSelect(onChange) {
  const select = h("select", { id: "customer", class: "push customer-choice", hidden: true, "aria-label": "Whose catalog the proof shows" });
  let listed = "";
  async function list() {
    const { publication } = choice();
    if (!can("editor") || publication === listed) return;
    listed = publication;
    const before = select.value;
    options(select, [], "");
    const customers = await read(publication);
    if (publication !== listed) return;
    const chosen = customers.find(({ id }) => id === sessionStorage.getItem(STORED));
    const choices = customers.map(({ id, name, edition }) => /** @type {[string, string]} */ ([id, `${name ?? id} (${edition})`]));
    options(select, [["", "No customer"], ...choices], chosen?.id ?? "");
    select.hidden = customers.length === 0;
    if (chosen || before) onChange();
  }
  select.addEventListener("change", () => {
    sessionStorage.setItem(STORED, select.value);
    onChange();
  });
  onChoice(list);
  list();
  return { select, query: () => (select.value ? { customer: select.value } : {}) };
}

/** @param {string} publication @returns {Promise<Customer[]>} */
async function read(publication) {
  try {
    return /** @type {{customers: Customer[]}} */ (await get("/api/customers", { publication })).customers;
  } catch (error) {
    // The proof itself says what is wrong with a project that cannot be read.
    if (error instanceof Refusal) return [];
    throw error;
  }
}
