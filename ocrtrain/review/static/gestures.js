// Ignores the second half of a double click or a double Enter.
//
// The first half often changes the screen: it goes to the next line, or closes a dialog. The second
// half would then act on something that the person has not had time to see.

const MILLISECONDS_OF_DOUBLE = 300;
const PIXELS_OF_DOUBLE = 12;

export function ignoreDoubles() {
  addEventListener("click", ignoreSecondClick, { capture: true });
  addEventListener("keydown", ignoreSecondEnter, { capture: true });
}

/** @type {MouseEvent | undefined} */
let lastClick;

/** Controls that are meant to be clicked quickly have data-repeats. @param {MouseEvent} event */
function ignoreSecondClick(event) {
  if (event.detail === 0) return; // A key has pressed the button.
  // Some touch screens do not count taps in `detail`.
  const isSecond =
    event.detail > 1 ||
    (lastClick &&
      event.timeStamp - lastClick.timeStamp < MILLISECONDS_OF_DOUBLE &&
      Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < PIXELS_OF_DOUBLE);
  lastClick = event;
  const control = /** @type {Element} */ (event.target).closest("a, button, [role=option]");
  if (isSecond && control && !control.closest("[data-repeats]")) ignore(event);
}

/** The last key, if that was Enter. @type {{ target: EventTarget | null, time: number } | null} */
let lastEnter = null;

/** @param {KeyboardEvent} event */
function ignoreSecondEnter(event) {
  if (event.key !== "Enter" || event.isComposing) {
    lastEnter = null;
    return;
  }
  // Enter in one line and then in the next is how correct drafts are confirmed, at any speed.
  const isSecond =
    lastEnter &&
    lastEnter.target !== event.target &&
    !(lastEnter.target instanceof HTMLTextAreaElement) &&
    event.timeStamp - lastEnter.time < MILLISECONDS_OF_DOUBLE;
  if (isSecond || (event.repeat && !event.shiftKey)) ignore(event);
  else lastEnter = { target: event.target, time: event.timeStamp };
}

/** @param {Event} event */
function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}
