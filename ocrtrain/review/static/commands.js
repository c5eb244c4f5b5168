// What the keys and buttons do.

import { byId, counted, keyCap, showDialog, toast } from "./dom.js";
import { TABS } from "./header.js";
import { setUpKeys } from "./keys.js";
import { notesOn } from "./notes.js";
import { showPage } from "./page.js";
import { remember } from "./store.js";

const ZOOM_STEP = 1.2;
const [LEAST_ZOOM, MOST_ZOOM] = [0.5, 4];
// The order is asked for again after so many lines, before its chosen part runs out.
const LINES_PER_ORDER = 100;

/**
 * @param {object} parts
 * @param {import("./editor.js").Editor} parts.editor
 * @param {import("./list.js").List} parts.list
 * @param {import("./views.js").Views} parts.views
 * @param {import("./palette.js").Palette} parts.palette
 * @param {import("./row.js").Look} parts.look
 * @param {() => void} parts.search
 * @param {() => void} parts.train
 */
export function setUpCommands({ editor, list, views, palette, look, search, train }) {
  /** @param {(line: import("./line.js").Line) => void} decide */
  function decideAndGoOn(decide) {
    if (!list.row) return;
    decide(list.row.line);
    list.go(list.cursor + 1);
    if (list.cursor % LINES_PER_ORDER === 0) views.reorder();
  }

  function confirm() {
    if (list.row?.line.text.trim() === "") toast("Type the line's text, or set the line aside.");
    else decideAndGoOn((line) => editor.confirm(line));
  }

  const toggleAside = () => decideAndGoOn((line) => editor.toggleAside(line));

  function enter() {
    if (document.activeElement === list.row?.field) confirm();
    else if (list.row) list.focus();
    else byId("end").querySelector("button")?.focus();
  }

  /** @param {import("./line.js").Line[]} lines those that undoing or redoing has changed */
  function showChanged([first, ...others]) {
    if (!first) toast("There is nothing more to take back or repeat.");
    else if (others.length) toast(`${counted(others.length + 1, "line")} changed.`);
    else list.goTo(first.name);
  }

  const undo = () => showChanged(editor.undo());
  const takeOffer = () =>
    list.row &&
    notesOn(list.row.line, editor)
      .find((it) => it.take)
      ?.take?.();
  const help = () => showDialog("help");

  /** @param {number} factor */
  function zoom(factor) {
    look.zoom = Math.max(LEAST_ZOOM, Math.min(look.zoom * factor, MOST_ZOOM));
    remember("ocrtrain zoom", String(look.zoom));
    list.refit();
  }

  function togglePage() {
    byId("page").hidden = !byId("page").hidden;
    byId("toggle-page").ariaPressed = String(!byId("page").hidden);
    showPage(list.row?.line);
    list.focus();
  }

  function turn() {
    look.vertical = byId("list").classList.toggle("vertical");
    list.rebuild();
  }

  const isUntouched = () => list.row?.field.selectionEnd === 0 && !list.row.line.edited;
  const digits = [..."123456789"];
  setUpKeys(
    [
      {
        title: "Correcting",
        where: "list",
        bindings: [
          { keys: ["Enter"], does: "Confirm, and go on", run: enter },
          { keys: ["↑", "Shift+Enter"], does: "Go back", run: () => list.go(list.cursor - 1) },
          { keys: ["↓"], does: "Skip", run: () => list.go(list.cursor + 1) },
          { keys: ["Mod+D"], does: "Set aside, or take back", run: toggleAside },
          { keys: ["Mod+J"], does: "Jump to the next mark", run: () => list.row?.selectNextMark() },
          { keys: ["Mod+G"], does: "Use what is suggested", run: takeOffer },
          { keys: ["Mod+Z"], does: "Undo", run: undo },
          {
            keys: ["Mod+Shift+Z", "Mod+Y"],
            shown: ["Mod+Shift+Z"],
            does: "Redo",
            run: () => showChanged(editor.redo()),
          },
          {
            keys: ["Escape"],
            shown: ["Esc"],
            does: "Leave the text",
            run: () => byId("list").focus(),
          },
        ],
      },
      {
        title: "Anywhere",
        where: "anywhere",
        bindings: [
          {
            keys: digits.map((digit) => `Alt+${digit}`),
            shown: ["Alt+1 … 9"],
            does: "Type from the palette",
            run: (index) => palette.insertNumber(index),
          },
          { keys: ["Mod+K"], does: "Find any character", run: () => palette.open() },
          { keys: ["Mod+F"], does: "Find and replace", run: search },
          { keys: ["Mod+P"], does: "Show the line in its page", run: togglePage },
          {
            keys: ["Mod+↑", "Mod+↓"],
            does: "Zoom in and out",
            run: (index) => zoom(index ? 1 / ZOOM_STEP : ZOOM_STEP),
          },
          { keys: ["F1"], does: "These keys", run: help },
        ],
      },
      {
        title: "After Esc",
        where: "outside",
        bindings: [
          {
            keys: digits.slice(0, TABS.length),
            shown: ["1 … 6"],
            does: "Open a view",
            run: (index) => views.open(TABS[index] ?? "todo"),
          },
          { keys: ["T"], does: "Train", run: train },
          { keys: ["V"], does: "Vertical text, on and off", run: turn },
          { keys: ["?"], does: "These keys, also on a fresh line", run: help },
        ],
      },
    ],
    look,
    isUntouched,
  );

  byId("open-search").onclick = search;
  byId("toggle-page").onclick = togglePage;
  byId("open-help").onclick = help;
  byId("open-picker").onclick = () => palette.open();
  byId("open-picker").append(" ", keyCap("Mod+K"));
  byId("undo").onclick = undo;
  byId("undo").append(" ", keyCap("Mod+Z"));
  return { confirm, toggleAside };
}
