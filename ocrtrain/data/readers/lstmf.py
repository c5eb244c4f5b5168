"""Tesseract's .lstmf files, which hold images and texts together."""

import functools
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.readers.interface import Candidate
from ocrtrain.errors import DataError
from ocrtrain.formats.identify import FileKind
from ocrtrain.formats.tesseract.lstmf import parse_lstmf
from ocrtrain.runtime.files import decode_text, read_bytes, reading

SUFFIXES = (".lstmf",)


def recognises(file: Candidate) -> bool:
    return file.file_kind == FileKind.LSTMF


def read(path: Path) -> Iterator[LineRef | Rejection]:
    lines = parse_lstmf(read_bytes(path), path)
    group = path.stem if len(lines) > 1 else path.parent.name
    for number, line in enumerate(lines, 1):
        source = f"{path}#{number}" if len(lines) > 1 else str(path)
        picture = functools.partial(_read_range, path, line.image_offset, line.image_length)
        try:
            yield LineRef(picture, decode_text(line.text, source), source, group).from_visual()
        except DataError as error:
            yield Rejection.because(error, source, "unreadable text")


def _read_range(path: Path, offset: int, length: int) -> bytes:
    with reading(path) as file:
        file.seek(offset)
        return file.read(length)
