// Keeps one click or key press from doing its work twice.
//
// The latest gesture is kept, with the work that it has set off. A click or key that only repeats it is stopped
// before any screen sees it. That holds too when the screen has been drawn anew, and another button is under the
// pointer. Gestures that only look, such as turning pages or holding an arrow key, repeat as usual.

/**
 * @typedef {object} Gesture
 * @property {EventTarget | string | null} what the control that was clicked, or the keys that were pressed
 * @property {boolean} hasWorked whether it has set off an `attempt`
 * @property {boolean} hasActed whether it has sent an action
 * @property {number} pending how much of that is still under way
 * @property {number} ended when the last of it ended
 */

const CONTROLS = "button, .button, input:is([type=checkbox], [type=radio], [type=submit], [type=button])";
const FIELDS = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])";
/** The keys that submit. A second press with nothing in between has nothing new to submit. */
const SUBMITTING = ["Control+s", "Enter", " "];
/** Nobody has read an answer within this time. */
const READING_MS = 500;

let gesture = begin(null);

/** @param {Gesture["what"]} what @returns {Gesture} */
function begin(what) {
  return { what, hasWorked: false, hasActed: false, pending: 0, ended: 0 };
}

/** Counts some work as the latest gesture's. @template T @param {() => Promise<T>} work */
export async function duringWork(work) {
  const own = gesture;
  own.hasWorked = true;
  own.pending += 1;
  try {
    return await work();
  } finally {
    own.pending -= 1;
    own.ended = performance.now();
  }
}

/** Counts an action as the latest gesture's. @template T @param {Promise<T>} answer */
export function duringAction(answer) {
  gesture.hasActed = true;
  return duringWork(() => answer);
}

/** @param {MouseEvent} event @param {Element | null} control */
function repeatsClick(event, control) {
  const { what, hasWorked, hasActed, pending } = gesture;
  if (event.detail < 2) return control !== null && control === what && hasActed && pending > 0;
  if (!control) return hasActed;
  const isSame = control === what || (what instanceof Element && what.id !== "" && what.id === control.id);
  return hasWorked || !isSame;
}

/** @param {KeyboardEvent} event @param {string} keys */
function repeatsKeys(event, keys) {
  const { what, hasActed, pending, ended } = gesture;
  const isIn = (/** @type {string} */ selector) => event.target instanceof Element && event.target.matches(selector);
  const isTyping = isIn(FIELDS) && keys === event.key && keys !== "Enter";
  if (keys !== what || isTyping || /^(Arrow|Page|Tab)/.test(keys)) return false;
  const submits = SUBMITTING.includes(keys);
  if (event.repeat) return hasActed || (submits && isIn(CONTROLS));
  return submits && hasActed && (pending > 0 || performance.now() - ended < READING_MS);
}

/** @param {Event} event */
function stop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {MouseEvent} event */
function onClick(event) {
  // A click that a key or a script has made belongs to the gesture before it.
  if (event.detail === 0 || !(event.target instanceof Element)) return;
  const labelled = event.target.closest("label")?.control;
  const control = event.target.closest(CONTROLS) ?? (labelled?.matches(CONTROLS) ? labelled : null);
  if (repeatsClick(event, control)) stop(event);
  else gesture = begin(control);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (["Control", "Meta", "Alt", "Shift"].includes(event.key)) return;
  const keys = `${event.ctrlKey || event.metaKey ? "Control+" : ""}${event.altKey ? "Alt+" : ""}${event.key}`;
  if (repeatsKeys(event, keys)) stop(event);
  else if (!event.repeat) gesture = begin(keys);
}

/** Typing, pasting or choosing a file makes what follows a new wish. @param {Event} event */
function onInput(event) {
  if (event.target instanceof Element && !event.target.matches(CONTROLS)) gesture = begin(null);
}

addEventListener("click", onClick, true);
addEventListener("keydown", onKey, true);
addEventListener("input", onInput, true);
