// The dialog that finds any character by its name.

import { call } from "./api.js";
import { byId, inputById, make, showDialog } from "./dom.js";
import { withBase } from "./notes.js";
import { insert } from "./palette.js";

export class Picker {
  /** @type {PaletteEntry[]} */
  #found = [];
  #chosen = 0;
  #query = inputById("picker-query");
  #sought = "";
  /** The search whose answer has not come yet. @type {Promise<void> | null} */
  #searching = null;
  /** Enter was pressed before that answer came. */
  #isWaiting = false;
  #close = () => {};
  /** @type {HTMLInputElement | HTMLTextAreaElement | undefined} */
  #target;
  #palette;

  /** @param {import("./palette.js").Palette} palette */
  constructor(palette) {
    this.#palette = palette;
    this.#query.oninput = () => this.#isWaiting || this.#search();
    this.#query.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || !(step || event.key === "Enter")) return;
      event.preventDefault();
      if (step) this.#choose(this.#chosen + step);
      else this.#finish(!event.shiftKey);
    };
    byId("picker-insert").onclick = () => this.#finish(true);
    byId("picker-unpin").onclick = () => this.#finish(false);
    // A click must not take the caret out of the field.
    byId("open-picker").onmousedown = (event) => event.preventDefault();
  }

  open() {
    this.#target = this.#palette.field;
    this.#query.value = "";
    this.#isWaiting = false;
    this.#close = showDialog("picker");
    this.#search();
  }

  #search() {
    this.#sought = this.#query.value;
    this.#searching ??= this.#showMatches().finally(() => {
      this.#searching = null;
    });
  }

  /** One request runs at a time, so that quick typing does not pile up work for the server. */
  async #showMatches() {
    let query;
    do {
      query = this.#sought;
      this.#found = await call("characters", { query });
      const options = this.#found.map((it, index) => this.#option(it, index));
      byId("picker-found").replaceChildren(...options);
      byId("picker-found").hidden = !options.length;
      byId("picker-none").hidden = options.length > 0 || !query;
      this.#choose(0);
    } while (query !== this.#sought);
  }

  /**
   * @param {PaletteEntry} character
   * @param {number} index
   */
  #option({ text, name, plain_name, pinned, new: isNew }, index) {
    const onclick = () => {
      this.#choose(index);
      this.#use(text, true);
    };
    return make(
      "div",
      { id: `found-${index}`, role: "option", onclick },
      make("span", { className: "text" }, withBase(text)),
      make("span", {}, plain_name && make("b", {}, plain_name), name),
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
    this.#query.setAttribute("aria-activedescendant", options[this.#chosen]?.id ?? "");
    byId("picker-unpin").hidden = !this.#found[this.#chosen]?.pinned;
  }

  /**
   * Uses the chosen character. A quick typist presses Enter and types on before the server has
   * answered. Those keys collect in the query's field, and go into the line after the character.
   * @param {boolean} pin
   */
  async #finish(pin) {
    if (this.#isWaiting) return;
    const query = this.#query.value;
    let typedOn = "";
    if (this.#searching) {
      this.#isWaiting = true;
      this.#query.value = "";
      await this.#searching.finally(() => {
        typedOn = this.#query.value;
        this.#query.value = query + typedOn;
        this.#isWaiting = false;
      });
    }
    const text = this.#found[this.#chosen]?.text;
    if (text && byId("picker").hasAttribute("open")) await this.#use(text, pin, typedOn);
  }

  /**
   * Types the character and pins it, or else only unpins it.
   * @param {string} text
   * @param {boolean} pin
   */
  async #use(text, pin, typedOn = "") {
    this.#close();
    if (pin || typedOn) insert(this.#target, (pin ? text : "") + typedOn);
    if (!pin) this.#palette.release(text);
    await call("pin", { text, wanted: pin });
    await this.#palette.load();
  }
}
