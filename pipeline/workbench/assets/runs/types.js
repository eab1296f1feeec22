// The answers of /api/runs and /api/build.

/** @typedef {import("../galley.js").Diagnostic} Diagnostic */
/** @typedef {"running" | "succeeded" | "failed" | "killed"} Status */
/**
 * @typedef {{ id: number, status: Status, started: string, seconds: number, edition_count: number,
 *   started_by: { kind: string, user?: string, name?: string }, approval: { by: string, at: string } | null,
 *   errors: number, warnings: number, is_repeat: boolean, has_files: boolean }} RunSummary
 */
/**
 * @typedef {{ publication: string, name: string, base: string, language: string, currency: string | null,
 *   round: number, pages: number | null, catalog: string, prices: string, proof: string | null }} Edition
 */
/**
 * @typedef {RunSummary & { date: string, editions: Edition[], diagnostics: Diagnostic[],
 *   outputs: Record<string, { bytes: number }> }} Run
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
