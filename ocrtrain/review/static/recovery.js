// Puts the unsaved work of earlier tabs back into their lines.

/** @typedef {import("./backup.js").Work} Work */
/** @typedef {import("./line.js").Line} Line */

/**
 * Decisions are saved now. Text that was not confirmed is shown as an edit. If the disk has changed
 * meanwhile, or two tabs disagree, the person is asked. Returns how many lines were saved.
 * @param {import("./store.js").Store} store
 * @param {import("./outbox.js").Outbox} outbox
 */
export async function recover(store, outbox) {
  /** @type {Line[]} */
  const sent = [];
  await store.backup.takeOver(async (left) => {
    await store.load([...left.keys()]);
    for (const [name, works] of left) {
      const line = store.lines.get(name) ?? store.take(standIn(name, works));
      restore(line, works, outbox);
      if (line.wanted) sent.push(line);
    }
  });
  await outbox.flush();
  return sent.filter((line) => !line.wanted && !line.conflict).length;
}

/**
 * @param {Line} line
 * @param {Work[]} works
 * @param {import("./outbox.js").Outbox} outbox
 */
function restore(line, works, outbox) {
  // An edit that the disk has by now needs nothing more.
  const open = works.filter(
    (it) => it.text !== line.text || it.wanted || it.meantAside || it.rivals?.length,
  );
  const work = open.find((it) => it.wanted) ?? open[0];
  if (!work) return;
  const { text, seen, wanted } = work;
  const decisions = new Set(open.flatMap((it) => (it.wanted ? describe(it.wanted) : [])));
  const isOnDisk = wanted?.status === line.data.status && wanted.text === line.data.saved;
  const diskChanged = describe(seen) !== describe(line.seen) && !isOnDisk;
  const rivals = new Set(open.flatMap((it) => [it.text, ...(it.rivals ?? [])]));
  rivals.delete(text);
  line.conflict = diskChanged || Boolean(work.conflict) || (decisions.size > 1 && !rivals.size);
  if (wanted && !line.conflict && !rivals.size) {
    outbox.send(line, wanted);
  } else {
    // A text may have been confirmed and then edited further. Both versions are offered.
    for (const it of open)
      if (it.wanted?.text && it.wanted.text !== text) rivals.add(it.wanted.text);
    line.meantAside = Boolean(work.meantAside) || wanted?.status === "aside";
  }
  line.rivals = [...rivals];
  line.setText(text);
}

/** @param {EntryData} entry */
const describe = ({ status, text }) => JSON.stringify([status, text]);

/**
 * Data for a line that the server cannot open now, so that the person's text is still shown.
 * @param {string} name
 * @param {Work[]} works
 * @returns {LineData}
 */
function standIn(name, [work]) {
  const [status, saved] = [work?.seen.status ?? "draft", work?.seen.text ?? ""];
  const unmarked = { doubts: [], hints: [], other: null, checked: false };
  return { name, status, was: "draft", saved, text: saved, page: "", ...unmarked };
}
