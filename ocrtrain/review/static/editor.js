// Everything that a person can do to lines, and taking it back.

import { placesOf } from "./line.js";

/** @typedef {import("./line.js").Line} Line */
/** What a line's field shows and, unless that is null, what is saved.
 * @typedef {{ text: string, entry: Entry | null }} Moment */
/** @typedef {{ line: Line, before: Moment, after: Moment, outsideChanges: number }} Change */

// Typing without such a pause is undone as one step.
const MILLISECONDS_OF_PAUSE = 800;

export class Editor {
  /** @type {Change[][]} */
  #done = [];
  /** @type {Change[][]} */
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
    if (goesOn && this.#typedAt && last?.line === line) {
      last.after.text = text;
      line.setText(text);
    } else {
      this.#do([change(line, { text, entry: null })]);
    }
    this.#typedAt = performance.now();
  }

  /** @param {Line} line */
  confirm(line) {
    this.#do([change(line, { text: line.text, entry: { status: "typed", text: line.text } })]);
  }

  /** @param {Line} line */
  toggleAside(line) {
    const { text, data } = line;
    const was = data.status === "aside" ? data.was : data.status;
    const back = was === "aligned" && text !== data.text ? "typed" : was;
    const status = line.status === "aside" ? back : "aside";
    this.#do([change(line, { text, entry: { status, text } })]);
  }

  /**
   * A draft stays a draft. Aligned truth that a person has changed becomes theirs.
   * @param {{ line: Line, text: string }[]} replacements
   */
  replace(replacements) {
    this.#do(
      replacements.map(({ line, text }) => {
        const status = line.status === "draft" ? "draft" : "typed";
        const made = change(line, { text, entry: { status, text } });
        made.before.entry = { status: line.status, text: line.text };
        return made;
      }),
    );
  }

  /**
   * @param {Line} line
   * @param {string} text
   */
  rewrite(line, text) {
    this.#do([change(line, { text, entry: null })]);
  }

  /** Gives up the person's text for the one on disk. @param {Line} line */
  takeTheirs(line) {
    line.conflict = false;
    this.rewrite(line, line.data.text);
  }

  /**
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

  /** Returns the lines that it touched. */
  undo() {
    return this.#move(this.#done, this.#undone, "before");
  }

  redo() {
    return this.#move(this.#undone, this.#done, "after");
  }

  /** @param {Change[]} step */
  #do(step) {
    this.#undone = [step];
    this.redo();
  }

  /**
   * @param {Change[][]} from
   * @param {Change[][]} to
   * @param {"before" | "after"} side
   */
  #move(from, to, side) {
    this.#typedAt = 0;
    const step = from.pop();
    if (!step) return [];
    to.push(step);
    for (const { line, outsideChanges, [side]: moment } of step) {
      // Someone else's later work is not undone without asking.
      if (outsideChanges !== line.outsideChanges) line.conflict = moment.text !== line.data.text;
      else if (moment.entry) this.#outbox.send(line, moment.entry);
      line.setText(moment.text);
    }
    return step.map(({ line }) => line);
  }
}

/**
 * @param {Line} line
 * @param {Moment} after
 * @returns {Change}
 */
function change(line, after) {
  const before = { text: line.text, entry: after.entry && (line.wanted ?? line.seen) };
  return { line, before, after, outsideChanges: line.outsideChanges };
}
