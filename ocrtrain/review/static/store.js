// Every line that the page has met. Unsaved text is also kept in the browser, against a crash.

import { call } from "./api.js";
import { Line } from "./line.js";

export class Store {
  /** @type {Map<string, Line>} */
  lines = new Map();
  /** @type {Set<Line>} */
  unsaved = new Set();
  /** @type {(line: Line) => void} */
  onChange = () => {};
  /** The line whose text must not change under the person's eyes. @type {() => Line | undefined} */
  held = () => undefined;
  /** The lines that this tab has put into the browser's storage. @type {Set<Line>} */
  #kept = new Set();
  #prefix;

  /** @param {string} folderId */
  constructor(folderId) {
    this.#prefix = `ocrtrain ${folderId} `;
  }

  /**
   * Gets lines as the disk has them now, with the model's doubts if it is to `read` them.
   * @param {string[]} names
   */
  async load(names, read = false) {
    const asked = performance.now();
    for (const data of await call("lines", { names, read })) {
      const line = this.lines.get(data.name);
      const isHeld = line === this.held() && line?.data.text && line.data.text !== data.text;
      if (!line || (line.savedAt < asked && !isHeld)) this.take(data);
    }
  }

  /**
   * A line with unsaved work stays as the person saw it, so that saving notices the change.
   * @param {LineData} data
   */
  take(data) {
    const line = this.lines.get(data.name) ?? new Line(data, (it) => this.#changed(it));
    this.lines.set(data.name, line);
    if (!line.unsaved && JSON.stringify(line.data) !== JSON.stringify(data)) {
      const before = JSON.stringify(line.seen);
      line.accept(data, false);
      if (JSON.stringify(line.seen) !== before) line.outsideChanges++;
    }
    return line;
  }

  /** Brings back what an earlier visit typed and could not save. */
  async recover() {
    const keys = Object.keys(storage()).filter((key) => key.startsWith(this.#prefix));
    const names = keys.map((key) => key.slice(this.#prefix.length));
    if (names.length) await this.load(names);
    for (const line of names.flatMap((name) => this.lines.get(name) ?? [])) {
      const { text, seen } = JSON.parse(storage()[this.#prefix + line.name]);
      this.#kept.add(line);
      line.conflict = text !== line.text && JSON.stringify(seen) !== JSON.stringify(line.seen);
      line.setText(text);
    }
  }

  /** @param {Line} line */
  #changed(line) {
    if (line.unsaved) this.unsaved.add(line);
    else this.unsaved.delete(line);
    const key = this.#prefix + line.name;
    if (line.edited || (line.unsaved && this.#kept.has(line))) {
      this.#kept.add(line);
      remember(key, JSON.stringify({ text: line.text, seen: line.seen }));
    } else if (this.#kept.delete(line)) {
      delete storage()[key];
    }
    this.onChange(line);
  }
}

/** The browser's settings may forbid it. @returns {Record<string, any>} */
export function storage() {
  try {
    return localStorage;
  } catch {
    return {};
  }
}

/**
 * @param {string} key
 * @param {string} value
 */
export function remember(key, value) {
  try {
    storage()[key] = value;
  } catch {
    // It is full. The text stays in the page, which asks before it closes.
  }
}
