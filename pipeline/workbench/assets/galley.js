// What screens are written with. Nothing here reads a string as HTML, so data is always text.

export * from "./common/api.js";
export * from "./common/dom.js";
export * from "./common/feedback.js";
export * from "./common/parts.js";

/** @typedef {import("./common/api.js").Diagnostic} Diagnostic */
/** @typedef {import("./common/dom.js").Child} Child */
