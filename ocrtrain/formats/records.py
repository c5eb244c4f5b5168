"""The .records file: any number of lines, with an index that can be audited without decoding.

The PNG images come first. Then section "index" has one row per line, and section "strings" has
each line's text, source, group and page in UTF-8.
"""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ocrtrain.formats.container import RECORDS, Container, ContainerWriter
from ocrtrain.images.loading import ImageFacts
from ocrtrain.runtime.files import replacing

_ROW = np.dtype(
    [
        ("offset", "<u8"),
        ("length", "<u4"),
        ("checksum", "<u4"),
        ("width", "<u4"),
        ("height", "<u4"),
        ("digest", "<u8"),
        ("flags", "<u4"),
        ("string_lengths", "<u4", 4),
    ]
)
_BLANK, _LIGHT_ON_DARK = 1, 2


def _row_type(order: str) -> np.dtype[np.void]:
    return _ROW.newbyteorder(">" if order == ">" else "<")


class Record(NamedTuple):
    text: str
    source: str
    group: str
    page: str
    facts: ImageFacts


@contextlib.contextmanager
def write_records(path: Path, order: str = "<") -> Iterator[Callable[[Record, bytes], None]]:
    """Yields a function that adds a line and its PNG."""
    index, strings, row_type = bytearray(), bytearray(), _row_type(order)
    with replacing(path) as file:
        container = ContainerWriter(file, RECORDS, order)

        def add(record: Record, png: bytes) -> None:
            encoded = [text.encode(errors="backslashreplace") for text in record[:4]]
            facts, lengths = record.facts, list(map(len, encoded))
            flags = facts.blank * _BLANK + facts.light_on_dark * _LIGHT_ON_DARK
            row = (*container.append(png), facts.width, facts.height, facts.digest, flags, lengths)
            index.extend(np.array(row, row_type).tobytes())
            strings.extend(b"".join(encoded))

        yield add
        container.section("index", bytes(index))
        container.section("strings", bytes(strings))
        container.finish()


class Records:
    def __init__(self, path: Path) -> None:
        self._container = container = Container(path, RECORDS)
        self.version = container.version
        index, self._strings = container.section("index"), container.section("strings")
        if len(index) % _ROW.itemsize:
            container.fail("its index is not a whole number of rows")
        self._rows = np.frombuffer(index, _row_type(container.order))
        self._lengths = self._rows["string_lengths"]
        sizes = self._lengths.sum(axis=1, dtype=np.int64)
        if sizes.sum() != len(self._strings):
            container.fail(
                f"its index expects {sizes.sum():,} bytes of text, found {len(self._strings):,}"
            )
        if not (self._rows["width"].all() and self._rows["height"].all()):
            container.fail("its index lists an image with no pixels")
        self._starts = np.cumsum(sizes) - sizes
        self._facts = self._rows[["width", "height", "digest", "flags"]]

    def __len__(self) -> int:
        return len(self._rows)

    def record(self, number: int) -> Record:
        start, strings = self._starts.item(number), []
        for length in self._lengths[number].tolist():
            try:
                strings.append(self._strings[start : start + length].decode())
            except UnicodeDecodeError:
                self._container.fail(f"the text of line {number + 1} is not UTF-8")
            start += length
        width, height, digest, flags = self._facts.item(number)
        facts = ImageFacts(
            width, height, digest, bool(flags & _BLANK), bool(flags & _LIGHT_ON_DARK)
        )
        return Record(strings[0], strings[1], strings[2], strings[3], facts)

    def png(self, number: int) -> bytes:
        offset, length, checksum = self._rows.item(number)[:3]
        return self._container.read(offset, length, checksum, f"the image of line {number + 1}")
