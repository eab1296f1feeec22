// The answers of the API that the Runs and Exports screens read, and what the Runs screen gives each of its tabs.

/** @typedef {import("../galley.js").Diagnostic} Diagnostic */
/** @typedef {"running" | "succeeded" | "failed" | "killed"} Status */
/**
 * @typedef {{ id: number, status: Status, started: string, seconds: number, edition_count: number,
 *   started_by: { kind: string, user?: string, name?: string }, approval: { by: string, at: string } | null,
 *   errors: number, warnings: number, is_repeat: boolean, has_files: boolean, is_withdrawn: boolean,
 *   missing_prices: number }} RunSummary
 */
/**
 * @typedef {{ publication: string, name: string, base: string, language: string, currency: string | null,
 *   round: number, pages: number | null, catalog: string, prices: string, proof: string | null }} Edition
 */
/**
 * @typedef {{ id: string, name: string | null, edition: string, round: number, pdf: string | null, workbook: string }} Customer
 */
/**
 * @typedef {RunSummary & { date: string, editions: Edition[], customers: Customer[], diagnostics: Diagnostic[],
 *   outputs: Record<string, { bytes: number }>, open_comments: number, comments_version: number, changes_since: number,
 *   withdrawals: { by: string, at: string, approval: { by: string, at: string } }[] }} Run
 */
/**
 * @typedef {object} Screen
 * @property {RunSummary[]} runs
 * @property {AbortSignal} left fires when the tab is left
 * @property {() => Promise<void>} refresh reads the runs again
 * @property {(listener: (run: Run) => unknown) => void} follow keeps the tab as it is when the run changes, and tells it
 */
/** @typedef {{ page: string, left: number, top: number, width: number, height: number }} Area */
/** @typedef {{ item: string | null, name: string | null, field: string | null, sku: string | null, text: string }} Place */
/** @typedef {Place & { id: number, areas: Area[] }} Located */
/** @typedef {{ page_size: [number, number], places: Located[] }} Places */
/**
 * @typedef {{ number: number, by: string, at: string, text: string, is_open: boolean,
 *   on: { run: number, publication: string, edition: string, page: string, place: Place | null },
 *   responses: { kind: "replied" | "resolved" | "reopened", by: string, at: string, text: string | null }[] }} Comment
 */
/**
 * @typedef {Comment & { can_resolve: boolean,
 *   here: { since: "same" | "changed" | "other_picture" | "gone", text: string | null, areas: Area[] } | null }} ProofComment
 */
/**
 * @typedef {{ status: Status, by: string, started: string, task: string, percent: number, run: number | null,
 *   diagnostics: Diagnostic[] }} Build
 */
/**
 * @typedef {{ kind: string, publication: string, item: string | null, name: string | null, field: string | null,
 *   sku: string | null, old: string | null, new: string | null, from: string[], to: string[],
 *   editions: { edition: string, pages: string[] }[] }} Change
 */
/**
 * @typedef {{ editions: { publication: string, edition: string, from: number, changes: number, pages: string[] }[],
 *   kinds: Record<string, number>, changes: Change[], diagnostics: Diagnostic[] }} Comparison
 */

export {};
