// Puts the page's parts together, and keeps them in step with the server.

import { call, ServerGone } from "./api.js";
import { needsWriting, showBook, showBookPanel } from "./book.js";
import { setUpCommands } from "./commands.js";
import { byId, counted, toast } from "./dom.js";
import { Editor } from "./editor.js";
import { ignoreDoubles } from "./gestures.js";
import { setUpTabs, showProgress, showSaving, showTabs } from "./header.js";
import { List } from "./list.js";
import { showNotices } from "./notices.js";
import { Outbox } from "./outbox.js";
import { setUpPage, showPage } from "./page.js";
import { Palette } from "./palette.js";
import { recover } from "./recovery.js";
import { setUpReplace } from "./replace.js";
import { Row } from "./row.js";
import { setUpSearch } from "./search.js";
import { storage } from "./storage.js";
import { Store } from "./store.js";
import { canTrain, isTraining, showTraining, showTrainingPanel } from "./training.js";
import { Views } from "./views.js";

const MILLISECONDS_BETWEEN_POLLS = 1000;

addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message);
  if (event.reason instanceof ServerGone) event.preventDefault();
});

const folder = await call("folder", {});
/** @type {import("./row.js").Look} */
const look = { zoom: Number(storage()["ocrtrain zoom"]) || 1, vertical: folder.vertical };
const store = new Store(folder.id);
const outbox = new Outbox(takeState);
const editor = new Editor(outbox);
/** @type {List} */
const list = new List(store, (line) => new Row(line, editor, rowActions, look));
const views = new Views({ folder, store, outbox, list, look, onOpen: render });
const palette = new Palette(folder.id, () => list.row?.field);
const replacing = setUpReplace({ store, outbox, editor });
const search = setUpSearch({ list, views, replacing });
const rowActions = {
  ...setUpCommands({
    editor,
    list,
    views,
    palette,
    look,
    search,
    train,
    writeBook,
    undoReplacement: replacing.undoLast,
  }),
  select: (/** @type {Row} */ row) => list.select(row),
};
let serverGone = false;
let renderingDue = false;

function render() {
  renderingDue = false;
  const unsaved = [...store.unsaved];
  const stranded = unsaved.filter(
    (line) => line.error || line.needsChoice || (line.edited && line !== list.row?.line),
  );
  showTabs(folder.state, views.current, stranded.length);
  showProgress(folder.state);
  showSaving(unsaved);
  showNotices(folder, serverGone, store, () => views.open("unsaved"));
  showTraining(folder);
  showBook(folder.state.book);
  views.showEnd(train);
}

/** Renders once after the current step, however many lines that step changes. */
function renderSoon() {
  if (!renderingDue) queueMicrotask(render);
  renderingDue = true;
}

/** @param {FolderState} state */
function takeState(state) {
  const old = folder.state;
  folder.state = state;
  /** @param {FolderState} it */
  const total = (it) => it.complete && Object.values(it.counts).reduce((a, b) => a + b);
  if (total(old) !== total(state) || (isTraining(old) && !isTraining(state))) views.reorder();
  if (isTraining(old) && !isTraining(state)) showTrainingPanel(true);
  render();
}

async function train() {
  showTrainingPanel(true);
  list.focus();
  if (canTrain(folder.state))
    takeState(await outbox.flush().then(() => call("train", { wanted: true })));
}

async function writeBook() {
  showBookPanel(true);
  list.focus();
  await outbox.flush();
  if (needsWriting(folder.state.book)) takeState(await call("write_book", { wanted: true }));
}

/** @param {() => Promise<void>} step */
async function poll(step) {
  for (;;) {
    await step().catch((error) => error instanceof ServerGone || toast(error.message));
    await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_POLLS));
  }
}

document.title = `${folder.name} · ocrtrain review`;
byId("folder-name").textContent = folder.name;
byId("list").classList.toggle("vertical", look.vertical);
byId("open-training").onclick = train;
byId("training-start").onclick = train;
byId("training-stop").onclick = async () => {
  list.focus();
  takeState(await call("train", { wanted: false }));
};
for (const id of ["toggle-training", "training-close"]) {
  byId(id).onclick = () => {
    showTrainingPanel(byId("training").hidden);
    list.focus();
  };
}
showTrainingPanel(folder.state.training.phase !== "idle");
byId("open-book").onclick = writeBook;
byId("book-start").onclick = writeBook;
byId("book-stop").onclick = async () => {
  list.focus();
  takeState(await call("write_book", { wanted: false }));
};
byId("book-close").onclick = () => {
  showBookPanel(false);
  list.focus();
};
showBookPanel(folder.state.book.phase !== "idle");
setUpPage();
ignoreDoubles();
setUpTabs((view) => views.open(view));
store.inUse = () => (document.hasFocus() ? list.row?.line : undefined);
store.onChange = (/** @type {import("./line.js").Line} */ line) => {
  list.update(line.name);
  renderSoon();
};
list.onMove = () => {
  renderSoon();
  showPage(list.row?.line);
};
addEventListener("beforeunload", (event) => {
  if (store.unsaved.size) event.preventDefault();
});

const saved = await recover(store, outbox);
if (saved) toast(`Saved ${counted(saved, "line")} that this browser had kept.`);
await views.open(store.unsaved.size ? "unsaved" : "todo");
palette.load();
poll(async () => {
  const state = await call("state", {}).catch((error) => {
    if (!(error instanceof ServerGone)) throw error;
  });
  serverGone = !state;
  takeState(state ?? folder.state);
  if (state) outbox.retry();
});
// This has a loop of its own, since the model can take seconds over its first lines.
poll(() => store.load(list.near, true));
