// Replaces text across lines, and undoes an earlier replacement. Both show a preview first.

import { call } from "./api.js";
import { byId, counted, make, showDialog, toast } from "./dom.js";
import { differing } from "./text.js";

const MOST_PREVIEWED = 300;

/**
 * @param {object} parts
 * @param {import("./store.js").Store} parts.store
 * @param {import("./outbox.js").Outbox} parts.outbox
 * @param {import("./editor.js").Editor} parts.editor
 */
export function setUpReplace({ store, outbox, editor }) {
  /**
   * @param {SearchQuery} query
   * @param {string} replacement
   */
  async function replace(query, replacement) {
    await outbox.flush();
    const id = crypto.randomUUID();
    const found = (await call("preview", { query, replacement })).map((change) => {
      const { status, saved: text, checked } = change.line;
      const before = { status, text, checked };
      const replaced = { id, sought: query.text, new: replacement, before };
      return { ...change, entry: { ...change.entry, replaced } };
    });
    const drafts = found.filter(({ line }) => line.status === "draft").length;
    preview("Replace", found, [
      drafts && `Drafts stay drafts (${counted(drafts, "line")}).`,
      found.length && "It can be undone, now or another day.",
    ]);
  }

  async function undoLast() {
    await outbox.flush();
    const last = await call("preview_reversal", {});
    if (!last) return toast("There is nothing to undo.");
    const since = last.changed_since;
    preview("Undo the replacement", last.changes, [
      `“${last.sought}” was replaced with “${last.new}”.`,
      since && `Lines that have changed since are left alone (${counted(since, "line")}).`,
    ]);
  }

  /**
   * @param {string} action
   * @param {PreviewedChange[]} found
   * @param {(string | number)[]} remarks of which only the strings are shown
   */
  function preview(action, found, remarks) {
    const changes = found.filter(({ line }) => !store.lines.get(line.name)?.unsaved);
    const skipped = found.length - changes.length;
    byId("preview-title").textContent = `${action} in ${counted(changes.length, "line")}`;
    byId("preview-note").textContent = [
      !changes.length && "No line would change.",
      changes.length > MOST_PREVIEWED && `The first ${MOST_PREVIEWED} are shown.`,
      skipped && `Lines with unsaved text are left alone (${counted(skipped, "line")}).`,
      ...remarks,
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
    Object.assign(apply, { textContent: action, disabled: !changes.length });
    const close = showDialog("preview");
    apply.onclick = () => {
      close();
      editor.saveAll(changes.map(({ line, entry }) => ({ line: store.take(line), entry })));
      toast(`${counted(changes.length, "line")} changed.`);
      // Not a line's field, in which one more Enter would confirm a draft.
      byId("list").focus();
    };
    apply.focus();
  }

  return { replace, undoLast };
}
