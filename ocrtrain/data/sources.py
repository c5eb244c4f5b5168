"""Numbers the lines of every kind of source, so that later steps need not know their format."""

import bisect
import functools
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

from ocrtrain.data.discovery import Discovered, Discovery, Source, Transcribed
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.notices import Notice
from ocrtrain.data.pages import PageImage, box_lines, layout_lines
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.data.readers.interface import BoxPage, Label
from ocrtrain.data.spool import Spool
from ocrtrain.data.unpacked import shown
from ocrtrain.formats.records import Records
from ocrtrain.runtime.files import read_bytes
from ocrtrain.runtime.workers import Workers

__all__ = ["Intake", "Source"]

# Each page that is being cut is in memory whole.
_MOST_PAGES_AT_ONCE = 8


class Intake:
    """The lines of some sources, by number. Their text is as found and their images are unread."""

    def __init__(
        self,
        source: Source,
        workers: Workers | None = None,
        *,
        accept_engine_output: bool = False,
        with_untranscribed: bool = False,
        on_page: Callable[[int, int], None] | None = None,
    ) -> None:
        """`workers` cut pages side by side, and `on_page` is told how many of how many are cut.

        With `with_untranscribed`, images that have no true text become lines with an empty one.
        Otherwise they are rejected.
        """
        discovery = Discovery(source, accept_engine_output=accept_engine_output)
        self.name = discovery.name
        self.rejected: list[Rejection] = []
        self._stores: list[list[LineRef] | Records] = []
        self._starts: list[int] = []
        self._count = 0
        self._archives = discovery.archives
        # Texts that were given later, by line number.
        self.supplied: dict[int, str] = {}
        # The real path of the image, by the file and name of a page that was cut from it.
        self._page_images: dict[tuple[str, str], str] = {}
        with discovery.reporting():
            found = [
                discovery.untranscribed.get(item.source, item)
                if with_untranscribed and isinstance(item, Rejection)
                else item
                for item in discovery
            ]
            for item in self._lines(found, workers, on_page or (lambda *_: None)):
                if isinstance(item, Notice):
                    discovery.notices.add(item)
                else:
                    self._add(item)
        images = (item.image for item in found if isinstance(item, Transcribed))
        # The folders that were named, and every file that was read for lines.
        self.inputs: list[Path] = list(discovery.inputs | dict.fromkeys(images))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> LineRef:
        line = self._stored(number)
        return line._replace(text=self.supplied[number]) if number in self.supplied else line

    def _stored(self, number: int) -> LineRef:
        position = bisect.bisect_right(self._starts, number) - 1
        store, number = self._stores[position], number - self._starts[position]
        if isinstance(store, list):
            return store[number]
        return LineRef(functools.partial(store.png, number), *store.record(number))

    def page_origin(self, number: int, line: LineRef) -> object:
        """What tells this line's page from other pages of the same name."""
        position = bisect.bisect_right(self._starts, number) - 1
        file = line.source.rpartition("#")[0]
        if isinstance(self._stores[position], Records):
            return position, file
        return self._page_images.get((file, line.page))

    def _lines(
        self, found: list[Discovered], workers: Workers | None, on_page: Callable[[int, int], None]
    ) -> Iterator[LineRef | Records | Rejection | Notice]:
        pages = [
            x for x in found if isinstance(x, Transcribed) and not isinstance(x.content, Label)
        ]
        cut, done = _cut_side_by_side(pages, workers), 0
        if pages:
            on_page(done, len(pages))
        for item in found:
            if not isinstance(item, Transcribed):
                yield item
            elif isinstance(item.content, Label):
                picture, source = functools.partial(read_bytes, item.image), str(item.image)
                yield LineRef(picture, item.content.text, source, group=item.image.parent.name)
            else:
                name, origin = shown(str(item.file), self._archives), os.path.realpath(item.image)
                for line in next(cut):
                    if isinstance(line, LineRef):
                        self._page_images[name, line.page] = origin
                    yield line
                on_page(done := done + 1, len(pages))

    def _add(self, item: LineRef | Records | Rejection) -> None:
        if isinstance(item, Records):
            self._add_store(item)
            return
        if self._archives:
            item = item._replace(source=shown(item.source, self._archives))
        if isinstance(item, Rejection):
            self.rejected.append(item._replace(detail=shown(item.detail, self._archives)))
            return
        if not self._stores or not isinstance(store := self._stores[-1], list):
            self._add_store(store := [])
        store.append(item)
        self._count += 1

    def _add_store(self, store: list[LineRef] | Records) -> None:
        self._stores.append(store)
        self._starts.append(self._count)
        self._count += len(store)


def _cut_side_by_side(
    pages: list[Transcribed], workers: Workers | None
) -> Iterator[list[LineRef | Rejection | Notice]]:
    spool = Spool()

    def cut(found: Transcribed) -> list[LineRef | Rejection | Notice]:
        page = PageImage(found.file, found.image, found.frame)
        if isinstance(found.content, BoxPage):
            return list(box_lines(found.content, page, spool))
        return list(layout_lines(cast(PageDescription, found.content), page, spool))

    yield from workers.ahead(cut, pages, _MOST_PAGES_AT_ONCE - 1) if workers else map(cut, pages)
