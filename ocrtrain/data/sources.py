"""The one intake: the lines of every kind of source, by number."""

import bisect
import functools
import os
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.data.discovery import Discovery, Source, Transcribed
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.notices import Notice
from ocrtrain.data.pages import PageImage, box_lines, layout_lines
from ocrtrain.data.readers.interface import BoxPage, Label
from ocrtrain.data.spool import Spool
from ocrtrain.data.unpacked import shown
from ocrtrain.formats.records import Records
from ocrtrain.runtime.files import read_bytes

__all__ = ["Intake", "Source"]


class Intake:
    """The lines of some sources, by number. Their text is as found and their images are unread."""

    def __init__(self, source: Source, *, with_untranscribed: bool = False) -> None:
        """Images that have no text yet become lines with an empty one, or else rejections."""
        discovery = Discovery(source)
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
            for found in discovery:
                if with_untranscribed and isinstance(found, Rejection):
                    found = _without_text(found, discovery)
                for item in self._lines(found) if isinstance(found, Transcribed) else [found]:
                    if isinstance(item, Notice):
                        discovery.notices.add(item)
                    else:
                        self._add(item)
        # The folders that were named, and every file that was read for lines.
        self.inputs: list[Path] = list(discovery.inputs)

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

    def _lines(self, found: Transcribed) -> Iterator[LineRef | Rejection | Notice]:
        file, image, content, frame = found
        if isinstance(content, Label):
            picture = functools.partial(read_bytes, image)
            yield LineRef(picture, content.text, source=str(image), group=image.parent.name)
            return
        page = PageImage(file, image, frame)
        if isinstance(content, BoxPage):
            items = box_lines(content, page, self._spool)
        else:
            items = layout_lines(content, page, self._spool)
        name, origin = shown(str(file), self._archives), os.path.realpath(image)
        for item in items:
            if isinstance(item, LineRef):
                self._page_images[name, item.page] = origin
            yield item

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

    @functools.cached_property
    def _spool(self) -> Spool:
        return Spool()


def _without_text(rejection: Rejection, discovery: Discovery) -> Transcribed | Rejection:
    if not (image := discovery.untranscribed.get(rejection.source)):
        return rejection
    discovery.inputs[image] = None
    return Transcribed(image, image, Label(""))
