// What is said under a line: a choice to make, another reading, hints.

import { button, make } from "./dom.js";
import { placesOf } from "./line.js";
import { differing, direction } from "./text.js";

/** @typedef {{ kind: string, content: (Node | string)[], offer?: string, take?: () => void }} Note */

const ON_DISK = {
  draft: "Changed elsewhere. It is a draft again:",
  typed: "Changed elsewhere. The file has:",
  aligned: "Aligned from a text meanwhile:",
  aside: "Set aside elsewhere, as:",
};

/**
 * @param {import("./line.js").Line} line
 * @param {import("./editor.js").Editor} editor
 * @returns {Note[]}
 */
export function notesOn(line, editor) {
  const { status, text, other } = line.data;
  /** @type {Note[]} */
  const notes = [];
  if (line.error) notes.push({ kind: "problem", content: [line.error] });
  if (line.conflict) {
    const theirs = make("bdi", { className: "text", dir: direction(text) }, text);
    const take = () => editor.takeTheirs(line);
    notes.push({ kind: "problem", content: [ON_DISK[status], theirs], offer: "Take that", take });
  } else if (other && !line.edited) {
    const take = () => editor.rewrite(line, other.map((pair) => pair[1]).join(""));
    const content = ["The model reads", differing(other, 1)];
    notes.push({ kind: "reading", content, offer: "Use it", take });
  }
  for (const hint of line.hints.filter((hint) => placesOf(hint, line.text).length)) {
    const content = [make("bdi", { className: "text" }, withBase(hint.found)), hint.message];
    const offer = { offer: "Change", take: () => editor.follow(line, hint) };
    notes.push({ kind: hint.kind, content, ...(hint.instead ? offer : {}) });
  }
  return notes;
}

/** @param {Note[]} notes */
export function showNotes(notes) {
  const first = notes.find((note) => note.take);
  return notes.map((note) => {
    const keys = note === first ? "Mod+G" : undefined;
    const offer = note.offer && note.take && button(note.offer, note.take, keys);
    const parts = note.content.map((part) => make("span", {}, part));
    return make("p", { className: `note ${note.kind}` }, ...parts, offer);
  });
}

/** A combining mark needs something to sit on. @param {string} text */
export const withBase = (text) => (/^\p{M}/u.test(text) ? `◌${text}` : text);
