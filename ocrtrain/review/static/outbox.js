// Saves decisions in the background, one request at a time, while the person goes on typing.

import { call } from "./api.js";

/** @typedef {import("./line.js").Line} Line */

const LINES_PER_REQUEST = 50;

export class Outbox {
  /** @type {Set<Line>} */
  #queue = new Set();
  /** @type {Set<Line>} */
  #failed = new Set();
  #sending = Promise.resolve();
  #onState;

  /** @param {(state: FolderState) => void} onState */
  constructor(onState) {
    this.#onState = onState;
  }

  /**
   * @param {Line} line
   * @param {Decision} entry
   */
  send(line, entry) {
    Object.assign(line, { wanted: entry, error: "", conflict: false, meantAside: false });
    this.#queue.add(line);
    this.flush();
  }

  /** Forgets a decision that could not be saved. @param {Line} line */
  withdraw(line) {
    Object.assign(line, { wanted: null, error: "", conflict: false, meantAside: false });
  }

  retry() {
    for (const line of this.#failed) this.#queue.add(line);
    this.#failed.clear();
    this.flush();
  }

  /** Resolves when everything has been tried once. */
  flush() {
    this.#sending = this.#sending.then(async () => {
      while (this.#queue.size) await this.#sendSome();
    });
    return this.#sending;
  }

  async #sendSome() {
    const batch = [];
    for (const line of this.#queue) {
      if (batch.length === LINES_PER_REQUEST) break;
      this.#queue.delete(line);
      if (line.wanted) batch.push({ line, entry: line.wanted, text: line.text });
    }
    if (!batch.length) return;
    const changes = batch.map(({ line, entry }) => ({ name: line.name, entry, seen: line.seen }));
    const answer = await call("save", { changes }).catch((/** @type {Error} */ error) => error);
    batch.forEach(({ line, entry, text }, index) => {
      const result = answer instanceof Error ? { error: answer.message } : answer.results[index];
      line.savedAt = performance.now();
      line.error = result?.error ?? "";
      if (result?.line) {
        if (line.wanted === entry) line.wanted = null;
        line.accept(result.line, line.text !== text || text !== entry.text);
      } else if (result?.theirs) {
        const meantAside = line.wanted?.status === "aside";
        Object.assign(line, { wanted: null, conflict: true, meantAside });
        line.outsideChanges++;
        line.accept(result.theirs, true);
      } else {
        if (!line.wanted) line.error = ""; // It was withdrawn while the request was on its way.
        this.#failed.add(line);
        line.changed();
      }
    });
    if (!(answer instanceof Error)) this.#onState(answer.state);
  }
}
