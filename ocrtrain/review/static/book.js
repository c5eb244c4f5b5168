// The Book button, and the panel that offers the finished book for download.

import { byId, fill, make } from "./dom.js";
import { isRunning, progressOf, summaryOf } from "./jobs.js";

/** @type {Record<string, string>} */
const LABELS = { txt: "Download the text", pdf: "Download the searchable PDF" };

/** Whether there is no book on its way, and none with every correction. @param {BookData} book */
export const needsWriting = (book) => !isRunning(book) && (!book.files.length || book.outdated);

/** @param {boolean} shown */
export function showBookPanel(shown) {
  byId("book").hidden = !shown;
}

/** @param {BookData} book */
export function showBook(book) {
  byId("book-start").hidden = !needsWriting(book);
  byId("book-stop").hidden = book.phase !== "running";
  fill(byId("book-report"), book, () => [
    isRunning(book) && progressOf(book),
    book.phase === "stopped" && make("p", {}, "Stopped. Writing it again goes on from here."),
    ...summaryOf(book),
    book.outdated &&
      make("p", { className: "notice mild" }, "Lines have changed since. Write it again."),
    ...(book.outdated ? [] : book.files.map(link)),
    book.phase === "failed" && make("pre", {}, book.command),
  ]);
}

/** @param {BookFile} file */
const link = ({ format, name }) =>
  make(
    "a",
    { className: "button primary", href: `book.${format}`, download: name },
    LABELS[format],
  );
