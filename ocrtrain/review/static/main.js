// Puts the page's parts together, and keeps them in step with the server.

import { call, ServerGone } from "./api.js";
import { setUpCommands } from "./commands.js";
import { byId, toast } from "./dom.js";
import { Editor } from "./editor.js";
import { setUpTabs, showProgress, showSaving, showTabs } from "./header.js";
import { List } from "./list.js";
import { showNotices } from "./notices.js";
import { Outbox } from "./outbox.js";
import { showPage } from "./page.js";
import { Palette } from "./palette.js";
import { Row } from "./row.js";
import { setUpSearch } from "./search.js";
import { Store, storage } from "./store.js";
import { canTrain, isTraining, showTraining } from "./training.js";
import { Views } from "./views.js";

const MILLISECONDS_BETWEEN_POLLS = 1000;

addEventListener("unhandledrejection", (event) => {
  const isGone = event.reason instanceof ServerGone;
  toast(isGone ? "The server cannot be reached." : event.reason.message);
  if (isGone) event.preventDefault();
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
const palette = new Palette(() => list.row?.field);
const search = setUpSearch({ store, outbox, editor, list, views });
const rowActions = {
  ...setUpCommands({ editor, list, views, palette, look, search, train }),
  select: (/** @type {Row} */ row) => list.select(row),
};
let serverGone = false;
let renderingDue = false;

function render() {
  renderingDue = false;
  const unsaved = [...store.unsaved];
  const stranded = unsaved.filter(
    (line) => line.error || line.conflict || (line.edited && line !== list.row?.line),
  );
  showTabs(folder.state, views.current, stranded.length);
  showProgress(folder.state);
  showSaving(unsaved);
  showNotices(folder, serverGone, unsaved, () => views.open("unsaved"));
  showTraining(folder);
  views.showEnd(train);
}

/** Once, however many lines one step changes. */
function renderSoon() {
  if (!renderingDue) queueMicrotask(render);
  renderingDue = true;
}

/** @param {State} state */
function takeState(state) {
  const old = folder.state;
  folder.state = state;
  /** @param {State} it */
  const total = (it) => it.complete && Object.values(it.counts).reduce((a, b) => a + b);
  if (total(old) !== total(state) || (isTraining(old) && !isTraining(state))) views.reorder();
  if (isTraining(old) && !isTraining(state)) byId("training").hidden = false;
  render();
}

async function train() {
  byId("training").hidden = false;
  list.focus();
  if (canTrain(folder.state))
    takeState(await outbox.flush().then(() => call("train", { wanted: true })));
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
byId("training-close").onclick = () => {
  byId("training").hidden = true;
  list.focus();
};
setUpTabs((view) => views.open(view));
store.held = () => (document.hasFocus() ? list.row?.line : undefined);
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

await store.recover();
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
// Apart from the state, since the model may take long over its first lines.
poll(() => store.load(list.near, true));
