"""The index of a line folder: where each line was cut, and where its truth came from.

.index/pages/PAGE.json   what was found on a page; written once, after the page's other files
.index/pages/PAGE.jpg    the page, reduced
.index/journal.jsonl     notes on lines; a later one overrides the fields of an earlier one

A folder works without any of it. All truth then counts as a person's.
"""

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import filelock

from ocrtrain.errors import FormatError, NewerFormatError
from ocrtrain.pages.findings import Box, FoundLine, Word
from ocrtrain.runtime.files import read_bytes, write_bytes, writing_errors

VERSION = 1

Notes = dict[str, dict[str, Any]]


class Place(NamedTuple):
    """A line on its page."""

    found: FoundLine
    # What the line's image shows of the page.
    crop: Box


class IndexedPage(NamedTuple):
    name: str
    # The scan, for people, and a digest of its pixels, by which it is known again.
    source: str
    digest: str
    size: tuple[int, int]
    # By line name, in reading order.
    lines: dict[str, Place]


class Index:
    def __init__(self, folder: Path) -> None:
        self._root = folder / ".index"
        self._journal = self._root / "journal.jsonl"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Held while a line's files are compared and changed, against other programs."""
        with writing_errors(self._root):
            self._root.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(self._root / "lock").acquire()
        with lock:
            yield

    def preview(self, page: str) -> Path:
        return self._root / "pages" / f"{page}.jpg"

    def page(self, name: str) -> IndexedPage | None:
        path = self._root / "pages" / f"{name}.json"
        return parse_page(read_bytes(path), name, path) if path.exists() else None

    def pages(self) -> list[IndexedPage]:
        paths = sorted((self._root / "pages").glob("[!.]*.json"), key=lambda path: path.stem)
        return [parse_page(read_bytes(path), path.stem, path) for path in paths]

    def add_page(self, page: IndexedPage, preview: bytes) -> None:
        write_bytes(self.preview(page.name), preview, own=True)
        lines = {name: [place.found, place.crop] for name, place in page.lines.items()}
        fields = page._asdict() | {"version": VERSION, "lines": lines}
        path = self._root / "pages" / f"{page.name}.json"
        write_bytes(path, json.dumps(fields).encode(), own=True)

    def notes(self) -> Notes:
        return parse_journal(read_bytes(self._journal)) if self._journal.exists() else {}

    def note(self, notes: Mapping[str, Mapping[str, Any]]) -> None:
        """Call this under the lock. Each row starts a line, so a torn one spoils no other."""
        rows = "".join(f"\n{json.dumps([name, fields])}" for name, fields in notes.items())
        with writing_errors(self._journal), self._journal.open("ab") as file:
            file.write(rows.encode())
            file.flush()
            os.fsync(file.fileno())


def parse_page(data: bytes, name: str, path: object) -> IndexedPage:
    try:
        fields = json.loads(data)
        if fields["version"] > VERSION:
            raise NewerFormatError(f"{path}: a later release wrote it. Upgrade ocrtrain.")
        width, height = fields["size"]
        return IndexedPage(
            name=name,
            source=str(fields["source"]),
            digest=str(fields["digest"]),
            size=(int(width), int(height)),
            lines={line: _place(*place) for line, place in fields["lines"].items()},
        )
    except (ArithmeticError, AttributeError, KeyError, RecursionError, TypeError, ValueError) as e:
        raise FormatError(
            f"{path}: it is damaged ({e!r}). Delete it: the page's lines and texts stay usable."
        ) from e


def _place(found: list[Any], crop: list[int]) -> Place:
    text, box, words, (left, right), ascent, descent, vertical = found
    line = FoundLine(
        text=str(text),
        box=Box(*map(int, box)),
        words=tuple(Word(str(w), Box(*map(int, at)), float(sure)) for w, at, sure in words),
        baseline=(float(left), float(right)),
        ascent=float(ascent),
        descent=float(descent),
        vertical=bool(vertical),
    )
    return Place(line, Box(*map(int, crop)))


def parse_journal(data: bytes) -> Notes:
    notes: Notes = defaultdict(dict)
    for row in data.splitlines():
        # A note goes to disk before the change that it describes, so a torn one describes nothing.
        with contextlib.suppress(RecursionError, TypeError, ValueError):
            name, fields = json.loads(row)
            notes[str(name)].update(fields)
    return dict(notes)
