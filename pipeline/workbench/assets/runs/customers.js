// The customers' files of a run.

import { address, badge, count, h, table } from "../galley.js";

/** @typedef {import("./types.js").Run} Run */

/** A longer list starts folded. */
const MOST_UNFOLDED = 20;

/** @param {Run} run */
export function customerFiles(run) {
  if (run.customers.length === 0) return null;
  /** @type {(name: string | null, label: string) => HTMLElement | null} */
  const download = (name, label) => (name ? h("a", { href: address(`/api/runs/${run.id}/file`, { name }), download: true }, label) : null);
  const rows = run.customers.map(({ id, name, edition, round, pdf, workbook }) => [
    name ?? id,
    h("code", {}, id),
    edition,
    round === run.id ? badge("new", "info") : h("span", { class: "muted" }, `as in run ${round}`),
    run.has_files && h("span", { class: "row links" }, download(pdf, "PDF"), download(workbook, "Workbook")),
  ]);
  return h("details", { id: "run-customers", class: "run-editions", open: rows.length <= MOST_UNFOLDED },
    h("summary", {}, count(rows.length, "customer")),
    table(["Customer", "Id", "Edition", "Files", "Download"], rows));
}
