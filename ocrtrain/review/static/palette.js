// Characters that keyboards lack: a strip of the likeliest, and a dialog that finds any.

import { call, latestOnly } from "./api.js";
import { byId, inputById, keyCap, make, showDialog } from "./dom.js";
import { withBase } from "./notes.js";

const IN_STRIP = 30;
const WITH_KEYS = 9;

export class Palette {
  /** The strip is not sorted again while the page is open, or its keys would wander.
   * @type {PaletteEntry[]} */
  #strip = [];
  /** @type {PaletteEntry[]} */
  #found = [];
  #chosen = 0;
  #close = () => {};
  #searching = Promise.resolve();
  #ask = latestOnly((/** @type {string} */ query) => call("characters", { query }));
  /** @type {HTMLInputElement | HTMLTextAreaElement | undefined} */
  #target;
  #currentField;

  /** @param {() => HTMLTextAreaElement | undefined} currentField */
  constructor(currentField) {
    this.#currentField = currentField;
    const query = inputById("picker-query");
    query.oninput = () => this.#search();
    query.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || !(step || event.key === "Enter")) return;
      event.preventDefault();
      if (step) this.#choose(this.#chosen + step);
      else this.#finish(!event.shiftKey);
    };
    byId("picker-insert").onclick = () => this.#finish(true);
    byId("picker-unpin").onclick = () => this.#finish(false);
    // A click must not take the caret out of the field.
    for (const id of ["palette", "open-picker"]) byId(id).onmousedown = (e) => e.preventDefault();
  }

  async load() {
    this.#strip = (await call("characters", { query: "" })).slice(0, IN_STRIP);
    byId("palette").replaceChildren(
      ...this.#strip.map((character, index) => {
        const properties = {
          className: `${character.pinned ? "pinned" : ""} ${character.new ? "new" : ""}`,
          title: character.name + (character.new ? ", new to the model" : ""),
          onclick: () => this.insertNumber(index),
        };
        const key = index < WITH_KEYS && keyCap(`Alt+${index + 1}`);
        return make("button", properties, make("span", {}, withBase(character.text)), key);
      }),
    );
  }

  /** @param {number} index */
  insertNumber(index) {
    insert(this.#field(), this.#strip[index]?.text);
  }

  open() {
    this.#target = this.#field();
    inputById("picker-query").value = "";
    this.#close = showDialog("picker");
    this.#search();
  }

  #field() {
    const active = document.activeElement;
    return active instanceof HTMLInputElement && active.type === "text"
      ? active
      : this.#currentField();
  }

  #search() {
    this.#searching = this.#ask(inputById("picker-query").value).then((found) => {
      this.#found = found;
      byId("picker-found").replaceChildren(...found.map((it, index) => this.#option(it, index)));
      byId("picker-none").hidden = found.length > 0 || !inputById("picker-query").value;
      byId("picker-found").hidden = !found.length;
      this.#choose(0);
    });
  }

  /**
   * @param {PaletteEntry} character
   * @param {number} index
   */
  #option({ text, name, pinned, new: isNew }, index) {
    const onclick = () => {
      this.#choose(index);
      this.#finish(true);
    };
    return make(
      "div",
      { id: `found-${index}`, role: "option", onclick },
      make("span", { className: "text" }, withBase(text)),
      make("span", {}, name),
      pinned && make("small", {}, "pinned"),
      isNew && make("small", {}, "new to the model"),
    );
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = Math.max(0, Math.min(index, this.#found.length - 1));
    const options = [...byId("picker-found").children];
    for (const [at, option] of options.entries()) option.ariaSelected = String(at === this.#chosen);
    options[this.#chosen]?.scrollIntoView({ block: "nearest" });
    byId("picker-query").setAttribute("aria-activedescendant", options[this.#chosen]?.id ?? "");
    byId("picker-unpin").hidden = !this.#found[this.#chosen]?.pinned;
  }

  /** Inserts and pins the chosen character, or unpins it. @param {boolean} wanted */
  async #finish(wanted) {
    await this.#searching;
    const text = this.#found[this.#chosen]?.text;
    if (!text || !byId("picker").hasAttribute("open")) return;
    this.#close();
    if (wanted) insert(this.#target, text);
    await call("pin", { text, wanted });
    await this.load();
  }
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement | undefined} field
 * @param {string | undefined} text
 */
function insert(field, text) {
  if (!field || !text) return;
  field.focus({ preventScroll: true });
  field.setRangeText(text, field.selectionStart ?? 0, field.selectionEnd ?? 0, "end");
  field.dispatchEvent(new InputEvent("input"));
}
