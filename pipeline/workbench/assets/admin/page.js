// The Admin screen: accounts, tokens and backups.

import { size } from "../data/sending.js";
import { attempt, byId, count, fill, get, h, post, problems, when } from "../galley.js";
import { showAccounts } from "./accounts.js";

/** @typedef {{ name: string, changes: number, approved_runs: number, files: number, warnings: import("../galley.js").Diagnostic[] }} Taken */

const [failure, taken, button] = [byId("failure", HTMLElement), byId("taken", HTMLElement), byId("backup", HTMLButtonElement)];

async function showBackups() {
  const { backups } = /** @type {{ backups: { name: string, bytes: number, made: string }[] }} */ (await get("/api/backups"));
  const lines = backups.map(({ name, bytes, made }) => h("tr", {},
    h("td", {}, name),
    h("td", { class: "number muted nowrap" }, size(bytes)),
    h("td", { class: "muted nowrap" }, when(made)),
    h("td", {}, h("div", { class: "actions" },
      h("a", { class: "button small", href: `/api/backups/${encodeURIComponent(name)}`, download: true, "aria-label": `Download ${name}` }, "Download")))));
  fill(byId("backups", HTMLElement), lines.length > 0 && h("table", { class: "data-files" }, h("tbody", {}, lines)));
}

button.addEventListener("click", () => attempt(async () => {
  button.disabled = true;
  fill(taken, h("progress", { "aria-label": "Taking a backup" }));
  try {
    const backup = /** @type {Taken} */ (await post("/api/backups", {}));
    const holds = `${count(backup.files, "file")}, ${count(backup.changes, "change")} by people and ${count(backup.approved_runs, "approved run")}`;
    fill(taken, h("div", { class: "stack" }, h("p", { class: "notice ok" }, `${backup.name} holds ${holds}.`), backup.warnings.length > 0 && problems(backup.warnings)));
  } finally {
    button.disabled = false;
    taken.querySelector("progress")?.remove();
  }
  await showBackups();
}, taken));

attempt(() => Promise.all([showAccounts(), showBackups()]), failure);
