"""The book as one UTF-8 file, with a form feed for each page."""

from ocrtrain.layout.page import Page
from ocrtrain.publishing.lines import tidied, with_drop_capitals_joined
from ocrtrain.publishing.reflow.flowing import reflowed
from ocrtrain.publishing.reflow.rows import PrintedRow, rows_of
from ocrtrain.publishing.writer import BookWriter, follows
from ocrtrain.scans.pages import PageRef


class PlainTextWriter(BookWriter):
    def _begin(self) -> None:
        opened = self._path.open("w", encoding="utf-8", newline="\n")
        self._file = self._open_files.enter_context(opened)
        # Reflowing waits for the last page, since any page may show how the book spells a word.
        self._waiting: list[list[PrintedRow]] = []
        # The pages that follow one which was not read, so that no sentence runs on into them.
        self._gaps: list[int] = []
        self._last_read: PageRef | None = None

    def _add(self, page: Page | None, scan: PageRef) -> None:
        if not follows(scan, self._last_read):
            self._gaps.append(len(self._waiting))
        self._last_read = scan if page else None
        page = with_drop_capitals_joined(tidied(page or Page(size=(0, 0))))
        if self._options.reflow:
            self._waiting.append(rows_of(page, len(self._waiting)))
        else:
            blocks = ("".join(f"{line.text}\n" for line in each.lines) for each in page.regions)
            self._file.write("\n".join(blocks) + "\f")

    def _finish(self) -> None:
        self._file.writelines(reflowed(self._waiting, self._gaps))
