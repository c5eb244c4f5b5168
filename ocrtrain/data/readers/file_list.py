"""A text file with the path of one source in each row."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.data.readers.interface import Candidate, Listed
from ocrtrain.errors import DataError
from ocrtrain.formats.identify import FileKind
from ocrtrain.images.loading import IMAGE_SUFFIXES
from ocrtrain.runtime.files import read_text

# A list in a folder would name the folder's own lines a second time.
SUFFIXES = ()

# Not "images" or "files", which a folder may well be called.
_HEADER = re.compile(r"(file|image)[ _]?(name|path)|path", re.IGNORECASE)
_REMARKS = re.compile(r"(remark|comment|note)s?|status|checked|id|", re.IGNORECASE)
_LINE_END = re.compile(r"\r\n|\r|\n")


def recognises(file: Candidate) -> bool:
    return file.file_kind in (FileKind.TEXT, FileKind.EMPTY)


def read(path: Path) -> Iterator[Listed]:
    text = read_text(path)
    rows = listed_column(text) or [row.strip() for row in _LINE_END.split(text)]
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
    titles = _count_titles(listed)
    for position, entry in enumerate(listed):
        yield entry._replace(may_be_remark=position < titles or _is_markup(entry))


def listed_column(text: str) -> list[str] | None:
    """The path in each row, if this is a table whose header shows only paths and remarks."""
    rows = _LINE_END.split(text.lstrip("\ufeff"))
    if not (separator := next((each for each in "\t;," if each in rows[0]), None)):
        return None
    names = [name.strip(' "') for name in rows[0].split(separator)]
    others = [name for name in names if not _REMARKS.fullmatch(name)]
    if len(others) != 1 or not _HEADER.fullmatch(others[0]) or sum(map(bool, names)) < 2:
        return None
    column = names.index(others[0])
    try:
        table = (next(csv.reader([row], delimiter=separator), []) for row in rows)
        return ["".join(cells[column : column + 1]).strip() for cells in table]
    except csv.Error:
        return None


def _count_titles(listed: list[Listed]) -> int:
    """How many rows at the top read as a title, and not as folders that have gone missing."""
    endings = [_ending(entry.name) for entry in listed]
    first_file = next((position for position, ending in enumerate(endings) if ending), 0)
    rest = [e for e, entry in zip(endings, listed, strict=True) if not _is_markup(entry)]
    files = list(itertools.dropwhile(lambda ending: not ending, rest))
    if len(files) > 1 and len(set(files)) == 1:
        is_path = (re.fullmatch(r"\S*[/\\]\S*", entry.name) for entry in listed[:first_file])
        return 0 if any(is_path) else first_file
    # Among folders or mixed sources, a title needs a colon, or several words and a gap below.
    first, *others = listed
    if not others or endings[0] or re.search(r"[/\\]", first.name):
        return 0
    is_set_off = others[0].row > first.row + 1 or _is_markup(others[0])
    return int(first.name.endswith(":") or (" " in first.name and is_set_off))


def _ending(name: str) -> str:
    """Such as ".png", or "" for a name that is not a file's. All images count as one kind."""
    match = re.search(r"\.[a-z][a-z0-9]{1,7}\Z", name.lower())
    return "" if not match else ".png" if match[0] in IMAGE_SUFFIXES else match[0]


def _is_markup(entry: Listed) -> bool:
    """A comment, a fence or rule of Markdown, or the underlining of a title."""
    return bool(re.fullmatch(r"#.*|(```|~~~)\w*|[-=_*]{3,}", entry.name))
