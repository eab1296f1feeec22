// Choosing files, and sending them to the server in parts.

import { Refusal, address, attempt, count, fill, h, post } from "../galley.js";

/** Files by their names, or by their paths within a chosen folder. @typedef {Map<string, File>} Chosen */
/** @typedef {{ id: string, wanted: string[], part_bytes: number }} BegunUpload */

const FILES_AT_ONCE = 3;
/** How long to wait before each try of a part whose answer does not come. */
const PAUSES_MS = [0, 500, 3000];

/** "12 KB", "3.4 MB". @param {number} bytes */
export function size(bytes) {
  const [amount, unit] = bytes < 1e6 ? [Math.ceil(bytes / 1e3), "KB"] : bytes < 1e9 ? [bytes / 1e6, "MB"] : [bytes / 1e9, "GB"];
  return `${amount.toLocaleString("en", { maximumFractionDigits: 1 })} ${unit}`;
}

/**
 * A button that opens the file chooser. The files of a folder are named from within that folder.
 * @param {string} text @param {Record<string, unknown>} input its attributes
 * @param {(files: Chosen) => unknown} take @param {string} [look]
 */
export function picker(text, input, take, look = "") {
  const field = h("input", { type: "file", ...input });
  field.addEventListener("change", () => {
    const files = [...(field.files ?? [])];
    // Choosing the same file again is then a change too.
    field.value = "";
    if (files.length > 0) take(new Map(files.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name, file])));
  });
  return h("label", { class: `button file-button ${look}` }, text, field);
}

/** A place to drop files and folders, or to choose them. @param {string} title @param {string} hint @param {(files: Chosen) => unknown} take */
export function dropZone(title, hint, take) {
  const buttons = [
    picker("Choose files…", { id: "choose-files", multiple: true }, take, "primary"),
    picker("Choose a folder…", { id: "choose-folder", webkitdirectory: true }, take),
  ];
  const zone = h("div", { class: "drop-zone" }, h("strong", {}, title), h("span", { class: "muted" }, hint), h("div", { class: "row" }, buttons));
  // A file that misses the zone counts too. The browser would otherwise leave the page to show it.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const entries = [...(event.dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
    if (entries.length > 0 && zone.checkVisibility()) attempt(async () => take(await filesIn(entries)));
  });
  return zone;
}

/** @param {FileSystemEntry[]} dropped @returns {Promise<Chosen>} */
async function filesIn(dropped) {
  const top = dropped.length === 1 && dropped[0].isDirectory ? dropped[0].fullPath : "";
  const [files, entries] = [new Map(), [...dropped]];
  for (const entry of entries) {
    if (entry.isFile) {
      const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
      files.set(entry.fullPath.slice(top.length + 1), file);
      continue;
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @returns {Promise<FileSystemEntry[]>} */
    const read = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let batch = await read(); batch.length > 0; batch = await read()) entries.push(...batch);
  }
  return files;
}

/**
 * Uploads files, and shows the progress in `box`, with a button that gives up. It returns the upload's id.
 * @param {Chosen} files @param {Element} box
 */
export async function send(files, box) {
  const announced = [...files].map(([name, file]) => ({ name, bytes: file.size }));
  const { id, wanted, part_bytes: partBytes } = /** @type {BegunUpload} */ (await post("/api/uploads", { files: announced }));
  const total = wanted.reduce((sum, name) => sum + (files.get(name)?.size ?? 0), 0);
  const [stop, bar] = [new AbortController(), h("progress", { max: Math.max(total, 1), value: 0, "aria-label": "Sent" })];
  const cancel = h("button", { type: "button", class: "small push", onclick: () => stop.abort() }, "Cancel");
  fill(box, h("div", { class: "card stack" }, h("div", { class: "row" }, `Uploading ${count(wanted.length, "file")}, ${size(total)}…`, cancel), bar));
  const queue = wanted.values();
  const work = async () => {
    for (let next = queue.next(); !next.done; next = queue.next()) {
      const [name, file] = [next.value, files.get(next.value) ?? new Blob()];
      for (let offset = 0; offset === 0 || offset < file.size; offset += partBytes) {
        const part = file.slice(offset, offset + partBytes);
        await sendPart(address(`/api/uploads/${id}/part`, { name, offset }), part, name, stop.signal);
        bar.value += part.size;
      }
    }
  };
  try {
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, work));
    return id;
  } catch (error) {
    stop.abort();
    discard(id);
    throw error;
  } finally {
    fill(box);
  }
}

/** @param {string} path @param {Blob} part @param {string} name @param {AbortSignal} signal */
async function sendPart(path, part, name, signal) {
  // A browser refuses to read a file that has been saved again since it was chosen.
  const bytes = await part.arrayBuffer().catch(() => {
    throw Refusal.saying(0, `\`${name}\` cannot be read, or has changed since it was chosen`, "choose it again");
  });
  for (const [position, pause] of PAUSES_MS.entries()) {
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      await post(path, new Blob([bytes]), signal);
      return;
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 0) || position === PAUSES_MS.length - 1) throw error;
    }
  }
}

/** Gives an upload up. If that fails, the server deletes it by itself later. @param {string} id */
export function discard(id) {
  return post(`/api/uploads/${id}/discard`, {}).catch(() => {});
}
