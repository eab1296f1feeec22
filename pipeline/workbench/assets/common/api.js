// Requests, and the page's own address.

/**
 * @typedef {object} Diagnostic
 * @property {"error" | "warning" | "note"} severity
 * @property {string} code
 * @property {string} message
 * @property {string} remedy
 * @property {{ file?: string, line?: number, column?: number, item?: string, field?: string }} place
 * @property {{ text: string, start: number, length: number }} [excerpt]
 */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/** A request that the server refused, or that did not reach it. */
export class Refusal extends Error {
  /**
   * @param {number} status 0 when there was no answer
   * @param {{ diagnostics: Diagnostic[], [member: string]: unknown }} body
   */
  constructor(status, body) {
    super(body.diagnostics.map((diagnostic) => diagnostic.message).join("; "));
    this.status = status;
    this.body = body;
    this.diagnostics = body.diagnostics;
  }

  /** @param {number} status @param {string} message @param {string} remedy */
  static saying(status, message, remedy) {
    return new Refusal(status, { diagnostics: [{ severity: "error", code: "", message, remedy, place: {} }] });
  }
}

/** A path with a query, less its empty values. @param {string} path @param {Query} [query] */
export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

/** @param {string} path @param {Query} [query] @param {AbortSignal} [signal] @returns {Promise<unknown>} */
export async function get(path, query, signal) {
  return (await send(address(path, query), { signal })).json();
}

/** A Blob goes as it is. @param {string} path @param {unknown} body @param {AbortSignal} [signal] @returns {Promise<unknown>} */
export async function post(path, body, signal) {
  return (await send(path, { ...posting(body), signal })).json();
}

/** Saves the answer to a POST as a file. @param {string} path @param {unknown} body @param {string} name */
export async function download(path, body, name) {
  const file = await (await send(path, posting(body))).blob();
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {unknown} body @returns {RequestInit} */
function posting(body) {
  const isRaw = body instanceof Blob;
  const headers = { "Content-Type": isRaw ? "application/octet-stream" : "application/json" };
  return { method: "POST", headers, body: isRaw ? body : JSON.stringify(body) };
}

/** @param {string} url @param {RequestInit} request */
async function send(url, request) {
  const response = await fetch(url, request).catch((error) => {
    if (request.signal?.aborted) throw error;
    throw Refusal.saying(0, "the server does not answer", "check that it is running, and try again");
  });
  if (response.ok) return response;
  // A proxy's refusal is not Galley's JSON.
  const body = await response.json().catch(() => null);
  if (Array.isArray(body?.diagnostics)) throw new Refusal(response.status, body);
  throw Refusal.saying(response.status, `the server answered with status ${response.status}`, "try again");
}

/** A value of the page's query. @param {string} name */
export function recall(name) {
  return new URLSearchParams(location.search).get(name);
}

/** Changes values of the page's query. @param {Query} values @param {boolean} [isStep] whether Back undoes it */
export function remember(values, isStep = false) {
  const url = address(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...values });
  if (isStep && url !== location.pathname + location.search) history.pushState(null, "", url);
  else history.replaceState(null, "", url);
}

/** For hiding what the server would refuse. @param {"viewer" | "editor" | "admin"} role */
export function can(role) {
  const roles = ["viewer", "editor", "admin"];
  return roles.indexOf(document.documentElement.dataset.role ?? "") >= roles.indexOf(role);
}
