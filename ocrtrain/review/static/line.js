// A line: what the disk has, what the person has typed, and what is on its way between them.

import { call } from "./api.js";
import { carried, patternFor } from "./text.js";

const MILLISECONDS_BEFORE_HINTS = 200;

export class Line {
  /** The decision that is not on disk yet. @type {Entry | null} */
  wanted = null;
  /** Why it is not. */
  error = "";
  /** The disk has changed under the person's text, and they must choose. */
  conflict = false;
  /** Counts the changes that others have made. */
  outsideChanges = 0;
  /** When our last save was answered. Anything asked for before that is stale. */
  savedAt = 0;
  /** The texts since the one that came from the disk, through which its marks are carried. */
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
    this.changed = () => notify(this);
  }

  /** As the person has seen it on disk. @returns {Entry} */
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

  get unsaved() {
    return this.edited || this.conflict || this.wanted !== null;
  }

  /** For each unit of the text, the class of its mark or nothing. */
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
    clearTimeout(this.#hintTimer);
    if (this.edited) {
      this.#hintTimer = setTimeout(() => this.#askForHints(), MILLISECONDS_BEFORE_HINTS);
    }
    this.changed();
  }

  /**
   * Takes the disk's state. The text follows it, unless it is to be kept.
   * @param {LineData} data
   * @param {boolean} keepText
   */
  accept(data, keepText) {
    if (data.text !== this.data.text) this.#edits = [];
    this.data = data;
    if (!keepText) this.text = data.text;
    if (this.text === data.text) this.hints = data.hints;
    this.changed();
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
 * Where a hint applies: to a word only as a whole, and to a line-end hyphen only there.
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
