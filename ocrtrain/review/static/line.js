// One line's state: its data on disk, the text in its field, and any decision that is being saved.

import { call } from "./api.js";
import { carried, direction, hasRightToLeft, patternFor } from "./text.js";

const MILLISECONDS_BEFORE_HINTS = 200;

export class Line {
  /** The decision that is not on disk yet. @type {Decision | null} */
  wanted = null;
  /** Why that decision could not be saved. */
  error = "";
  /** Someone else has changed the line on disk, and the person must choose which text stays. */
  conflict = false;
  /** The decision that ran into that conflict was to set the line aside. */
  meantAside = false;
  /** Unsaved texts that other tabs left for this line. @type {string[]} */
  rivals = [];
  /** Counts the changes that other tabs and programs have made. */
  outsideChanges = 0;
  /** When the last save was answered. Data that was asked for before then is out of date. */
  savedAt = 0;
  /** Each version of the text since the disk's, so that marks can follow their characters. */
  #edits = /** @type {string[]} */ ([]);
  #hintTimer = 0;

  /**
   * @param {LineData} data
   * @param {(line: Line) => void} notify
   */
  constructor(data, notify) {
    this.name = data.name;
    this.data = data;
    this.text = data.text;
    this.hints = data.hints;
    this.direction = direction(data.text);
    this.changed = () => notify(this);
  }

  /** What the person last saw on disk. @returns {EntryData} */
  get seen() {
    const { status, saved } = this.data;
    return { status, text: status === "draft" ? null : saved };
  }

  get status() {
    return (this.wanted ?? this.data).status;
  }

  get edited() {
    return this.text !== (this.wanted?.text ?? this.data.text);
  }

  get needsChoice() {
    return this.conflict || this.rivals.length > 0;
  }

  /** What Enter does to the line, which depends on whether it is listed as a slip.
   * @param {boolean} asSlip */
  meaningOfEnter(asSlip) {
    if (this.needsChoice) return this.meantAside ? "set aside" : "confirm";
    const isDecided =
      this.status !== "draft" && this.text === (this.wanted?.text ?? this.data.saved);
    if (this.status === "aside" && !this.edited) return "go on";
    if (isDecided && asSlip) return "dismiss";
    return isDecided && this.status === "typed" && this.text ? "go on" : "confirm";
  }

  get unsaved() {
    return this.edited || this.needsChoice || this.wanted !== null;
  }

  /** For each UTF-16 unit of the text, the CSS class of its mark, or an empty string. */
  get marks() {
    const { text, doubts, other } = this.data;
    const flags = other
      ? other.flatMap(([ours, theirs]) => Array(ours.length).fill(ours !== theirs))
      : [...text].flatMap((character, at) => Array(character.length).fill(doubts.includes(at)));
    /** @type {string[]} */
    const marks = this.#carry(flags).map((flag) => (flag ? "doubt" : ""));
    for (const hint of this.hints) {
      for (const at of placesOf(hint, this.text)) marks.fill("hint", at, at + hint.found.length);
    }
    return marks;
  }

  /** @param {boolean[]} flags */
  #carry(flags) {
    let old = this.data.text;
    for (const text of [...this.#edits, this.text]) {
      flags = carried(flags, old, text);
      old = text;
    }
    return flags;
  }

  /** @param {string} text */
  setText(text) {
    this.#edits = text === this.data.text ? [] : [...this.#edits, this.text];
    this.text = text;
    this.#updateDirection();
    clearTimeout(this.#hintTimer);
    if (this.edited) {
      this.#hintTimer = setTimeout(() => this.#askForHints(), MILLISECONDS_BEFORE_HINTS);
    }
    this.changed();
  }

  /**
   * Takes new data from the disk. Its text replaces the one in the field, unless `keepText` is set.
   * @param {LineData} data
   * @param {boolean} keepText
   */
  accept(data, keepText) {
    if (data.text !== this.data.text) this.#edits = [];
    this.data = data;
    if (!keepText) this.text = data.text;
    if (this.text === data.text) this.hints = data.hints;
    this.#updateDirection();
    this.changed();
  }

  /**
   * A line keeps its direction while it is edited, or it would jump to the other side whenever a
   * Latin word outweighed the Arabic ones. The exception is a line that had no right-to-left letter
   * to begin with, such as an empty one: it turns once, when such letters become the majority.
   */
  #updateDirection() {
    const { text, data } = this;
    const mayTurn = this.direction === "ltr" && !hasRightToLeft(data.text);
    if (text === data.text || mayTurn) this.direction = direction(text);
  }

  async #askForHints() {
    const { name, text } = this;
    const hints = await call("hints", { name, text }).catch(() => []);
    if (text !== this.text) return;
    this.hints = hints;
    this.changed();
  }
}

/**
 * The positions to which a hint applies. A word must match whole, and a hyphen must end the line.
 * @param {Hint} hint
 * @param {string} text
 */
export function placesOf({ found, kind }, text) {
  if (kind === "spelling" && "-‐⸗¬=".includes(found)) {
    return text.endsWith(found) ? [text.length - found.length] : [];
  }
  const isWord = /\p{L}.*\p{L}/u.test(found);
  return [...text.matchAll(patternFor(found, isWord))].map((match) => match.index);
}
