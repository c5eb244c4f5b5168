"""NAME.box, the characters or lines of the page image NAME.tif."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.data.readers.interface import BoxPage, Candidate
from ocrtrain.formats.tesseract.box import parse_box_lines
from ocrtrain.runtime.files import read_text

SUFFIXES = (".box",)


def recognises(file: Candidate) -> bool:
    return file.suffix == ".box"


def read(path: Path) -> Iterator[BoxPage]:
    lines = parse_box_lines(read_text(path), path)
    if not lines:
        yield BoxPage(frame=0, lines={})
    for frame, numbered in itertools.groupby(enumerate(lines, 1), lambda item: item[1].page):
        yield BoxPage(frame, dict(numbered))
