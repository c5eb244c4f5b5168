"""The book as one UTF-8 file, with a form feed after each page."""

from ocrtrain.layout.page import Page
from ocrtrain.pages.scans import PageRef
from ocrtrain.publishing.characters import storable
from ocrtrain.publishing.writer import BookWriter


class PlainTextWriter(BookWriter):
    def _begin(self) -> None:
        opened = self._path.open("w", encoding="utf-8", newline="\n")
        self._file = self._open_files.enter_context(opened)

    def _add(self, page: Page | None, scan: PageRef) -> None:
        between_lines = " " if self._options.reflow else "\n"
        blocks = [
            between_lines.join(
                text for line in region.lines if (text := storable(line.text).strip())
            )
            for region in (page.regions if page else ())
        ]
        self._file.write("\n".join(f"{block}\n" for block in blocks if block) + "\f")

    def _finish(self) -> None:
        self._file.flush()
