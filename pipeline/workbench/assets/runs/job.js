// Watching the job that makes the printer's files or an export.

import { Refusal, attempt, can, fill, get, h, post, problems, when } from "../galley.js";

/**
 * @typedef {{ makes: { kind: "press" | "export", run?: number, file?: string }, status: import("./types.js").Status, by: string,
 *   started: string, task: string, percent: number, diagnostics: import("./types.js").Diagnostic[] }} Job
 */

const BUSY_MS = 400;
const IDLE_MS = 3000;

/**
 * Shows any job that is running, and how the latest one ended if it concerns this screen and did not succeed.
 * @param {HTMLElement} box
 * @param {(job: Job) => boolean} concerns
 * @param {(job: Job | null) => Promise<unknown>} changed is called at first, and when a job has started or ended
 * @param {AbortSignal} [left] ends the watch
 */
export function watchJob(box, concerns, changed, left) {
  const [bar, task] = [h("progress", { max: 100, "aria-label": "Progress" }), h("div", { class: "small muted" })];
  /** @type {string | null} */
  let known = null;
  let [timer, isRunning] = [0, false];

  /** @param {Job | null} job */
  async function show(job) {
    isRunning = job?.status === "running";
    [bar.value, task.textContent] = [job?.percent ?? 0, job?.task ?? ""];
    const state = JSON.stringify([job?.started, job?.status]);
    if (state === known) return;
    known = state;
    await changed(job);
    if (state !== known) return;
    if (!job || job.status === "succeeded" || !(isRunning || concerns(job))) return void fill(box);
    const what = job.makes.kind === "press" ? `the printer's files of run ${job.makes.run}` : job.makes.file;
    const stop = can("editor") && h("button", { type: "button", class: "small danger", onclick: () => attempt(() => post("/api/job/stop", {})) }, "Stop");
    fill(box, isRunning
      ? h("div", { class: "card job" }, h("div", { class: "row" }, h("strong", { class: "grow" }, `${job.by} is making ${what}`), stop), bar, task)
      : h("div", { class: "stack", role: "alert" },
        h("p", {}, h("strong", {}, `Making ${what} ${job.status === "failed" ? "has failed" : "was stopped"}. `), `${job.by} started it, `, when(job.started), "."),
        problems(job.diagnostics)));
  }

  async function look() {
    clearTimeout(timer);
    try {
      if (!document.hidden || isRunning || known === null) await show(/** @type {{ job: Job | null }} */ (await get("/api/job")).job);
    } catch (error) {
      // Nobody asked, so a server that is restarting is no cause for a message.
      if (!(error instanceof Refusal)) throw error;
    } finally {
      clearTimeout(timer);
      if (!left?.aborted) timer = setTimeout(look, isRunning ? BUSY_MS : IDLE_MS);
    }
  }
  left?.addEventListener("abort", () => clearTimeout(timer));

  return {
    look,
    /** @param {string} path @param {object} request */
    async start(path, request) {
      await show(/** @type {{ job: Job }} */ (await post(path, request)).job);
      await look();
    },
  };
}
