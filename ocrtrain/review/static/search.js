// The Find bar.

import { byId, inputById } from "./dom.js";

const MILLISECONDS_BEFORE_SEARCH = 200;

/**
 * Returns the function that opens the bar.
 * @param {object} parts
 * @param {import("./list.js").List} parts.list
 * @param {import("./views.js").Views} parts.views
 * @param {ReturnType<typeof import("./replace.js").setUpReplace>} parts.replacing
 */
export function setUpSearch({ list, views, replacing }) {
  const [text, words, replacement] = [
    inputById("search-text"),
    inputById("search-words"),
    inputById("search-new"),
  ];
  const query = () => ({ text: text.value, whole_words: words.checked });
  const preview = () => replacing.replace(query(), replacement.value);
  /** Not 0 while a search waits for a pause in the typing. */
  let timer = 0;
  let searching = Promise.resolve();

  function search() {
    clearTimeout(timer);
    timer = 0;
    if (text.value) searching = views.open(query());
  }

  /** Whether the list must first be brought up to date with the bar. */
  const isStale = () => timer !== 0 || views.current !== "search";

  /** The focus stays in the bar, so Enter can never confirm a line. @param {number} step */
  function goToMatch(step) {
    const count = list.names.length;
    if (isStale()) search();
    else if (count) list.go((list.cursor + step + count) % count, false);
  }

  async function editMatch() {
    if (isStale()) search();
    await searching;
    list.focus();
  }

  function close() {
    clearTimeout(timer);
    timer = 0;
    byId("search").hidden = true;
    views.leaveSearch();
  }

  text.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, MILLISECONDS_BEFORE_SEARCH);
  };
  words.onchange = search;
  byId("search-preview").onclick = preview;
  byId("search-undo").onclick = replacing.undoLast;
  byId("search-close").onclick = close;
  byId("search").onkeydown = (event) => {
    const { key, target } = event;
    if (event.isComposing) return;
    if (key === "Escape") close();
    else if (key === "ArrowDown") editMatch();
    else if (key === "Enter" && target === text) goToMatch(event.shiftKey ? -1 : 1);
    else if (key === "Enter" && target === replacement) preview();
    else return;
    event.preventDefault();
  };

  return () => {
    const field = list.row?.field;
    const selected = field?.value.slice(field.selectionStart, field.selectionEnd);
    byId("search").hidden = false;
    text.value = selected || text.value;
    text.focus();
    text.select();
    search();
  };
}
