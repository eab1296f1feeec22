// Requests, and the page's own address.

import { duringAction } from "./gestures.js";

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

/** How long to wait before each try of an action whose answer does not come. */
const PAUSES_MS = [0, 200, 800];
/** The last of the actions that are under way. @type {{ what: string, answer: Promise<unknown> } | null} */
let lastAction = null;
/** The keys of the actions that have had no answer, by what they ask. @type {Map<string, string>} */
const unanswered = new Map();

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

/**
 * Sends an action, which changes something. Actions go one after the other, and each is done once however often it
 * is sent. With a `signal` it is a question instead, which goes at once and can be given up. A Blob goes as it is.
 * @param {string} path @param {unknown} body @param {AbortSignal} [signal] @returns {Promise<unknown>}
 */
export async function post(path, body, signal) {
  const request = posting(body);
  if (signal) return (await send(path, { ...request, signal })).json();
  const what = `${path} ${body instanceof Blob ? nameOf(body) : request.body}`;
  if (lastAction?.what === what) return lastAction.answer;
  const inTurn = () => act(path, request, what);
  const action = { what, answer: duringAction(Promise.resolve(lastAction?.answer).then(inTurn, inTurn)) };
  lastAction = action;
  return action.answer.finally(() => {
    if (lastAction === action) lastAction = null;
  });
}

/** @param {string} path @param {RequestInit} request @param {string} what @returns {Promise<unknown>} */
async function act(path, request, what) {
  const [key, isRepeat] = [unanswered.get(what) ?? newKey(), unanswered.has(what)];
  unanswered.set(what, key);
  for (const pause of PAUSES_MS) {
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      const answer = await (await send(path, { ...request, headers: { ...request.headers, "Idempotency-Key": key } })).json();
      // After something else has been done, the same request as an unanswered one is a new wish.
      if (isRepeat) unanswered.delete(what);
      else unanswered.clear();
      return answer;
    } catch (error) {
      // A broken connection, or a proxy's failure, leaves it open whether the action arrived.
      const code = error instanceof Refusal && error.diagnostics[0]?.code;
      if (!code && !(error instanceof Refusal && error.status >= 400 && error.status < 500)) continue;
      if (code !== "action-done" && code !== "not-signed-in") unanswered.delete(what);
      throw error;
    }
  }
  throw Refusal.saying(0, "the server does not answer, so this may or may not have been done", "try again; it will not be done twice");
}

/** `crypto.randomUUID` is missing on a server without TLS. */
function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Tells one upload from another. @param {Blob} blob */
function nameOf(blob) {
  return blob instanceof File ? `${blob.name} ${blob.size} ${blob.lastModified}` : newKey();
}

/** Saves the answer to a POST as a file. @param {string} path @param {unknown} body @param {string} name @param {AbortSignal} [signal] */
export async function download(path, body, name, signal) {
  const file = await (await send(path, { ...posting(body), signal })).blob();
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
  const before = location.href;
  if (isStep && url !== location.pathname + location.search) history.pushState(null, "", url);
  else history.replaceState(null, "", url);
  if (location.href !== before) dispatchEvent(new Event("remembered"));
}

/** For hiding what the server would refuse. @param {"viewer" | "editor" | "admin"} role */
export function can(role) {
  const roles = ["viewer", "editor", "admin"];
  return roles.indexOf(document.documentElement.dataset.role ?? "") >= roles.indexOf(role);
}
