// Saves the draft's transforms, and makes fields of those that are to print.

import { ask, attempt, byId, can, fill, get, h, post, toast } from "../galley.js";
import { DesignDraft } from "../design/draft.js";
import { decide, fileConflictIn } from "../design/steps.js";
import { listOf, SETTINGS, tableOf, TRANSFORMS, valueAt } from "../design/types.js";
import { choice } from "../live/edition.js";

/** @typedef {import("../design/types.js").Design} Design */
/** @typedef {import("../design/types.js").Draft} Draft */
/** @typedef {import("../design/types.js").Versions} Versions */
/** @typedef {{ design: Design, transforms: { name: string, source: string }[] }} SavedFiles */

/** The version is read first, so that it is never newer than the transforms. @returns {Promise<SavedFiles>} */
export async function readSaved() {
  const design = await DesignDraft.read();
  return { design, .../** @type {Omit<SavedFiles, "design">} */ (await get("/api/transforms")) };
}

/** The names in the headers of a text. @param {string} source */
export function namesIn(source) {
  return [...new Set([...source.matchAll(/^[ \t]*\[+[ \t]*["']?([^\].\s"']+)/gm)].map((match) => match[1]))];
}

export class Saving {
  /** Whether each transform that no field names is to become one. @type {Map<string, boolean>} */
  #prints = new Map();
  #failure = h("div", { class: "design-failure" });

  /**
   * @param {object} screen
   * @param {() => string} screen.source
   * @param {() => SavedFiles} screen.saved
   * @param {() => string} screen.version the version of transforms.toml that the draft began with
   * @param {() => void} screen.onChoice
   * @param {(savedSource?: string) => Promise<void>} screen.reread
   */
  constructor(screen) {
    this.screen = screen;
  }

  /** @returns {Draft} */
  draft() {
    const added = this.#unprinted().filter((name) => this.#isToPrint(name));
    const fields = this.#fields();
    const value = fields.toSpliced(fields.includes("*") ? fields.indexOf("*") : fields.length, 0, ...added);
    const edits = added.length > 0 ? [{ file: SETTINGS, key: ["publications", choice().publication, "fields"], value }] : [];
    return { edits, transforms: this.screen.source() };
  }

  draw() {
    const names = namesIn(this.screen.source());
    const known = names.filter((name) => this.screen.saved().design.transforms.includes(name));
    const box = (/** @type {string} */ name) => {
      const onchange = () => {
        this.#prints.set(name, !this.#isToPrint(name));
        this.screen.onChoice();
      };
      return h("label", { class: "check" }, h("input", { type: "checkbox", checked: this.#isToPrint(name), onchange }), `Print ${name} as a field of ${choice().publication}`);
    };
    const effect = [["Adds", names.filter((name) => !known.includes(name))], ["Replaces", known]].filter(([, some]) => some.length > 0);
    fill(byId("printing", HTMLElement), this.#unprinted().map(box));
    fill(byId("saving", HTMLElement), fill(this.#failure),
      h("span", { class: "grow muted" }, can("editor") ? effect.map(([verb, some]) => `${verb} ${[...some].join(", ")}. `) : "An editor can save transforms."),
      can("editor") && known.length === 1 && names.length === 1 && h("button", { type: "button", class: "danger", onclick: () => this.#remove(known[0]) }, "Remove…"),
      can("editor") && h("button", { type: "button", id: "save", class: "primary", onclick: () => this.save() }, "Save"));
  }

  save() {
    return this.#send(this.draft(), this.screen.version(), "Saved. The next build prints it.");
  }

  /** @param {string} name */
  async #remove(name) {
    if (!(await ask(`Remove the transform ${name}? It also leaves the fields of ${choice().publication}.`, "Remove"))) return;
    const fields = { file: SETTINGS, key: ["publications", choice().publication, "fields"], value: this.#fields().filter((it) => it !== name) };
    const edits = [...(this.#fields().includes(name) ? [fields] : []), { file: TRANSFORMS, key: [name], value: null }];
    await this.#send({ edits }, this.screen.saved().design.versions[TRANSFORMS], `Removed ${name}`);
  }

  /** @param {Draft} draft @param {string | Versions} version @param {string} done @returns {Promise<unknown>} */
  #send(draft, version, done) {
    const from = typeof version === "string" ? { ...this.screen.saved().design.versions, [TRANSFORMS]: version } : version;
    return attempt(async () => {
      try {
        const { change } = /** @type {import("../design/types.js").Saved} */ (await post("/api/design", { from, draft, shown: choice() }));
        await this.screen.reread(draft.transforms);
        const undo = () => attempt(async () => {
          await post(`/api/file-changes/${change}/undo`, {});
          toast("Undone");
          await this.screen.reread();
        });
        if (change) toast(done, { label: "Undo", run: undo });
        else toast("The project has this already.");
      } catch (error) {
        const conflict = fileConflictIn(error);
        if (!conflict) throw error;
        decide(conflict, [], false).then((decision) => decision && this.#send(draft, conflict.versions, done));
      }
    }, this.#failure);
  }

  #fields() {
    return listOf(valueAt(this.screen.saved().design.settings, ["publications", choice().publication, "fields"]) ?? ["*"]);
  }

  /** The draft's transforms that no field, table column or other transform names. */
  #unprinted() {
    const tables = Object.values(tableOf(this.screen.saved().design.settings.tables));
    const columns = tables.flatMap((table) => listOf(valueAt(table, ["columns"]))).map((column) => valueAt(column, ["transform"]));
    const sources = [this.screen.source(), ...this.screen.saved().transforms.map((it) => it.source)].join("\n");
    const used = [...this.#fields(), ...columns, ...[...sources.matchAll(/\{@([^}|\s]+)/g)].map((match) => match[1])];
    return namesIn(this.screen.source()).filter((name) => !used.includes(name));
  }

  /** A new transform is to print, unless that has been unticked. @param {string} name */
  #isToPrint(name) {
    return this.#prints.get(name) ?? !this.screen.saved().design.transforms.includes(name);
  }
}
