"""NAME.box, the characters or lines of the page image NAME.tif."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.data.notices import Notice
from ocrtrain.data.readers.interface import BoxPage, Candidate
from ocrtrain.formats.tesseract.box import parse_box_file
from ocrtrain.runtime.files import read_text

SUFFIXES = (".box",)

_INFERRED = "These box files mark no spaces or no line ends, so the gaps between their boxes do"


def recognises(file: Candidate) -> bool:
    return file.suffix == ".box"


def read(path: Path) -> Iterator[BoxPage | Notice]:
    lines, inferred = parse_box_file(read_text(path), path)
    if inferred:
        yield Notice(str(path), _INFERRED)
    if not lines:
        yield BoxPage(frame=0, lines={})
    for frame, numbered in itertools.groupby(enumerate(lines, 1), lambda item: item[1].page):
        yield BoxPage(frame, dict(numbered))
