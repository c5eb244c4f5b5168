"""NAME.gt.txt, the text of the image NAME.png."""

from collections.abc import Iterator
from pathlib import Path

from ocrtrain.data.line import Rejection
from ocrtrain.data.pairs import TEXT_SUFFIX
from ocrtrain.data.readers.interface import Candidate, Label
from ocrtrain.errors import DataError, FileAccessError
from ocrtrain.runtime.files import read_text

SUFFIXES = (TEXT_SUFFIX,)


def recognises(file: Candidate) -> bool:
    return file.suffix == TEXT_SUFFIX


def read(path: Path) -> Iterator[Label | Rejection]:
    try:
        yield Label(read_text(path))
    except (DataError, FileAccessError) as error:
        yield Rejection.because(error, path, "unreadable text")
