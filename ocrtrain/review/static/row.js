// One line on the screen: its image, and under that its text at the same width.

import { button, fill, make } from "./dom.js";
import { notesOn, showNotes } from "./notes.js";
import { runs, sharedEnds } from "./text.js";

/**
 * How all rows are shown. `sought` is what Find marks, and `slips` is set in the Slips view.
 * @typedef {{ zoom: number, vertical: boolean, sought?: RegExp, slips?: boolean }} Look
 */
/** @typedef {{ confirm: () => void, toggleAside: () => void, select: (row: Row) => void }} Actions */

// The image's height and the text's font size, in pixels, before zooming.
const [LEAST_HEIGHT, USUAL_HEIGHT, MOST_HEIGHT] = [40, 54, 90];
const [SMALLEST_TYPE, USUAL_TYPE] = [17, 29];
// The image takes at most this share of the row's width, so that a longer text still fits.
const IMAGE_SHARE = 0.95;
const LABELS = { draft: "Draft", typed: "Saved", aligned: "Aligned", aside: "Set aside" };
const ENTER_LABELS = {
  confirm: "Confirm",
  dismiss: "It is right",
  "go on": "Next",
  "set aside": "Keep it aside",
};

const ruler = /** @type {CanvasRenderingContext2D} */ (make("canvas").getContext("2d"));

export class Row {
  isCurrent = false;
  #badge = make("span", { className: "badge" });
  #buttons = make("span", { className: "actions" });
  #image = make("img", { draggable: false });
  // A textarea cannot colour parts of its text, so the marks are drawn on a copy behind it.
  #marks = make("div", { className: "marks", ariaHidden: "true" });
  field = make("textarea", { rows: 1, spellcheck: false, enterKeyHint: "next" });
  #strip = make(
    "div",
    { className: "strip" },
    this.#image,
    make("div", {}, this.#marks, this.field),
  );
  #notes = make("div", { className: "notes" });
  #height = 0;
  #editor;
  #actions;
  #look;

