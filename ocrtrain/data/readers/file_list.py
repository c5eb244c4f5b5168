"""A text file with the path of one source in each row."""

import re
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.data.readers.interface import Candidate, Listed
from ocrtrain.errors import DataError
from ocrtrain.formats.identify import FileKind
from ocrtrain.runtime.files import read_text

# A list in a folder would name the folder's own lines a second time.
SUFFIXES = ()


def recognises(file: Candidate) -> bool:
    return file.file_kind in (FileKind.TEXT, FileKind.EMPTY)


def read(path: Path) -> Iterator[Listed]:
    names = [row.strip().strip('"') for row in re.split(r"\r\n|\r|\n", read_text(path))]
    if not any(names):
        raise DataError(f"{path}: the list is empty. Write the path of one file in each row.")
    yield from (Listed(name, row) for row, name in enumerate(names, 1) if name)
