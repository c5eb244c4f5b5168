// The banners above the lines. Each stays for as long as its problem does.

import { button, byId, counted, fill, make } from "./dom.js";
import { restartCommand } from "./suggesting.js";

/**
 * @param {FolderData} folder
 * @param {boolean} serverGone
 * @param {import("./store.js").Store} store
 * @param {() => void} showUnsaved
 */
export function showNotices(folder, serverGone, store, showUnsaved) {
  const { left_out: leftOut, problems } = folder.state;
  const unsaved = [...store.unsaved];
  const kept = store.backup.refused.size
    ? "This browser cannot store your work, so copy it before you close the tab."
    : "Your work is kept in this browser.";
  const error = serverGone ? "" : unsaved.find((line) => line.error)?.error;
  const conflicts = unsaved.filter((line) => line.needsChoice).length;
  const show = () => button("Show", showUnsaved, "Esc, 6");
  fill(byId("notices"), [serverGone, kept, error, conflicts, leftOut, problems], () => [
    serverGone &&
      notice(
        "The server has gone.",
        `${kept} To go on, open the address that this prints:`,
        make("code", {}, restartCommand(folder)),
      ),
    error && notice("Not saved.", `${error} ${kept} Saving is tried again.`, show()),
    conflicts > 0 &&
      notice(
        `${counted(conflicts, "line")} changed elsewhere.`,
        "Choose which text stays.",
        show(),
      ),
    leftOut > 0 &&
      make(
        "details",
        { className: "notice mild" },
        make("summary", {}, `${counted(leftOut, "line")} left out. See why`),
        make("ul", {}, ...problems.map((problem) => make("li", {}, problem))),
      ),
  ]);
}

/**
 * @param {string} title
 * @param {string} text
 * @param {HTMLElement} next
 */
function notice(title, text, next) {
  return make("p", { className: "notice" }, make("strong", {}, title), ` ${text} `, next);
}
