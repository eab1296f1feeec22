// What has been typed and not saved. It outlives each redrawing of the editor, so no conflict or revert loses it.

import { keyOf, storedText } from "./rows.js";

/**
 * @typedef {import("./rows.js").RowId} RowId
 * @typedef {object} Draft
 * @property {RowId} row
 * @property {string} column
 * @property {string} text
 * @property {string | null} base what the cell held when the typing began; null is whatever it holds next
 */

export class Drafts {
  /** @type {Map<string, Draft>} */
  all = new Map();

  /** @param {RowId} row @param {string} column */
  get(row, column) {
    return this.all.get(keyOf(row, column));
  }

  /** @param {RowId} row @param {string} column @param {string} text @param {string} stored */
  type(row, column, text, stored) {
    const base = this.get(row, column)?.base ?? stored;
    if (text === stored) this.drop(row, column);
    else this.all.set(keyOf(row, column), { row, column, text, base });
  }

  /** @param {RowId} row @param {string} column */
  drop(row, column) {
    this.all.delete(keyOf(row, column));
  }

  /** @returns {import("./rows.js").Operation[]} */
  operations() {
    return [...this.all.values()].map(({ row, column, text }) => ({ do: "set", row, cells: { [column]: text } }));
  }

  /** Forgets those that were sent, but not what was typed while they were on their way. @param {Draft[]} sent */
  saved(sent) {
    for (const { row, column, text } of sent) {
      const draft = this.get(row, column);
      if (draft?.text === text) this.drop(row, column);
      else if (draft) draft.base = null;
    }
  }

  /**
   * Takes note of the rows as they now are. Returns whether a cell has changed beneath its typing since they were last read.
   * @param {import("./rows.js").Rows} details @param {import("./rows.js").Rows | null} earlier
   */
  meet(details, earlier) {
    let hasClash = false;
    for (const draft of this.all.values()) {
      const stored = storedText(details, draft.row, draft.column);
      draft.base ??= stored;
      if (draft.text === stored) this.drop(draft.row, draft.column);
      else hasClash ||= draft.base !== stored && earlier !== null && stored !== storedText(earlier, draft.row, draft.column);
    }
    return hasClash;
  }
}
