// Opens a view: fills the list with its lines, and sets the texts above and below them.

import { call, latestOnly } from "./api.js";
import { button, byId, counted, fill, keyName, make } from "./dom.js";
import { withModel } from "./suggesting.js";
import { patternFor } from "./text.js";

/** @typedef {import("./header.js").Tab} Tab */

/** For each view: its title, its caption, and the text that it shows when it is empty.
 * @type {Record<Tab | "search", [string, string, string]>} */
export const VIEWS = {
  todo: ["To do", "The most useful lines come first. Type what is printed, and press Enter.", ""],
  done: ["Done", "Lines that a person has typed or confirmed.", "Confirm a line under To do."],
  aside: [
    "Set aside",
    `Training leaves these out. ${keyName("Mod+D")} takes a line back.`,
    "Set aside what is no line of text, or is badly cut. Training then leaves it out.",
  ],
  aligned: [
    "Aligned",
    "Their text comes from an existing transcription. Those most likely to be wrong come first.",
    "If you have the book's text, `ocrtrain draft --text` finds each line in it.",
  ],
  slips: [
    "Slips",
    "Saved lines that may be wrong. Enter on an unchanged line says that it is right.",
    "No saved line looks wrong.",
  ],
  unsaved: ["Not saved", "Their text is kept in this browser. Enter saves it.", "All is on disk."],
  search: ["Found", "", "No line has that. Letter case and accents count."],
};

const LOADED_FIRST = 18;
// If more than this share of the saved lines are listed as slips, the model is the likelier cause.
const MANY_SLIPS = 0.2;
const UNTRAINED = " So many suggest that the model is wrong, not the lines. Train it first.";

export class Views {
  /** @type {Tab | "search"} */
  current = "todo";
  /** Counts the views that were asked for, so that a late answer for an earlier one is ignored. */
  #opened = 0;
  /** @type {{ view: Tab, names: string[], cursor: number, selectionStart: number, selectionEnd: number } | undefined} */
  #beforeSearch;
  #parts;

  /**
   * @param {object} parts
   * @param {FolderData} parts.folder
   * @param {import("./store.js").Store} parts.store
   * @param {import("./outbox.js").Outbox} parts.outbox
   * @param {import("./list.js").List} parts.list
   * @param {import("./row.js").Look} parts.look
   * @param {() => void} parts.onOpen
   */
  constructor(parts) {
    this.#parts = parts;
  }