  /**
   * @param {import("./line.js").Line} line
   * @param {import("./editor.js").Editor} editor
   * @param {Actions} actions
   * @param {Look} look
   */
  constructor(line, editor, actions, look) {
    this.line = line;
    this.#editor = editor;
    this.#actions = actions;
    this.#look = look;
    const name = make("bdi", { className: "name" }, line.name);
    const heading = make("div", { className: "heading" }, this.#badge, name, this.#buttons);
    this.element = make("li", { className: "row" }, heading, this.#strip, this.#notes);
    this.element.dataset.name = line.name;
    this.element.onclick = () => actions.select(this);
    // The buttons move on to the next line, so their click must not select this one again.
    this.#buttons.onclick = (event) => event.stopPropagation();
    this.#setUpImage();
    this.#setUpField();
    this.update();
  }

  #setUpImage() {
    const query = new URLSearchParams({ name: this.line.name });
    if (this.#look.vertical) query.set("turned", "");
    Object.assign(this.#image, { alt: `Image of ${this.line.name}`, src: `line.png?${query}` });
    this.#image.onload = () => this.fit();
    this.#image.onerror = () => {
      const message = "The image cannot be shown. `ocrtrain check` on the folder says why.";
      this.#image.replaceWith(make("p", { className: "note problem" }, message));
    };
  }

  #setUpField() {
    const { field, line } = this;
    this.#notes.id = `notes-${crypto.getRandomValues(new Uint32Array(1))}`;
    field.setAttribute("aria-label", `Text of ${line.name}`);
    field.setAttribute("aria-describedby", this.#notes.id);
    for (const help of ["autocapitalize", "autocomplete", "autocorrect"]) {
      field.setAttribute(help, "off");
    }
    field.onfocus = () => this.#actions.select(this);
    field.onbeforeinput = (event) => {
      // A tablet's keyboard may send no key for Enter.
      if (event.inputType !== "insertLineBreak") return;
      event.preventDefault();
      this.#actions.confirm();
    };
    field.oninput = (event) => {
      const composing = event instanceof InputEvent && event.isComposing;
      this.#editor.type(line, field.value.replace(/[\r\n]+/g, " "), composing);
    };
  }

  update() {
    const { line, field } = this;
    const isNewText = field.value !== line.text;
    if (isNewText) {
      const caret = field.value ? line.text.length - sharedEnds(field.value, line.text).end : 0;
      field.value = line.text;
      field.setSelectionRange(caret, caret);
    }
    field.tabIndex = this.isCurrent ? 0 : -1;
    this.#strip.dir = line.direction;
    const [state, label] = this.#state();
    this.element.dataset.state = state;
    this.element.ariaCurrent = this.isCurrent ? "true" : null;
    this.#badge.textContent = label;
    const marked = this.#runs();
    fill(this.#marks, marked, () =>
      marked.map(({ text, kind }) => (kind ? make("mark", { className: kind }, text) : text)),
    );
    this.#updateButtons();
    const showsNotes = this.isCurrent || line.status !== "draft" || line.unsaved;
    const notes = showsNotes ? notesOn(line, this.#editor) : [];
    const key = [notes.map((note) => note.kind), line.hints, line.error, line.rivals, line.data];
    fill(this.#notes, key, () => showNotes(notes));
    if (isNewText) this.fit();
  }

  /** @returns {[string, string]} */
  #state() {
    const { needsChoice, error, edited, wanted, status, text } = this.line;
    if (needsChoice) return ["problem", "Your choice is needed"];
    if (error) return ["problem", "Not saved"];
    if (edited) return ["edited", "Edited, not saved"];
    if (wanted) return ["saving", "Saving…"];
    return status === "typed" && !text ? ["draft", "Empty"] : [status, LABELS[status]];
  }

  #updateButtons() {
    const aside = this.line.status === "aside" ? "Take back" : "Set aside";
    const meaning = this.line.meaningOfEnter(Boolean(this.#look.slips));
    const confirm =
      this.line.needsChoice && meaning === "confirm" ? "Keep mine" : ENTER_LABELS[meaning];
    fill(this.#buttons, [this.isCurrent, aside, confirm], () => [
      this.isCurrent && button(aside, this.#actions.toggleAside, "Mod+D"),
      this.isCurrent && button(confirm, this.#actions.confirm, "Enter"),
    ]);
  }

  #runs() {
    const { text, marks } = this.line;
    for (const { index, 0: found } of this.#look.sought ? text.matchAll(this.#look.sought) : []) {
      marks.fill("found", index, index + found.length);
    }
    return runs(text, marks);
  }

  selectNextMark() {
    const marked = this.#runs().filter((run) => run.kind);
    const next = marked.find((run) => run.start >= this.field.selectionEnd) ?? marked[0];
    if (next) this.field.setSelectionRange(next.start, next.start + next.text.length);
  }

  /** Sizes the image, and then the text, so that each word is roughly under the same word in print. */
  fit() {
    const { naturalWidth, naturalHeight } = this.#image;
    if (!naturalWidth || !this.element.isConnected) return;
    const { zoom, vertical } = this.#look;
    const room = IMAGE_SHARE * (vertical ? this.#strip.clientHeight : this.#strip.clientWidth);
    const aspect = vertical ? naturalHeight / naturalWidth : naturalWidth / naturalHeight;
    const { text } = this.line;
    ruler.font = `100px ${getComputedStyle(this.field).fontFamily}`;
    const ems = ruler.measureText(text).width / 100;
    // The height follows from the text's length, so that print has about the same size in every
    // row, however wide the margins of its image are.
    this.#height ||= ems ? (USUAL_TYPE * ems) / aspect + 2 : USUAL_HEIGHT;
    const wanted = Math.max(LEAST_HEIGHT, Math.min(this.#height, MOST_HEIGHT));
    const width = zoom * Math.min(room, wanted * aspect);
    const height = width / aspect;
    const inked = width - 0.3 * height;
    const size = Math.max(SMALLEST_TYPE, Math.min(0.8 * height, inked / ems));
    const spaces = text.split(" ").length - 1;
    const slack = Math.max(0, inked - size * ems) / Math.max(1, spaces || text.length);
    const spacing = `${Math.min(slack, size)}px`;
    Object.assign(this.#strip.style, {
      fontSize: `${size}px`,
      wordSpacing: spaces ? spacing : "",
      letterSpacing: spaces || this.#strip.dir === "rtl" ? "" : spacing,
    });
    this.#strip.style.setProperty("--width", `${width}px`);
    this.#strip.style.setProperty("--height", `${height}px`);
    this.#strip.style.setProperty("--reach", `${width / IMAGE_SHARE}px`);
  }
}
