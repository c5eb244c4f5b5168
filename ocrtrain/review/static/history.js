// The Undo and Redo commands: how far a held key goes, and what the person is told.

import { counted, keyName, toast } from "./dom.js";
import { saves } from "./editor.js";

const NOW = { draft: "a draft", typed: "saved", aligned: "aligned", aside: "set aside" };

/**
 * @param {import("./editor.js").Editor} editor
 * @param {import("./list.js").List} list
 * @param {() => void} undoReplacement for when this visit to the page has nothing left to undo
 */
export function setUpHistory(editor, list, undoReplacement) {
  let lastWasTyping = false;

  /**
   * @param {"undo" | "redo"} direction
   * @param {boolean} held the key is repeating
   */
  return function move(direction, held = false) {
    const step = editor.next(direction);
    const line = step?.[0]?.line;
    // A held key goes through the typing in the current line, and stops there.
    if (held && !(lastWasTyping && step && !saves(step) && line === list.row?.line)) return;
    lastWasTyping = Boolean(step && !saves(step));
    if (!step || !line) {
      if (direction === "undo") undoReplacement();
      else toast("There is nothing to redo.");
      return;
    }
    editor[direction]();
    if (step.length === 1) list.goTo(line.name);
    if (!saves(step) || line.conflict) return;
    const result =
      step.length === 1
        ? `${line.name} is ${NOW[line.status]}`
        : `${counted(step.length, "line")} changed`;
    const back = keyName("Mod+Shift+Z");
    toast(direction === "undo" ? `Undone: ${result}. ${back} redoes it.` : `Redone: ${result}.`);
  };
}
