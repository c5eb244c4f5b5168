// The notes under a line: errors, a choice between texts, the model's reading, and hints.

import { UNREACHABLE } from "./api.js";
import { button, make } from "./dom.js";
import { placesOf } from "./line.js";
import { differing, direction } from "./text.js";

/**
 * A note may have a button, with the label `offer`, that calls `take`. Ctrl+G presses the first
 * such button that is not `keyless`.
 * @typedef {object} Note
 * @property {string} kind
 * @property {(Node | string)[]} content
 * @property {string} [offer]
 * @property {() => void} [take]
 * @property {boolean} [keyless]
 */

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
  const discard = () => editor.discard(line);
  if (line.error) {
    // Some errors never go away, as when the line's image has been deleted.
    const offer = { offer: "Discard my change", take: discard, keyless: true };
    notes.push({
      kind: "problem",
      content: [line.error],
      ...(line.error === UNREACHABLE ? {} : offer),
    });
  }
  for (const rival of line.rivals) {
    const content = ["Another tab had:", quoted(rival)];
    const take = () => editor.takeRival(line, rival);
    notes.push({ kind: "problem", content, offer: "Take that", take });
  }
  if (line.conflict) {
    const content = [ON_DISK[status], quoted(text)];
    notes.push({ kind: "problem", content, offer: "Take that", take: discard });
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

/** @param {string} text */
const quoted = (text) => make("bdi", { className: "text", dir: direction(text) }, text);

/** The note whose button Ctrl+G presses. @param {Note[]} notes */
export const firstOffer = (notes) => notes.find((note) => note.take && !note.keyless);

/** @param {Note[]} notes */
export function showNotes(notes) {
  const first = firstOffer(notes);
  return notes.map((note) => {
    const keys = note === first ? "Mod+G" : undefined;
    const offer = note.offer && note.take && button(note.offer, note.take, keys);
    const parts = note.content.map((part) => make("span", {}, part));
    return make("p", { className: `note ${note.kind}` }, ...parts, offer);
  });
}

/** Puts a dotted circle under a combining mark that has no letter. @param {string} text */
export const withBase = (text) => (/^\p{M}/u.test(text) ? `◌${text}` : text);
