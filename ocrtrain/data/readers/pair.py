"""NAME.gt.txt or NAME.txt, the text of the image NAME.png."""

import re
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.data.line import Rejection
from ocrtrain.data.pairs import TEXT_SUFFIX
from ocrtrain.data.readers.interface import Candidate, Label
from ocrtrain.errors import DataError, FileAccessError
from ocrtrain.runtime.files import read_text

SUFFIXES = (TEXT_SUFFIX,)

# Sets for finding text keep boxes in NAME.txt: YOLO's five numbers, or ICDAR's corners and a word.
_BOXES = re.compile(r"\s*(\d+( +[01]\.\d+){4}\s|(-?\d+, ?){8})")


def recognises(file: Candidate) -> bool:
    return file.suffix == TEXT_SUFFIX


def read(path: Path) -> Iterator[Label | Rejection]:
    try:
        text = read_text(path)
    except (DataError, FileAccessError) as error:
        yield Rejection.because(error, path, "unreadable text")
        return
    if path.name.lower().endswith(TEXT_SUFFIX):
        yield Label(text)
    elif _BOXES.match(f"{text}\n"):
        yield Rejection(str(path), "label that is no text", "it holds the coordinates of boxes")
    else:
        sign = "it ends in a form feed, as the text that Tesseract 4 writes does"
        yield Label(text, engine_sign=sign if text.endswith("\n\f") else "")
