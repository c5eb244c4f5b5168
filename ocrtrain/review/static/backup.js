// Keeps unsaved work in the browser's storage, so that it survives a crash of the server or the tab.
//
// Each tab writes under keys of its own, so two tabs never overwrite each other. A newly opened tab
// takes over the work of tabs that are closed, or whose server has ended.

import { remember, storage } from "./storage.js";

/** @typedef {import("./line.js").Line} Line */
/**
 * A line's unsaved work. The fields are those of `Line`.
 * @typedef {object} Work
 * @property {string} text
 * @property {EntryData} seen
 * @property {Decision | null} [wanted]
 * @property {boolean} [conflict]
 * @property {boolean} [meantAside]
 * @property {string[]} [rivals]
 */

// A key is the folder's prefix, the line's name, this character and the tab's id.
const SEPARATOR = "\0";

export class Backup {
  /** The unsaved lines that the browser's storage has refused. @type {Set<Line>} */
  refused = new Set();
  #tab = crypto.randomUUID();
  #prefix;

  /** @param {string} folderId */
  constructor(folderId) {
    this.#prefix = `ocrtrain ${folderId} `;
    // The browser releases the lock when this tab closes.
    navigator.locks.request(lockName(this.#tab), () => new Promise(() => {})).catch(() => {});
  }

  /** @param {Line} line */
  update(line) {
    const key = this.#prefix + line.name + SEPARATOR + this.#tab;
    const { text, seen, wanted, conflict, meantAside, rivals } = line;
    /** @type {Work} */
    const work = { text, seen, wanted, conflict, meantAside, rivals };
    this.refused.delete(line);
    if (!line.unsaved) delete storage()[key];
    else if (!remember(key, JSON.stringify(work))) this.refused.add(line);
  }

  /**
   * Hands the work that other tabs have left to `restore`, by line name. Their copies are removed
   * only after this tab has stored its own.
   * @param {(left: Map<string, Work[]>) => Promise<void>} restore
   */
  async takeOver(restore) {
    const locks = await navigator.locks.query().catch(() => null);
    const held = new Set(locks?.held?.map((lock) => lock.name));
    /** @type {Map<string, Work[]>} */
    const left = new Map();
    const taken = new Map();
    for (const [key, value] of Object.entries(storage()).sort()) {
      const [name = "", tab = ""] = key.slice(this.#prefix.length).split(SEPARATOR);
      if (!key.startsWith(this.#prefix) || held.has(lockName(tab))) continue;
      left.set(name, [...(left.get(name) ?? []), JSON.parse(value)]);
      taken.set(key, value);
    }
    if (left.size) await restore(left);
    if (this.refused.size) return;
    for (const [key, value] of taken) if (storage()[key] === value) delete storage()[key];
  }
}

/** The path has the server's token, so a tab of an earlier server has another lock.
 * @param {string} tab */
const lockName = (tab) => `${location.pathname} ${tab}`;
