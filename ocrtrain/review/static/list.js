// The lines of a view, with a cursor. Rows are built only for lines near the cursor or on screen.

import { byId } from "./dom.js";

/** @typedef {import("./row.js").Row} Row */

const ROWS_BEFORE = 6;
const ROWS_AFTER = 18;

export class List {
  /** @type {string[]} */
  names = [];
  /** The current line's index. It equals the number of lines at the end of the list. */
  cursor = 0;
  onMove = () => {};
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** The index of the first line on screen. Scrolling can take it far from the cursor. */
  #inSight = 0;
  /** @type {Row | undefined} */
  #current;
  #store;
  #makeRow;

  /**
   * @param {import("./store.js").Store} store
   * @param {(line: import("./line.js").Line) => Row} makeRow
   */
  constructor(store, makeRow) {
    this.#store = store;
    this.#makeRow = makeRow;
    byId("list").onscroll = () => this.#followScrolling();
    new ResizeObserver(() => this.refit()).observe(byId("list"));
  }

  get row() {
    return this.#rows.get(this.names[this.cursor] ?? "");
  }

  /** The names of the lines that should have a row. */
  get near() {
    const first = Math.max(0, Math.min(this.cursor, this.#inSight) - ROWS_BEFORE);
    return this.names.slice(first, Math.max(this.cursor, this.#inSight) + ROWS_AFTER);
  }

  /**
   * @param {string[]} names
   * @param {boolean} focus
   */
  show(names, focus, cursor = 0) {
    this.names = names;
    this.#rows.clear();
    return this.go(cursor, focus);
  }

  /** Reorders the list, except up to a few lines past the cursor. @param {string[]} names */
  continueWith(names) {
    const kept = new Set(this.names.slice(0, this.cursor + 4));
    const wasAtEnd = !this.row;
    this.names = [...kept, ...names.filter((name) => !kept.has(name))];
    if (wasAtEnd) this.go(this.cursor, document.activeElement === byId("end"));
    else this.#complete();
  }

  /** @param {number} index */
  async go(index, focus = true) {
    this.cursor = Math.max(0, Math.min(index, this.names.length));
    this.#inSight = this.cursor;
    const isLoaded = this.#store.lines.has(this.names[this.cursor] ?? "");
    const completed = this.#complete();
    if (!isLoaded) {
      if (focus) byId("list").focus(); // Keys must not reach the line that was left.
      await completed;
    }
    this.#scrollToCursor();
    if (focus) this.focus();
  }

  /** @param {string} name */
  goTo(name) {
    if (!this.names.includes(name)) this.names.splice(this.cursor, 0, name);
    this.go(this.names.indexOf(name));
  }

  /** Makes a row current. It does not scroll, or the row would move from under the mouse.
   * @param {Row} row */
  select(row) {
    if (row !== this.row) this.cursor = this.names.indexOf(row.line.name);
    this.#complete();
    row.field.focus({ preventScroll: true });
  }

  focus() {
    (this.row?.field ?? byId("end")).focus({ preventScroll: true });
  }

  /** @param {string} name */
  update(name) {
    this.#rows.get(name)?.update();
  }

  refit() {
    for (const row of this.#rows.values()) row.fit();
    this.#scrollToCursor();
  }

  rebuild() {
    this.#rows.clear();
    this.go(this.cursor);
  }

  /** Shows the loaded lines at once, then loads the others that are near and shows them too. */
  async #complete() {
    this.#render();
    const missing = this.near.filter((name) => !this.#store.lines.has(name));
    if (!missing.length) return;
    await this.#store.load(missing);
    const gone = new Set(missing.filter((name) => !this.#store.lines.has(name)));
    this.cursor -= this.names.slice(0, this.cursor).filter((name) => gone.has(name)).length;
    this.names = this.names.filter((name) => !gone.has(name));
    this.#render();
  }

  #render() {
    const lines = this.near.flatMap((name) => this.#store.lines.get(name) ?? []);
    const rows = lines.map((line) => this.#rows.get(line.name) ?? this.#makeRow(line));
    this.#rows = new Map(rows.map((row) => [row.line.name, row]));
    const parent = byId("rows");
    const wanted = new Set(rows.map((row) => /** @type {Element} */ (row.element)));
    for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
    // Rows that stay are not touched, or they would lose the focus.
    rows.forEach(({ element }, at) => {
      if (parent.children[at] !== element)
        parent.insertBefore(element, parent.children[at] ?? null);
    });
    byId("end").hidden = this.near.at(-1) !== this.names.at(-1);
    if (this.#current === this.row) return;
    for (const row of [this.#current, this.row]) {
      if (row) row.isCurrent = row === this.row;
      row?.update();
    }
    this.#current = this.row;
    this.onMove();
  }

  #scrollToCursor() {
    (this.row?.element ?? byId("end")).scrollIntoView({ block: "start" });
  }

  #followScrolling() {
    const frame = byId("list").getBoundingClientRect();
    const first = [...this.#rows.values()].find(({ element }) => {
      const box = element.getBoundingClientRect();
      return box.bottom > frame.top && box.left < frame.right;
    });
    const index = first ? this.names.indexOf(first.line.name) : this.cursor;
    if (Math.abs(index - this.#inSight) < ROWS_BEFORE / 2) return;
    this.#inSight = index;
    this.#complete();
  }
}
