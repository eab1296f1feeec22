// The Data screen: the project's data files and exports, and uploads that change them.

import { address, attempt, byId, can, count, fill, get, h, post, recall, remember, when } from "../galley.js";
import { showPictures } from "./pictures.js";
import { review } from "./review.js";
import { dropZone, picker, send, size } from "./sending.js";

/** @typedef {{ path: string, bytes: number, changed: string, is_export: boolean, is_removable: boolean }} ProjectFile */
/** @typedef {import("./review.js").UploadRecord} UploadRecord */
/** @typedef {import("./sending.js").Chosen} Chosen */

const [overview, failure, outcome] = ["overview", "failure", "outcome"].map((id) => byId(id, HTMLElement));
const mayChange = can("editor");
let isBusy = false;

async function show() {
  const { files, uploads } = /** @type {{ files: ProjectFile[], uploads: UploadRecord[] }} */ (await get("/api/data"));
  const [exports, data] = [true, false].map((isExport) => files.filter((file) => file.is_export === isExport));
  const reload = h("button", { id: "reload", type: "button", class: "small", onclick: () => begin("Loading the files as they are", "/api/uploads", {}) }, "Load the files as they are…");
  fill(byId("files", HTMLElement),
    exports.length > 0 && fileCard("Exports", "Replace one with a newer export, whatever that is called.", exports),
    fileCard("Data files", data.length > 0 ? "Each is named after the table that it fills." : "There are none.", data),
    mayChange && h("div", { class: "row muted" }, "Has a file been changed on the server?", reload));
  fill(byId("uploads", HTMLElement), h("section", { class: "card stack" }, h("h2", {}, "Uploads"),
    uploads.length > 0 ? h("ul", { class: "uploads" }, uploads.map(uploadLine)) : h("p", { class: "muted" }, "Nothing has been uploaded yet.")));
  await showPictures();
}

/** @param {string} title @param {string} remark @param {ProjectFile[]} files */
function fileCard(title, remark, files) {
  return h("section", { class: "card stack" }, h("div", {}, h("h2", {}, title), h("p", { class: "muted" }, remark)),
    files.length > 0 && h("table", { class: "data-files" }, h("tbody", {}, files.map(fileLine))));
}

/** @param {ProjectFile} file */
function fileLine({ path, bytes, changed, is_removable: isRemovable }) {
  const [name, isThere] = [path.split("/").at(-1), Date.parse(changed) > 0 || bytes > 0];
  const replace = (/** @type {Chosen} */ files) => upload(files, Object.fromEntries([...files.keys()].map((it) => [it, path])));
  const remove = () => begin(`Removing ${path}`, "/api/uploads", { remove: [path] });
  return h("tr", {},
    h("td", { title: path }, mayChange && isThere ? h("a", { href: address("/api/data/file", { path }), download: true }, name) : name),
    h("td", { class: "number muted nowrap" }, isThere ? size(bytes) : "missing"),
    h("td", { class: "muted nowrap" }, isThere && when(changed)),
    h("td", {}, mayChange && h("div", { class: "actions" },
      picker("Replace…", { "aria-label": `Replace ${path}` }, replace, "small"),
      isRemovable && h("button", { type: "button", class: "small quiet danger", "aria-label": `Remove ${path}`, onclick: remove }, "Remove…"))));
}

/** @param {UploadRecord} record */
function described({ files, pictures, takes_back: takesBack }) {
  const verbs = { new: "added", replaced: takesBack ? "put back" : "replaced", removed: "removed", same: "kept" };
  const parts = files.map(({ path, effect }) => `${verbs[effect]} ${path.split("/").at(-1)}`);
  if (pictures > 0) parts.push(`${takesBack ? "took back" : "uploaded"} ${count(pictures, "picture")}`);
  return (parts.join(", ") || "loaded the files as they were").replace(/^./, (letter) => letter.toUpperCase());
}

/** @param {UploadRecord} record */
function uploadLine(record) {
  const takeBack = () => begin(`Taking back: ${described(record)}`, `/api/uploads/${record.id}/take-back`, {});
  const hasFiles = record.files.length + record.pictures > 0;
  return h("li", {},
    h("div", { class: "grow" }, described(record), h("div", { class: "muted small" }, record.who, ", ", when(record.when))),
    mayChange && hasFiles && h("button", { type: "button", class: "small", onclick: takeBack }, "Take back…"));
}

/** @param {Chosen} files @param {Record<string, string>} [places] */
function upload(files, places = {}) {
  const title = `What ${files.size === 1 ? [...files.keys()][0] : count(files.size, "file")} would change`;
  return decide(title, () => send(files, outcome), files, places);
}

/** Reviews a change that needs no files from here. @param {string} title @param {string} path @param {unknown} body */
function begin(title, path, body) {
  return decide(title, async () => /** @type {{ id: string }} */ (await post(path, body)).id, new Map(), {});
}

/** @param {string} title @param {() => Promise<string>} prepare @param {Chosen} files @param {Record<string, string>} places */
async function decide(title, prepare, files, places) {
  if (isBusy) return;
  isBusy = true;
  fill(outcome);
  overview.scrollIntoView();
  const id = await attempt(prepare, failure);
  if (id) {
    overview.hidden = true;
    const record = await review(id, title, files, places);
    overview.hidden = false;
    overview.scrollIntoView();
    if (record) tell(`${described(record)}.`);
  }
  isBusy = false;
  if (id) await attempt(show, failure);
}

/** @param {string} news */
function tell(news) {
  fill(outcome, h("p", { class: "notice ok" }, news, " ", h("a", { href: "/content" }, "Look at the items"), ", or ", h("a", { href: "/runs" }, "build the catalog"), "."));
}

if (mayChange) {
  const hint = "A newer export, tables as CSV or Excel, or a folder of pictures";
  fill(byId("drop", HTMLElement), dropZone("Drop files here", hint, upload));
}
if (recall("started")) {
  tell("Your catalog has been started.");
  remember({ started: null });
}
attempt(show, failure);
