// What is always in sight: the views with their counts, progress, and whether all is saved.

import { byId, counted, fill, make } from "./dom.js";
import { VIEWS } from "./views.js";

/** So many true lines make a training worth while. */
export const GOAL = 50;
/** @type {View[]} */
export const TABS = ["todo", "done", "aside", "aligned", "slips", "unsaved"];

/** @param {(view: View) => void} open */
export function setUpTabs(open) {
  for (const view of TABS) {
    const properties = { id: `view-${view}`, onclick: () => open(view) };
    byId("views").append(make("button", properties, `${VIEWS[view][0]} `, make("span")));
  }
}

/**
 * @param {State} state
 * @param {View} current
 * @param {number} stranded lines whose text waits for the person, not for the disk
 */
export function showTabs({ counts }, current, stranded) {
  /** @type {Partial<Record<View, number>>} */
  const numbers = { ...counts, unsaved: stranded };
  for (const view of TABS) {
    const tab = byId(`view-${view}`);
    tab.ariaCurrent = view === current ? "page" : null;
    tab.lastElementChild?.replaceChildren(numbers[view]?.toLocaleString("en") ?? "");
  }
  byId("view-unsaved").hidden = !stranded && current !== "unsaved";
}

/** Towards the next fifty, since a bar for the whole book would hardly move. @param {State} state */
export function showProgress({ counts: { done, todo } }) {
  const goal = Math.min(done + todo, GOAL * (Math.floor(done / GOAL) + 1));
  byId("goal-text").textContent = `${done.toLocaleString("en")} of ${counted(goal, "line")}`;
  Object.assign(byId("goal"), { max: goal || 1, value: done });
}

/** @param {import("./line.js").Line[]} unsaved */
export function showSaving(unsaved) {
  let [kind, text] = ["saved", "All saved"];
  if (unsaved.some((line) => line.edited)) [kind, text] = ["edited", "Editing"];
  if (unsaved.some((line) => line.wanted)) [kind, text] = ["saving", "Saving…"];
  if (unsaved.some((line) => line.error || line.conflict)) [kind, text] = ["problem", "Not saved"];
  byId("saving").className = kind;
  fill(byId("saving"), text, () => [text]);
}
