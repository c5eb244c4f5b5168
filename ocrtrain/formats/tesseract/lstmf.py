"""The .lstmf file: a count, then each line's image file, visual-order text and boxes."""

import contextlib
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ocrtrain.errors import FormatError
from ocrtrain.formats.binary import Reader, Writer
from ocrtrain.runtime.files import replacing

_MAKE_AGAIN = "Make it again with `tesseract IMAGE BASE --psm 13 lstm.train` or `ocrtrain pack`."
_MAX_COORDINATE = 32_767


class LstmfLine(NamedTuple):
    image_name: str
    page: int
    image_offset: int
    image_length: int
    text: bytes


def looks_like_lstmf(start: bytes) -> bool:
    return (
        len(start) >= 9
        and start[4] == 1
        and 0 in (start[0], start[3])
        and 0 in (start[5], start[8])
    )


def parse_lstmf(data: bytes, name: object) -> list[LstmfLine]:
    try:
        lines = _parse(Reader(data, name))
    except FormatError as error:
        try:
            lines = _parse(Reader(data, name, ">"))
        except FormatError:
            problem = str(error).rpartition(". ")[0]
            if _has_swapped_lengths(data):
                problem = f"{name}: it is from before Tesseract's byte-order change of 2017"
            raise FormatError(f"{problem}. {_MAKE_AGAIN}") from error
    if not lines:
        raise FormatError(
            f"{name}: it holds no lines, since Tesseract found no text. {_MAKE_AGAIN}"
        )
    return lines


def _has_swapped_lengths(data: bytes) -> bool:
    """Whether the count or the first name's length makes sense only with its bytes reversed."""
    fields = [data[:4], data[5:9]]
    return any(
        int.from_bytes(field, "big") < len(data) < int.from_bytes(field, "little") // 256
        for field in fields
    )


def _parse(reader: Reader) -> list[LstmfLine]:
    lines = []
    for number in range(1, reader.integer("I", "the line count") + 1):
        what = f"line {number}"
        if reader.integer("B", what) != 1:
            reader.fail(f"damaged, or not an .lstmf file: {what} has no marker")
        image_name = reader.blob(what).decode(errors="replace")
        page, length = reader.fields("iI", what)
        offset = reader.skip(length, f"the image of {what}")
        reader.blob(what)  # language
        text = reader.blob(f"the text of {what}")
        reader.skip(8 * reader.integer("I", what), f"the boxes of {what}")
        for _ in range(reader.integer("I", what)):
            reader.blob(f"the boxes of {what}")
        reader.skip(1, what)  # whether the page's text was vertical; the image is already turned
        lines.append(LstmfLine(image_name, page, offset, length, text))
    reader.expect_end()
    return lines


@contextlib.contextmanager
def write_lstmf(path: Path) -> Iterator[Callable[[str, bytes, tuple[int, int], str], None]]:
    """Yields a function that adds a line: its name, PNG, width and height, and visual text."""
    count = 0
    with replacing(path) as file:
        file.write(bytes(4))

        def add(name: str, png: bytes, size: tuple[int, int], text: str) -> None:
            nonlocal count
            writer = Writer()
            writer.fields("B", 1)
            writer.text(name)
            writer.fields("i", count)
            writer.blob(png)
            writer.text("")
            writer.text(text)
            writer.fields("I4hI", 1, 0, 0, *(min(side, _MAX_COORDINATE) for side in size), 1)
            writer.text(text)
            writer.fields("b", 0)
            file.write(writer.result())
            count += 1

        yield add
        file.seek(0)
        file.write(struct.pack("<I", count))
