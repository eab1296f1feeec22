// Starting a build, and watching it.

import { Refusal, attempt, byId, fill, get, post, problems, toast } from "../galley.js";
import { duration, step } from "./words.js";

/** @typedef {import("./types.js").Build} Build */

const BUSY_MS = 500;
const IDLE_MS = 3000;
const LIST_MS = 2500;
const ENDINGS = { running: "", succeeded: "has succeeded", failed: "has failed", killed: "was stopped" };

/**
 * @param {() => Promise<void>} readList
 * @param {(run: number) => void} open for the run of a build that was started on this page
 */
export async function watchBuilds(readList, open) {
  /** @type {Build | null} */
  let last = null;
  let [own, timer, listed] = ["", 0, Date.now()];

  async function look() {
    clearTimeout(timer);
    try {
      if (document.hidden && last?.status !== "running") return;
      const { build } = /** @type {{ build: Build | null }} */ (await get("/api/build"));
      const hasEnded = last?.status === "running" && build?.status !== "running";
      last = build;
      if (hasEnded || Date.now() - listed >= LIST_MS) {
        listed = Date.now();
        await readList();
      }
      showProgress(build);
      if (hasEnded && build) announce(build, build.started === own ? open : undefined);
    } catch (error) {
      // Nobody asked, so a server that is restarting is no cause for a message.
      if (!(error instanceof Refusal)) throw error;
    } finally {
      clearTimeout(timer);
      timer = setTimeout(look, last?.status === "running" ? BUSY_MS : IDLE_MS);
    }
  }

  document.addEventListener("visibilitychange", look);
  if (document.getElementById("build-form")) {
    offerBuilds((build) => {
      [last, own] = [build, build.started];
      fill(byId("run-problems", HTMLElement));
      showProgress(build);
      return look();
    });
  }
  await look();
}

/** Opens the dialog for a build that may lack the prices which have stopped the last one. */
export function buildAnyway() {
  byId("new-build", HTMLElement).click();
  byId("allow-lost-prices", HTMLInputElement).checked = true;
}

/** @param {Build | null} build */
function showProgress(build) {
  byId("building", HTMLElement).hidden = build?.status !== "running";
  if (!build) return;
  fill(byId("building-by", HTMLElement), `${build.by} is building`);
  fill(byId("building-task", HTMLElement), build.task);
  fill(byId("building-time", HTMLElement), duration(Math.max(0, Math.round((Date.now() - Date.parse(build.started)) / 1000))));
  byId("building-progress", HTMLProgressElement).value = build.percent;
}

/** @param {Build} build @param {(run: number) => void} [open] */
function announce({ status, run, diagnostics }, open) {
  if (run === null) fill(byId("run-problems", HTMLElement), diagnostics.length > 0 && problems(diagnostics));
  else open?.(run);
  toast([run === null ? "The build" : step({ run }, `Run ${run}`), ` ${ENDINGS[status]}.`]);
}

/** @param {(build: Build) => Promise<void>} follow */
function offerBuilds(follow) {
  const [dialog, form] = [byId("build-dialog", HTMLDialogElement), byId("build-form", HTMLFormElement)];
  const publication = byId("publication", HTMLSelectElement);
  const showEditions = () => {
    for (const group of form.querySelectorAll("fieldset")) {
      if (group.dataset.publication) group.hidden = group.disabled = group.dataset.publication !== publication.value;
    }
  };
  publication.addEventListener("change", showEditions);
  byId("new-build", HTMLElement).addEventListener("click", () => {
    showEditions();
    // A loss is agreed to for one build at a time.
    byId("allow-lost-prices", HTMLInputElement).checked = false;
    fill(byId("build-problems", HTMLElement));
    dialog.showModal();
  });
  byId("cancel-build", HTMLElement).addEventListener("click", () => dialog.close());
  byId("stop", HTMLElement).addEventListener("click", () => attempt(() => post("/api/build/stop", {})));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const given = new FormData(form);
    const switches = Object.fromEntries(["pdf", "customers", "strict", "allow_lost_prices", "force", "feeds"].map((name) => [name, given.has(name)]));
    const request = { publication: publication.value || null, editions: given.getAll("edition"), date: given.get("date") || null, ...switches };
    attempt(async () => {
      const { build } = /** @type {{ build: Build }} */ (await post("/api/build", request));
      dialog.close();
      await follow(build);
    }, byId("build-problems", HTMLElement));
  });
}
