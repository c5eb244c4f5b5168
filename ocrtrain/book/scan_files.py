"""A line folder's record of where its scans are. The correction page writes the book from them."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ocrtrain.book.index import Index
from ocrtrain.runtime.files import read_bytes, write_bytes

# For each file's absolute path, in the book's order, the names of its pages in the folder.
_Record = dict[str, list[str]]


def scan_files(index: Index) -> list[Path]:
    """In the book's order. It is empty unless the file of every page is known."""
    record = _load(index)
    known = {page for pages in record.values() for page in pages}
    return list(map(Path, record)) if known.issuperset(index.page_names()) else []


def note_scan_files(index: Index, pages: Iterable[tuple[Path, str]]) -> None:
    """`pages` are those of one run, each as its file and its name in the folder.

    A file of an earlier run stays, unless this run has all of its pages from other files.
    """
    earlier = _load(index)
    given: _Record = {}
    for file, page in pages:
        given.setdefault(str(file.absolute()), []).append(page)
    given = {file: sorted({*names, *earlier.get(file, ())}) for file, names in given.items()}
    covered = {page for names in given.values() for page in names}
    kept = {
        file: names
        for file, names in earlier.items()
        if file in given or not covered.issuperset(names)
    }
    # Only a run that names every file says in which order they come.
    record = given if kept.keys() <= given.keys() else kept | given
    if list(record.items()) != list(earlier.items()):
        write_bytes(_path(index), json.dumps(record, indent=1).encode(), own=True)


def _path(index: Index) -> Path:
    return index.root / "scans.json"


def _load(index: Index) -> _Record:
    """A damaged record counts as none. The next run of `draft` or `adapt` writes it anew."""
    if not (path := _path(index)).is_file():
        return {}
    try:
        return msgspec.convert(json.loads(read_bytes(path)), _Record)
    except (RecursionError, ValueError, msgspec.ValidationError):
        return {}
