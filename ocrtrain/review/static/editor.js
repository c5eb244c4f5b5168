// Everything that a person can do to lines, with undo and redo.

import { placesOf } from "./line.js";

/** @typedef {import("./line.js").Line} Line */
/**
 * A line before or after a change: the text in its field, other tabs' texts that wait for a choice,
 * and what is saved. `entry` is null if the change saves nothing, as with typing.
 * @typedef {{ text: string, rivals: string[], entry: Decision | null }} Moment
 */
/** @typedef {{ line: Line, before: Moment, after: Moment, outsideChanges: number }} Change */
/** What one Undo takes back. Only a replacement has several changes. @typedef {Change[]} Step */

// Keys that follow each other faster than this are undone as one step.
const MILLISECONDS_OF_PAUSE = 800;

export class Editor {
  /** @type {Step[]} */
  #done = [];
  /** @type {Step[]} */
  #undone = [];
  #typedAt = 0;
  #outbox;

  /** @param {import("./outbox.js").Outbox} outbox */
  constructor(outbox) {
    this.#outbox = outbox;
  }

  /**
   * @param {Line} line
   * @param {string} text
   * @param {boolean} composing an input method has not finished
   */
  type(line, text, composing = false) {
    const last = this.#done.at(-1)?.[0];
    const goesOn = performance.now() - this.#typedAt < MILLISECONDS_OF_PAUSE || composing;
    line.meantAside = false;
    if (goesOn && this.#typedAt && last?.line === line) {
      last.after.text = text;
      line.setText(text);
    } else {
      this.rewrite(line, text);
    }
    this.#typedAt = performance.now();
  }

  /**
   * Saves the line's text as truth.
   * @param {Line} line
   * @param {boolean} checked it is no longer to be listed under Slips
   */
  confirm(line, checked) {
    this.#do([decision(line, { status: "typed", text: line.text, checked })]);
  }

  /** @param {Line} line */
  setAside(line) {
    this.#do([decision(line, { status: "aside", text: line.text })]);
  }

  /** Gives a line the status that it had before it was set aside. @param {Line} line */
  takeBack(line) {
    const { text, data } = line;
    const was = data.status === "aside" ? data.was : data.status;
    const status = was === "aligned" && text !== data.text ? "typed" : was;
    this.#do([decision(line, { status, text })]);
  }

  /** Saves many lines as one step. @param {{ line: Line, entry: Decision }[]} changes */
  saveAll(changes) {
    this.#do(changes.map(({ line, entry }) => decision(line, entry)));
  }

  /**
   * Changes the text in the field, and saves nothing.
   * @param {Line} line
   * @param {string} text
   */
  rewrite(line, text, rivals = line.rivals) {
    this.#do([change(line, { text, rivals, entry: null })]);
  }

  /** Gives up the person's unsaved work for what is on disk. @param {Line} line */
  discard(line) {
    this.#outbox.withdraw(line);
    this.rewrite(line, line.data.text);
  }

  /**
   * Swaps the text in the field with that of another tab.
   * @param {Line} line
   * @param {string} rival
   */
  takeRival(line, rival) {
    line.meantAside = false;
    const rivals = line.rivals.map((other) => (other === rival ? line.text : other));
    this.rewrite(line, rival, rivals);
  }

  /**
   * Makes the change that a hint suggests, wherever it applies in the line.
   * @param {Line} line
   * @param {Hint} hint
   */
  follow(line, hint) {
    let text = line.text;
    for (const at of placesOf(hint, text).reverse()) {
      text = text.slice(0, at) + hint.instead + text.slice(at + hint.found.length);
    }
    this.rewrite(line, text);
  }

  /**
   * The step that would be undone or redone next.
   * @param {"undo" | "redo"} direction
   */
  next(direction) {
    return (direction === "undo" ? this.#done : this.#undone).at(-1);
  }

  undo() {
    const step = this.#done.pop();
    if (!step) return;
    this.#undone.push(step);
    this.#apply(step, "before");
  }

  redo() {
    const step = this.#undone.pop();
    if (!step) return;
    // The lines may have been typed in since the step was undone.
    for (const it of step) it.before = change(it.line, it.after).before;
    this.#done.push(step);
    this.#apply(step, "after");
  }

  /**
   * Most editors forget everything that was undone as soon as a key is typed. Here that could lose
   * saved lines for good. So a new step only displaces undone changes to its own lines, and typing
   * displaces only typing.
   * @param {Step} step
   */
  #do(step) {
    const lines = new Set(step.map(({ line }) => line));
    /** @param {Change} old */
    const stays = (old) => !lines.has(old.line) || (old.after.entry && !saves(step));
    this.#undone = this.#undone.map((old) => old.filter(stays)).filter((old) => old.length);
    this.#done.push(step);
    this.#apply(step, "after");
  }

  /**
   * @param {Step} step
   * @param {"before" | "after"} side
   */
  #apply(step, side) {
    this.#typedAt = 0;
    for (const { line, outsideChanges, [side]: moment } of step) {
      // If someone else has changed the line since, their work is not overwritten without asking.
      if (outsideChanges !== line.outsideChanges) line.conflict = moment.text !== line.data.text;
      else if (moment.entry) this.#outbox.send(line, moment.entry);
      line.rivals = moment.rivals;
      line.setText(moment.text);
    }
  }
}

/** Whether the step changes the disk. @param {Step} step */
export const saves = (step) => step.some(({ after }) => after.entry);

/**
 * @param {Line} line
 * @param {Decision} entry
 */
const decision = (line, entry) => change(line, { text: entry.text ?? "", rivals: [], entry });

/**
 * @param {Line} line
 * @param {Moment} after
 * @returns {Change}
 */
function change(line, after) {
  const { status, saved, checked } = line.data;
  // Undo restores a draft's text only if this change overwrites it. A newer reading may stay.
  const text = after.entry?.status === "draft" ? saved : line.seen.text;
  const entry = after.entry && (line.wanted ?? { status, text, checked });
  const before = { text: line.text, rivals: line.rivals, entry };
  return { line, before, after, outsideChanges: line.outsideChanges };
}
