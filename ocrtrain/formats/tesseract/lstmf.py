"""The .lstmf file: a count, then each line's image file, visual-order text and boxes."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ocrtrain.errors import FormatError
from ocrtrain.formats.binary import ByteReader, Int8, Int16, Int32, UInt8, UInt32, Writer, packing
from ocrtrain.runtime.files import replacing

_MAKE_AGAIN = "Make it again with `tesseract IMAGE BASE --psm 13 lstm.train` or `ocrtrain pack`."
_MAX_COORDINATE = 32_767


class _LineStart(NamedTuple):
    """The name of the image's file follows."""

    marker: UInt8 = 1


class _ImageHeader(NamedTuple):
    """The image's file follows, then the language, the text, the boxes and their texts."""

    page: Int32
    length: UInt32


class _BoxCorners(NamedTuple):
    left: Int16
    bottom: Int16
    right: Int16
    top: Int16


class _LineEnd(NamedTuple):
    # Whether the text ran vertically on its page. The stored image is already turned.
    vertical: Int8 = 0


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
        lines = _parse(ByteReader(data, name, advice=_MAKE_AGAIN))
    except FormatError as error:
        try:
            lines = _parse(ByteReader(data, name, ">"))
        except FormatError:
            if _has_swapped_lengths(data):
                raise FormatError(
                    f"{name}: it is from before Tesseract's byte-order change of 2017. "
                    f"{_MAKE_AGAIN}"
                ) from error
            raise error from None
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


def _parse(reader: ByteReader) -> list[LstmfLine]:
    lines = []
    for number in range(1, reader.count("the line count") + 1):
        what = f"line {number}"
        if reader.fields(_LineStart, what) != _LineStart():
            reader.fail(f"damaged, or not an .lstmf file: {what} has no marker")
        image_name = reader.blob(what).decode(errors="replace")
        page, length = reader.fields(_ImageHeader, what)
        offset = reader.skip(length, f"the image of {what}")
        reader.blob(what)  # language
        text = reader.blob(f"the text of {what}")
        reader.skip(packing(_BoxCorners).size * reader.count(what), f"the boxes of {what}")
        for _ in range(reader.count(what)):
            reader.blob(f"the boxes of {what}")
        reader.fields(_LineEnd, what)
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
            writer.fields(_LineStart())
            writer.text(name)
            writer.fields(_ImageHeader(page=count, length=len(png)))
            writer.raw(png)
            writer.text("")  # language
            writer.text(text)
            width, height = (min(side, _MAX_COORDINATE) for side in size)
            writer.count(1)
            writer.fields(_BoxCorners(left=0, bottom=0, right=width, top=height))
            writer.count(1)
            writer.text(text)
            writer.fields(_LineEnd())
            file.write(writer.result())
            count += 1

        yield add
        file.seek(0)
        header = Writer()
        header.count(count)
        file.write(header.result())
