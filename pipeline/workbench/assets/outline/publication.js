// What is done to a publication as a whole.

import { address, get, h, post, table } from "../galley.js";
import { choice } from "../live/edition.js";
import { field, formDialog } from "./dialog.js";

/**
 * @typedef {{item: string, xref?: string, from?: string, to?: string}} Difference
 * @typedef {{total: number, first: Difference[]}} Differences
 * @typedef {{nodes: number, added: Differences, moved: Differences, removed: Differences}} Unsynced
 */

export function cloneDialog() {
  const from = choice().publication;
  const name = h("input", { name: "name", required: true, placeholder: `${from}-2` });
  const about = "The copy starts with the same settings, outline and suppressions, and shares the content.";
  const submit = async () => {
    await post("/api/publications", { from, to: name.value.trim() });
    location.assign(address("/outline", { ...choice(), publication: name.value.trim() }));
  };
  const content = [field("Name of the copy: letters, digits, - and _", name), h("p", { class: "muted small" }, about)];
  formDialog(`Clone ${from}`, content, { label: "Clone", submit });
}

export async function syncDialog() {
  const { publication } = choice();
  const unsynced = /** @type {Unsynced} */ (await get("/api/outline/sync", { publication }));
  const { added, moved, removed, nodes } = unsynced;
  const number = (/** @type {number} */ it) => it.toLocaleString("en");
  const section = (/** @type {string} */ heading, /** @type {Differences} */ { total, first }) => {
    const rows = first.map((it) => [
      h("span", {}, h("a", { href: address("/outline", { ...choice(), item: it.item }) }, it.item), it.xref ? ` (reference from ${it.xref})` : ""),
      it.from ?? "",
      it.to ?? "",
    ]);
    const rest = total > first.length ? h("p", { class: "muted small" }, `And ${number(total - first.length)} more.`) : null;
    const summary = h("summary", {}, `${number(total)} ${heading}`);
    return total ? h("details", { open: total <= 12 }, summary, table(["Item", "From", "To"], rows), rest) : null;
  };
  const verdict =
    added.total + moved.total + removed.total === 0
      ? `Nothing: the ${number(nodes)} nodes are as the last sync stored them.`
      : added.total === nodes
        ? `This outline has never been synced, so all its ${number(nodes)} nodes are new. The next build stores it.`
        : `The outline now has ${number(nodes)} nodes. The next build stores these differences from the last sync.`;
  const sections = [section("added", added), section("moved", moved), section("removed", removed)];
  formDialog("What sync would change", [h("p", {}, verdict), ...sections]);
}
