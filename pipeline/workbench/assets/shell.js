// What every page does.

import { project } from "./live/edition.js";
import { watchLoads } from "./shell/banner.js";
import { showChoice } from "./shell/choice.js";
import { completeLinks } from "./shell/links.js";

const [bar, banner] = ["choice-bar", "load-errors"].map((id) => document.getElementById(id));
if (bar && project.publications.length > 0) showChoice(bar);
if (banner) watchLoads(banner);
completeLinks();

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  const search = document.querySelector("main input[type=search]");
  // The search field may have the focus already, and a slash in the empty field still means the shortcut.
  const isShortcut = !isTyping || (event.target === search && search instanceof HTMLInputElement && search.value === "");
  if (event.key === "/" && isShortcut && !event.ctrlKey && !event.metaKey && search instanceof HTMLInputElement) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});