  #fetch = latestOnly(async (/** @type {Tab | SearchQuery} */ wanted) => {
    const { store, outbox } = this.#parts;
    if (wanted === "unsaved") return [...store.unsaved].map((line) => line.name);
    await outbox.flush();
    const names = await (typeof wanted === "string"
      ? call("view", { view: wanted })
      : call("search", { query: wanted }));
    await store.load(names.slice(0, LOADED_FIRST));
    return names;
  });

  /** Lists the lines of a view, or those that Find matches. @param {Tab | SearchQuery} wanted */
  async open(wanted) {
    const { folder, list } = this.#parts;
    const turn = ++this.#opened;
    const names = await this.#fetch(wanted);
    if (turn !== this.#opened) return;
    if (typeof wanted === "string") {
      this.#show(wanted, names, VIEWS[wanted][1]);
    } else {
      if (this.current !== "search") {
        const { selectionStart = 0, selectionEnd = 0 } = list.row?.field ?? {};
        const { names, cursor } = list;
        this.#beforeSearch = { view: this.current, names, cursor, selectionStart, selectionEnd };
      }
      const sought = patternFor(wanted.text, wanted.whole_words);
      this.#show("search", names, `${counted(names.length, "line")} found.`, { sought });
    }
    if (wanted === "slips" && folder.state.model) await this.#judge(() => turn === this.#opened);
  }

  /** Goes back to the view, the line and the caret position from which Find was opened. */
  async leaveSearch() {
    const { folder, list } = this.#parts;
    const turn = ++this.#opened; // A search that is still on its way is not shown.
    const before = this.#beforeSearch;
    if (this.current === "search" && before) {
      await this.#show(before.view, before.names, VIEWS[before.view][1], { cursor: before.cursor });
      list.row?.field.setSelectionRange(before.selectionStart, before.selectionEnd);
    } else {
      list.focus();
    }
    if (this.current === "slips" && folder.state.model)
      await this.#judge(() => turn === this.#opened);
  }

  /**
   * @param {Tab | "search"} view
   * @param {string[]} names
   * @param {string} caption
   * @param {{ sought?: RegExp, cursor?: number }} [more]
   */
  #show(view, names, caption, { sought, cursor } = {}) {
    const { list, look, onOpen } = this.#parts;
    this.current = view;
    Object.assign(look, { sought, slips: view === "slips" });
    byId("caption").textContent = names.length ? caption : "";
    const shown = list.show(names, view !== "search", cursor);
    onOpen();
    return shown;
  }

  /** Asks the server for the order of the lines to do again. */
  async reorder() {
    const turn = this.#opened;
    const names = this.current === "todo" && (await call("view", { view: "todo" }));
    if (names && turn === this.#opened) this.#parts.list.continueWith(names);
  }

  /** Has the model check the saved lines, and lists its slips. @param {() => boolean} isOpen */
  async #judge(isOpen) {
    const { folder, list, onOpen } = this.#parts;
    byId("caption").textContent = "The model is checking the saved lines…";
    byId("list").ariaBusy = "true";
    try {
      for (let left = 1; left && isOpen(); ) {
        left = await call("judge", {});
        const progress = `The model has ${counted(left, "line")} left to check…`;
        if (left && isOpen()) byId("caption").textContent = progress;
      }
      const names = isOpen() && (await call("view", { view: "slips" }));
      if (!names || !isOpen()) return;
      const { done, aligned } = folder.state.counts;
      const advice = names.length > MANY_SLIPS * (done + aligned) + 2 ? UNTRAINED : "";
      byId("caption").textContent = names.length ? VIEWS.slips[1] + advice : "";
      list.continueWith(names);
      onOpen();
    } finally {
      byId("list").ariaBusy = null;
    }
  }

  /** The end of the list says what to do next. @param {() => void} train */
  showEnd(train) {
    const { folder } = this.#parts;
    const [title, text, command, next] = this.#ending(train);
    fill(byId("end"), [title, text, command], () => [
      make("h2", {}, title),
      make("p", {}, ...text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part))),
      ...(command ? withModel(folder, command) : []),
      next,
    ]);
  }

  /**
   * @param {() => void} train
   * @returns {[string, string, string?, HTMLElement?]} a title, a text, a command and a button
   */
  #ending(train) {
    const { folder, list } = this.#parts;
    const { counts, complete, model } = folder.state;
    const toDo = () => this.open("todo");
    if (!complete) return ["Reading the folder…", "More lines may follow in a moment."];
    if (!Object.values(counts).some(Boolean)) {
      const first = folder.has_tesseract
        ? "Cut"
        : "Install Tesseract, which finds the lines. Then cut";
      const text = `${first} your pages into lines. They appear here as they are made.`;
      return ["No lines yet", text, `ocrtrain draft PAGES --output ${folder.path}`];
    }
    if (this.current !== "todo") {
      const more =
        this.current === "slips" && !model ? " With `--model`, a model checks them too." : "";
      const back = button("Back to To do", toDo);
      if (list.names.length) return ["End of the list", more, "", back];
      return ["Nothing here", VIEWS[this.current][2] + more, "", back];
    }
    if (counts.todo) {
      const text = `Still to do: ${counted(counts.todo, "line")}.`;
      return ["End of the list", text, "", button("Go through them", toDo)];
    }
    if (model)
      return ["All done", "A model can learn from your lines.", "", button("Train", train)];
    const command = `ocrtrain review ${folder.path}`;
    return ["All done", "To train on your lines, start again with a model to begin from.", command];
  }
}
