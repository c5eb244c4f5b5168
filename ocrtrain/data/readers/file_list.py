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

# Not "images" or "files", which a folder may well be called.
_HEADER = re.compile(r"(file|image)[ _]?(name|path)|path", re.IGNORECASE)


def recognises(file: Candidate) -> bool:
    return file.file_kind in (FileKind.TEXT, FileKind.EMPTY)


def read(path: Path) -> Iterator[Listed]:
    rows = [row.strip() for row in re.split(r"\r\n|\r|\n", read_text(path))]
    rows = ["" if re.fullmatch(r"sep=.", row) else row for row in rows]
    # A spreadsheet pads every row to the widest.
    if all(row.endswith((",", ";")) for row in rows if row):
        rows = [row.rstrip(",;") for row in rows]
    listed = [
        Listed(name, number) for number, row in enumerate(rows, 1) if (name := row.strip('"'))
    ]
    if listed and _HEADER.fullmatch(listed[0].name):
        del listed[0]
    if not listed:
        raise DataError(f"{path}: the list is empty. Write the path of one file in each row.")
    yield from listed
