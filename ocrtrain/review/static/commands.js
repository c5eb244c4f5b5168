// What the keys and buttons do.

import { byId, keyCap, showDialog, toast } from "./dom.js";
import { TABS } from "./header.js";
import { setUpHistory } from "./history.js";
import { setUpKeys } from "./keys.js";
import { firstOffer, notesOn } from "./notes.js";
import { PAGE_ZOOM_STEP, showPage, zoomPage } from "./page.js";
import { Picker } from "./picker.js";
import { remember } from "./storage.js";

const ZOOM_STEP = 1.2;
const [LEAST_ZOOM, MOST_ZOOM] = [0.5, 4];
// The server puts only the first 150 lines in order of usefulness, so it is asked again this often.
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
 * @param {() => void} parts.writeBook
 * @param {() => void} parts.undoReplacement
 */
export function setUpCommands({
  editor,
  list,
  views,
  palette,
  look,
  search,
  train,
  writeBook,
  undoReplacement,
}) {
  /** @param {(line: import("./line.js").Line) => void} decide */
  function decideAndGoOn(decide) {
    if (!list.row) return;
    decide(list.row.line);
    list.go(list.cursor + 1);
    if (list.cursor % LINES_PER_ORDER === 0) views.reorder();
  }

  function confirm() {
    const line = list.row?.line;
    const meaning = line?.meaningOfEnter(views.current === "slips");
    if (meaning === "set aside") {
      decideAndGoOn((line) => editor.setAside(line));
    } else if (meaning === "go on") {
      if (line?.status === "aside") toast(`${line.name} stays set aside.`);
      list.go(list.cursor + 1);
    } else if (line?.text.trim() === "") {
      toast("Type the line's text, or set the line aside.");
    } else {
      decideAndGoOn((line) => editor.confirm(line, meaning === "dismiss"));
    }
  }

  const toggleAside = () =>
    decideAndGoOn((line) =>
      line.status === "aside" ? editor.takeBack(line) : editor.setAside(line),
    );

  function enter() {
    if (document.activeElement === list.row?.field) confirm();
    else if (list.row) list.focus();
    else byId("end").querySelector("button")?.focus();
  }

  const move = setUpHistory(editor, list, undoReplacement);
  const takeOffer = () => list.row && firstOffer(notesOn(list.row.line, editor))?.take?.();
  const picker = new Picker(palette);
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

  const digits = [..."123456789"];
  setUpKeys(
    [
      {
        title: "Correcting",
        where: "list",
        bindings: [
          { keys: ["Enter"], does: "Confirm, and go on", run: enter },
          {
            keys: ["↑", "Shift+Enter"],
            does: "Go back",
            run: () => list.go(list.cursor - 1),
            repeats: true,
          },
          { keys: ["↓"], does: "Skip", run: () => list.go(list.cursor + 1), repeats: true },
          { keys: ["Mod+D"], does: "Set aside, or take back", run: toggleAside },
          { keys: ["Mod+J"], does: "Jump to the next mark", run: () => list.row?.selectNextMark() },
          { keys: ["Mod+G"], does: "Use what is suggested", run: takeOffer },
          { keys: ["Mod+Z"], does: "Undo", run: (_, held) => move("undo", held), repeats: true },
          {
            keys: ["Mod+Shift+Z", "Mod+Y"],
            shown: ["Mod+Shift+Z"],
            does: "Redo",
            run: (_, held) => move("redo", held),
            repeats: true,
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
            run: (index) => palette.typeKey(index),
          },
          { keys: ["Mod+K"], does: "Find any character", run: () => picker.open() },
          { keys: ["Mod+F"], does: "Find and replace", run: search },
          { keys: ["Mod+P"], does: "Show the line in its page", run: togglePage },
          {
            keys: ["Mod+↑", "Mod+↓"],
            does: "Zoom the lines",
            run: (index) => zoom(index ? 1 / ZOOM_STEP : ZOOM_STEP),
            repeats: true,
          },
          {
            keys: ["Mod+Shift+↑", "Mod+Shift+↓"],
            shown: ["Mod+Shift+↑ ↓"],
            does: "Zoom the page",
            run: (index) => zoomPage(index ? 1 / PAGE_ZOOM_STEP : PAGE_ZOOM_STEP),
            repeats: true,
          },
          { keys: ["F1"], does: "These keys", run: help },
        ],
      },
      {
        title: "After Esc",
        where: "after Esc",
        bindings: [
          {
            keys: digits.slice(0, TABS.length),
            shown: ["1 … 6"],
            does: "Open a view",
            run: (index) => views.open(TABS[index] ?? "todo"),
          },
          { keys: ["T"], does: "Train", run: train },
          { keys: ["B"], does: "Write the finished book", run: writeBook },
          { keys: ["V"], does: "Vertical text, on and off", run: turn },
          { keys: ["?"], does: "These keys, also on a fresh line", run: help },
        ],
      },
    ],
    look,
    list,
  );

  byId("open-search").onclick = search;
  byId("toggle-page").onclick = togglePage;
  byId("open-help").onclick = help;
  byId("open-picker").onclick = () => picker.open();
  byId("open-picker").append(" ", keyCap("Mod+K"));
  byId("undo").onclick = () => move("undo");
  byId("undo").append(" ", keyCap("Mod+Z"));
  return { confirm, toggleAside };
}
