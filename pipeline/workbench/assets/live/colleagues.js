// Notices that the content has changed while a page stays open.

import { get, Refusal } from "../galley.js";

const INTERVAL_MS = 4000;

/** Calls `listener` when anybody has saved an edit, or a load has changed the data. @param {() => unknown} listener */
export async function onContentChange(listener) {
  let known = "";
  for (;;) {
    try {
      const version = document.hidden && known ? known : JSON.stringify(/** @type {{ version: unknown }} */ (await get("/api/changes", { limit: 0 })).version);
      if (known && version !== known) listener();
      known = version;
    } catch (error) {
      // Nobody asked, so a server that is restarting is no cause for a message.
      if (!(error instanceof Refusal)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
  }
}
