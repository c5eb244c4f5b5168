// Finding text, and replacing it across lines after a preview.

import { call } from "./api.js";
import { byId, counted, inputById, make, showDialog, toast } from "./dom.js";
import { differing } from "./text.js";

const MILLISECONDS_BEFORE_SEARCH = 200;
const MOST_PREVIEWED = 300;

/**
 * Returns the function that opens the bar.
 * @param {object} parts
 * @param {import("./store.js").Store} parts.store
 * @param {import("./outbox.js").Outbox} parts.outbox
 * @param {import("./editor.js").Editor} parts.editor
 * @param {import("./list.js").List} parts.list
 * @param {import("./views.js").Views} parts.views
 */
export function setUpSearch({ store, outbox, editor, list, views }) {
  const [text, words, replacement] = [
    inputById("search-text"),
    inputById("search-words"),
    inputById("search-new"),
  ];
  const sought = () => ({ text: text.value, wholeWords: words.checked });
  let timer = 0;

  async function search() {
    clearTimeout(timer);
    if (text.value) await views.open("search", sought());
  }

  function close() {
    clearTimeout(timer);
    byId("search").hidden = true;
    if (views.current === "search") views.open("todo");
    else list.focus();
  }

  async function preview() {
    await outbox.flush();
    const found = await call("preview", { ...sought(), new: replacement.value });
    const changes = found.filter(({ line }) => !store.lines.get(line.name)?.unsaved);
    const drafts = changes.filter(({ line }) => line.status === "draft").length;
    const skipped = found.length - changes.length;
    byId("preview-title").textContent = `Replace in ${counted(changes.length, "line")}`;
    byId("preview-note").textContent = [
      changes.length > MOST_PREVIEWED && `The first ${MOST_PREVIEWED} are shown.`,
      drafts && `Drafts stay drafts (${counted(drafts, "line")}).`,
      skipped && `Lines with unsaved text are left alone (${counted(skipped, "line")}).`,
      changes.length ? "Undo takes it all back." : "No line would change.",
    ]
      .filter(Boolean)
      .join(" ");
    byId("preview-changes").replaceChildren(
      ...changes.slice(0, MOST_PREVIEWED).map(({ line, pieces }) => {
        const name = make("bdi", { className: "name" }, line.name);
        return make("li", {}, name, differing(pieces, 0), differing(pieces, 1));
      }),
    );
    const apply = /** @type {HTMLButtonElement} */ (byId("preview-apply"));
    apply.disabled = !changes.length;
    const closePreview = showDialog("preview");
    apply.onclick = () => {
      closePreview();
      editor.replace(
        changes.map(({ line, pieces }) => ({
          line: store.take(line),
          text: pieces.map((pair) => pair[1]).join(""),
        })),
      );
      toast(`Replacing in ${counted(changes.length, "line")}.`);
      list.focus();
    };
    apply.focus();
  }

  text.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, MILLISECONDS_BEFORE_SEARCH);
  };
  words.onchange = search;
  byId("search-preview").onclick = preview;
  byId("search-close").onclick = close;
  byId("search").onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === text) search().then(() => list.focus());
    else if (event.key === "Enter" && event.target === replacement) preview();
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
