// The header: the views with their counts, the progress, and whether everything is saved.

import { byId, counted, fill, make } from "./dom.js";
import { VIEWS } from "./views.js";

/** @typedef {View | "unsaved"} Tab */

/** With this many corrected lines, the page suggests training. */
export const GOAL = 50;
/** @type {Tab[]} */
export const TABS = ["todo", "done", "aside", "aligned", "slips", "unsaved"];

/** @param {(view: Tab) => void} open */
export function setUpTabs(open) {
  for (const view of TABS) {
    const properties = { id: `view-${view}`, onclick: () => open(view) };
    byId("views").append(make("button", properties, `${VIEWS[view][0]} `, make("span")));
  }
}

/**
 * @param {FolderState} state
 * @param {Tab | "search"} current
 * @param {number} stranded how many unsaved lines need the person's attention
 */
export function showTabs({ counts }, current, stranded) {
  /** @type {Partial<Record<Tab, number>>} */
  const numbers = { ...counts, unsaved: stranded };
  for (const view of TABS) {
    const tab = byId(`view-${view}`);
    tab.ariaCurrent = view === current ? "page" : null;
    tab.lastElementChild?.replaceChildren(numbers[view]?.toLocaleString("en") ?? "");
  }
  byId("view-unsaved").hidden = !stranded && current !== "unsaved";
}

/**
 * The bar runs to the next multiple of `GOAL`, since one for the whole book would hardly move.
 * @param {FolderState} state
 */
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
  if (unsaved.some((line) => line.error || line.needsChoice))
    [kind, text] = ["problem", "Not saved"];
  byId("saving").className = kind;
  fill(byId("saving"), text, () => [text]);
}
