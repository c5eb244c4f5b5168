// Opens a view: which lines the list has, and the words above and below them.

import { call, latestOnly } from "./api.js";
import { button, byId, counted, fill, make } from "./dom.js";
import { patternFor } from "./text.js";

/** The title, what the view is for, and what it says when it has nothing.
 * @type {Record<View, [string, string, string]>} */
export const VIEWS = {
  todo: ["To do", "The most useful lines come first. Type what is printed, and press Enter.", ""],
  done: ["Done", "Lines that a person has typed or confirmed.", "Confirm a line under To do."],
  aside: [
    "Set aside",
    "Training leaves these out.",
    "Set aside what is no line of text, or is badly cut. Training then leaves it out.",
  ],
  aligned: [
    "Aligned",
    "Their text comes from an existing transcription. Those least like the model's reading come first.",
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
const MANY_SLIPS = 0.2;
const UNTRAINED = " With this many, the model is likelier wrong than they are. Train it first.";

export class Views {
  /** @type {View} */
  current = "todo";
  #opened = 0;
  #parts;

  /**
   * @param {object} parts
   * @param {Folder} parts.folder
   * @param {import("./store.js").Store} parts.store
   * @param {import("./outbox.js").Outbox} parts.outbox
   * @param {import("./list.js").List} parts.list
   * @param {import("./row.js").Look} parts.look
   * @param {() => void} parts.onOpen
   */
  constructor(parts) {
    this.#parts = parts;
  }

  #fetch = latestOnly(
    async (/** @type {View} */ view, /** @type {Search | undefined} */ search) => {
      const { store, outbox } = this.#parts;
      if (view === "unsaved") return [...store.unsaved].map((line) => line.name);
      await outbox.flush();
      const names = await call("view", { view, ...search });
      await store.load(names.slice(0, LOADED_FIRST));
      return names;
    },
  );

  /**
   * @param {View} view
   * @param {Search} [search]
   */
  async open(view, search) {
    const { folder, list, look, onOpen } = this.#parts;
    const turn = ++this.#opened;
    const names = await this.#fetch(view, search);
    this.current = view;
    look.sought = search && patternFor(search.text, search.wholeWords);
    const found = `${counted(names.length, "line")} found.`;
    byId("caption").textContent = names.length ? VIEWS[view][1] || found : "";
    list.show(names, view !== "search");
    onOpen();
    if (view === "slips" && folder.state.model) await this.#judge(() => turn === this.#opened);
  }

  /** Takes up a new order of the lines to do. */
  async reorder() {
    const turn = this.#opened;
    const names = this.current === "todo" && (await call("view", { view: "todo" }));
    if (names && turn === this.#opened) this.#parts.list.continueWith(names);
  }

  /** @param {() => boolean} isOpen */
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
    const [title, text, command, next] = this.#ending(train);
    fill(byId("end"), [title, text, command], () => [
      make("h2", {}, title),
      make("p", {}, ...text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part))),
      command && make("pre", {}, command),
      next,
    ]);
  }

  /**
   * @param {() => void} train
   * @returns {[string, string, string?, HTMLElement?]}
   */
  #ending(train) {
    const { folder, list } = this.#parts;
    const { counts, complete, model } = folder.state;
    const toDo = () => this.open("todo");
    if (!complete) return ["Reading the folder…", "More lines may follow in a moment."];
    if (!Object.values(counts).some(Boolean)) {
      const first = folder.tesseract ? "Cut" : "Install Tesseract, which finds the lines. Then cut";
      const text = `${first} your pages into lines. They appear here as they are made.`;
      return ["No lines yet", text, `ocrtrain draft PAGES --model eng --output ${folder.path}`];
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
    const command = `ocrtrain review ${folder.path} --model eng`;
    return ["All done", "To train on your lines, start again with a model to begin from.", command];
  }
}
