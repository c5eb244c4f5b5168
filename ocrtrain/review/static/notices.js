// What has gone wrong, above the lines, until it is mended.

import { button, byId, counted, fill, make } from "./dom.js";

/**
 * @param {Folder} folder
 * @param {boolean} serverGone
 * @param {import("./line.js").Line[]} unsaved
 * @param {() => void} showUnsaved
 */
export function showNotices(folder, serverGone, unsaved, showUnsaved) {
  const { leftOut, problems } = folder.state;
  const error = serverGone ? "" : unsaved.find((line) => line.error)?.error;
  const conflicts = unsaved.filter((line) => line.conflict).length;
  const show = () => button("Show", showUnsaved, "Esc, 6");
  fill(byId("notices"), [serverGone, error, conflicts, leftOut, problems], () => [
    serverGone &&
      notice(
        "The server has gone.",
        "What you type is kept in this browser. To save it, open the address that this prints:",
        make("code", {}, `ocrtrain review ${folder.path} --port ${location.port}`),
      ),
    error && notice("Not saved.", `${error} Your text is kept, and saving is tried again.`, show()),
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
