"""Reads training text as lines of a printable length."""

import io
from collections.abc import Iterator
from pathlib import Path

import regex

from ocrtrain.errors import DataError
from ocrtrain.rendering.options import DEFAULT_LINE_LENGTH
from ocrtrain.runtime.files import reading, text_encoding
from ocrtrain.text.normalise import normalise

# A paragraph is read in pieces of this many characters, so that its length costs no memory.
_PIECE = 1 << 16
_ENCODING_SAMPLE_BYTES = 1 << 20
_UNDECODABLE = regex.compile("[\0\udc80-\udcff]")
_WIDE = regex.compile(r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]")


def printed_length(text: str) -> int:
    """CJK characters are twice as wide as others."""
    return len(text) + (0 if text.isascii() else len(_WIDE.findall(text)))


def wrap(text: str, length: int) -> Iterator[str]:
    """Breaks at spaces or, where there are none, between graphemes."""
    line = ""
    for word in text.split():
        pieces = regex.findall(r"\X", word) if printed_length(word) > length else [word]
        for number, piece in enumerate(pieces):
            longer = f"{line} {piece}" if line and not number else line + piece
            if line and printed_length(longer) > length:
                yield line
                longer = piece
            line = longer
    if line:
        yield line


def text_lines(path: Path, length: int = DEFAULT_LINE_LENGTH) -> Iterator[str]:
    with reading(path) as file:
        encoding = text_encoding(file.read(_ENCODING_SAMPLE_BYTES))
        file.seek(0)
        text, row, rest = io.TextIOWrapper(file, encoding, "surrogateescape"), 1, ""
        try:
            while piece := text.readline(_PIECE):
                if bad := _UNDECODABLE.search(piece):
                    raise UnicodeError(
                        f"it has byte 0x{ord(bad[0]) & 255:02X} in column {bad.end()}"
                    )
                piece, rest = rest + piece, ""
                if not piece.endswith("\n") and len(piece) >= _PIECE and " " in piece:
                    piece, _, rest = piece.rpartition(" ")
                yield from wrap(normalise(piece), length)
                row += piece.endswith("\n")
        except UnicodeError as error:
            raise DataError(
                f"{path}, row {row}: it is not {encoding.upper()} text ({error}). Save it as UTF-8."
            ) from error
        yield from wrap(normalise(rest), length)
