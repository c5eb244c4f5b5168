// Holds every line that the page has loaded, and knows which of them have unsaved work.

import { call } from "./api.js";
import { Backup } from "./backup.js";
import { Line } from "./line.js";

export class Store {
  /** @type {Map<string, Line>} */
  lines = new Map();
  /** @type {Set<Line>} */
  unsaved = new Set();
  /** @type {(line: Line) => void} */
  onChange = () => {};
  /** The line that the person is reading. Loading does not change its text.
   * @type {() => Line | undefined} */
  inUse = () => undefined;

  /** @param {string} folderId */
  constructor(folderId) {
    this.backup = new Backup(folderId);
  }

  /**
   * Gets the lines as they are on disk now. With `read`, the model marks their doubts first.
   * @param {string[]} names
   */
  async load(names, read = false) {
    const asked = performance.now();
    for (const data of await call("lines", { names, read })) {
      const line = this.lines.get(data.name);
      const mustStay = line === this.inUse() && line?.data.text && line.data.text !== data.text;
      if (!line || (line.savedAt < asked && !mustStay)) this.take(data);
    }
  }

  /**
   * Adds or updates a line. One with unsaved work keeps the data that the person saw, so that the
   * server can tell at the next save that the disk has changed.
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

  /** @param {Line} line */
  #changed(line) {
    if (line.unsaved) this.unsaved.add(line);
    else this.unsaved.delete(line);
    this.backup.update(line);
    this.onChange(line);
  }
}
