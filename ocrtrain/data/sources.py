"""The one intake: the lines of folders, lists, records, .lstmf files and pages, by number."""

import bisect
import functools

from ocrtrain.data.discovery import Discovered, Discovery, Source, Transcribed
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.pages import box_lines, layout_lines
from ocrtrain.data.readers.interface import BoxPage, Label
from ocrtrain.data.spool import Spool
from ocrtrain.formats.records import Records
from ocrtrain.runtime.files import read_bytes

__all__ = ["Intake", "Source"]


class Intake:
    """The lines of some sources, by number. Their text is as found and their images are unread."""

    def __init__(self, source: Source) -> None:
        discovery = Discovery(source)
        self.name = discovery.name
        self.rejected: list[Rejection] = []
        self._stores: list[list[LineRef] | Records] = []
        self._starts: list[int] = []
        self._count = 0
        for found in discovery:
            self._add(found)
        self.inputs = discovery.inputs

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> LineRef:
        position = bisect.bisect_right(self._starts, number) - 1
        store, number = self._stores[position], number - self._starts[position]
        if isinstance(store, list):
            return store[number]
        return LineRef(functools.partial(store.png, number), *store.record(number))

    def _add(self, found: Discovered) -> None:
        if isinstance(found, Rejection):
            self.rejected.append(found)
        elif isinstance(found, Records):
            self._add_store(found)
        elif isinstance(found, Transcribed):
            self._add_transcribed(found)
        else:
            if not self._stores or not isinstance(store := self._stores[-1], list):
                self._add_store(store := [])
            store.append(found)
            self._count += 1

    def _add_store(self, store: list[LineRef] | Records) -> None:
        self._stores.append(store)
        self._starts.append(self._count)
        self._count += len(store)

    def _add_transcribed(self, found: Transcribed) -> None:
        file, image, content = found
        if isinstance(content, Label):
            picture = functools.partial(read_bytes, image)
            self._add(LineRef(picture, content.text, source=str(image), group=image.parent.name))
            return
        if isinstance(content, BoxPage):
            lines = box_lines(content, file, image, self._spool)
        else:
            lines = layout_lines(content, file, image, self._spool)
        for line in lines:
            self._add(line)

    @functools.cached_property
    def _spool(self) -> Spool:
        return Spool()
