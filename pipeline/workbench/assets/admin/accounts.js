// The accounts and their tokens.

import { ask, attempt, badge, byId, fill, get, h, options, post, table, toast } from "../galley.js";
import { field, formDialog, open } from "./dialog.js";

/** @typedef {{ name: string, role: string, tokens: Record<string, string> }} Account */

const ROLES = [["viewer", "Viewer: looks and comments"], ["editor", "Editor: also edits, builds and approves"], ["admin", "Admin: also runs SQL and manages accounts"]];
const [list, addButton] = [byId("accounts", HTMLElement), byId("add", HTMLButtonElement)];
/** @type {{ name: string, has_account: boolean }} */
let me = { name: "", has_account: false };

export async function showAccounts() {
  me = /** @type {typeof me} */ (await get("/api/account"));
  const { users } = /** @type {{ users: Account[] }} */ (await get("/api/users"));
  const admins = users.filter((user) => user.role === "admin").length;
  addButton.textContent = users.length > 0 ? "Add an account…" : "Add your account…";
  const none = "There are no accounts, so the workbench serves only this machine, and whoever reaches it is an admin. Add your own account first.";
  const rows = users.map((user) => line(user, user.role === "admin" && admins === 1));
  fill(list, users.length > 0
    ? h("div", { class: "accounts" }, table(["Name", "Role", "API tokens", h("span", { class: "unseen" }, "Actions")], rows))
    : h("p", { class: "notice" }, none));
}

/** @param {Account} account @param {boolean} isLastAdmin */
function line({ name, role, tokens }, isLastAdmin) {
  /** @param {string} text @param {string} label @param {() => unknown} onclick @param {string} [look] */
  const action = (text, label, onclick, look = "") => h("button", { type: "button", class: `small ${look}`, "aria-label": label, onclick }, text);
  const labels = Object.entries(tokens).map(([label, made]) => h("span", { class: "token", title: `Made ${new Date(made).toLocaleString("en-GB")}` },
    label, action("×", `Revoke the token ${label} of ${name}`, () => revoke(name, label), "quiet")));
  return [
    [name, " ", name === me.name && badge("you", "info")],
    [role, isLastAdmin && h("span", { class: "muted" }, ", the only one")],
    labels.length > 0 && h("div", { class: "row" }, labels),
    h("div", { class: "actions" },
      !isLastAdmin && action("Role…", `Change the role of ${name}`, () => changeRole(name, role)),
      name === me.name ? h("a", { class: "button small", href: "/account" }, "Password…") : action("Password…", `Set the password of ${name}`, () => setPassword(name)),
      action("New token…", `Make a token for ${name}`, () => makeToken(name)),
      !isLastAdmin && action("Remove…", `Remove ${name}`, () => remove(name), "quiet danger")),
  ];
}

/** A password that has to be typed twice. */
function passwordFields() {
  const [first, again] = ["password", "again"].map((id) => h("input", { id, type: "password", autocomplete: "new-password", minlength: 10, required: true }));
  const compare = () => again.setCustomValidity(again.value === first.value ? "" : "The two differ.");
  [first, again].forEach((input) => input.addEventListener("input", compare));
  return { input: first, fields: [field("Password, of at least 10 characters", first), field("Password once more", again)] };
}

/** Shows the accounts again. A change to one's own has ended the session. @param {string} name @param {string} news */
async function changed(name, news) {
  if (name === me.name) return location.assign("/login");
  toast(news);
  return showAccounts();
}

function add() {
  const isFirst = !me.has_account;
  const name = h("input", { id: "name", required: true, autocomplete: "off", autocapitalize: "none", spellcheck: false });
  const [role, password] = [options(h("select", { id: "role" }), ROLES, isFirst ? "admin" : "editor"), passwordFields()];
  const remark = "It is an admin's, and you are signed in to it at once. From then on, everybody has to sign in.";
  const content = [isFirst && h("p", { class: "muted" }, remark), field("Name", name), !isFirst && field("Role", role), password.fields];
  formDialog(isFirst ? "Add your account" : "Add an account", content, "Add", async () => {
    await post("/api/users", { name: name.value, role: role.value, password: password.input.value });
    if (isFirst) location.reload();
    else await showAccounts();
  });
}

/** @param {string} name @param {string} present */
function changeRole(name, present) {
  const role = options(h("select", { id: "role" }), ROLES, present);
  const remark = name === me.name ? "You will have to sign in again." : `${name} will have to sign in again.`;
  formDialog(`The role of ${name}`, [field("Role", role), h("p", { class: "muted" }, remark)], "Change", async () => {
    if (role.value === present) return;
    await post("/api/users/role", { name, role: role.value });
    await changed(name, `The role of ${name} is now ${role.value}.`);
  });
}

/** @param {string} name */
function setPassword(name) {
  const password = passwordFields();
  const remark = h("p", { class: "muted" }, "The account's sessions end. Its tokens stay valid.");
  formDialog(`A new password for ${name}`, [password.fields, remark], "Set", async () => {
    await post("/api/users/password", { name, password: password.input.value });
    await changed(name, `${name} has a new password.`);
  });
}

/** @param {string} name */
async function remove(name) {
  if (!(await ask(`Remove the account ${name}? Its sessions and tokens end. Its changes to the catalog stay.`, "Remove"))) return;
  await attempt(async () => {
    await post("/api/users/remove", { name });
    await changed(name, `Removed ${name}.`);
  });
}

/** @param {string} name */
function makeToken(name) {
  const label = h("input", { id: "label", required: true, autocomplete: "off", placeholder: "nightly" });
  const remark = h("p", { class: "muted" }, `A program that has the token can do all that ${name} can.`);
  formDialog(`A new token for ${name}`, [field("Label", label), remark], "Make", async () => {
    const { token } = /** @type {{ token: string }} */ (await post("/api/tokens", { name, label: label.value }));
    const copy = h("button", { type: "button" }, "Copy");
    copy.addEventListener("click", () => navigator.clipboard.writeText(token).then(() => (copy.textContent = "Copied")));
    const content = [h("pre", { id: "token", class: "secret" }, token), h("p", { class: "notice warn" }, "Copy it now. It is shown only this once.")];
    // Browsers have a clipboard only under TLS, or on their own machine.
    open(`The token ${label.value}`, content, [isSecureContext && copy, h("button", { id: "done", class: "primary push" }, "Done")]);
    await showAccounts();
  });
}

/** @param {string} name @param {string} label */
async function revoke(name, label) {
  if (!(await ask(`Revoke the token ${label} of ${name}? Programs that use it are shut out at once.`, "Revoke"))) return;
  await attempt(async () => {
    await post("/api/tokens/revoke", { name, label });
    await showAccounts();
  });
}

addButton.addEventListener("click", add);
