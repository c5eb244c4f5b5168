"""The index of a line folder: where each line was cut, and where its truth came from.

.index/pages/PAGE.json   what was found on a page; written once, after the page's other files
.index/pages/PAGE.jpg    the page, reduced
.index/journal.jsonl     notes on lines; a later one overrides the fields of an earlier one

The lines of PAGE are named PAGE_NUMBER. A note's fields are `confidence` (of the draft), `aligned`
(the texts that count as a program's truth), `checked` (a truth that a person says is no slip)
and `was` (the status of a line before it was set aside).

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

from ocrtrain.errors import FileAccessError, FormatError, NewerFormatError
from ocrtrain.pages.findings import Box, FoundLine, Word
from ocrtrain.runtime.files import read_bytes, write_bytes, writing_errors

VERSION = 1

Notes = dict[str, dict[str, Any]]
# Changes whenever a file does. None for a file that is absent.
Stamp = tuple[int, int, int] | None

_NOTE_TYPES: dict[str, Any] = {
    "confidence": int | float,
    "aligned": list,
    "checked": str,
    "was": str,
}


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
        self.root = folder / ".index"
        self._journal = self.root / "journal.jsonl"
        self._parsed_pages: dict[str, tuple[Stamp, IndexedPage]] = {}
        self._parsed_notes: tuple[Stamp, Notes] = None, {}

    @contextlib.contextmanager
    def locked(self, timeout: float = -1) -> Iterator[None]:
        """Held while a line's files are compared and changed, against other programs."""
        with writing_errors(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
            try:
                lock = filelock.FileLock(self.root / "lock").acquire(timeout)
            except filelock.Timeout as error:
                raise FileAccessError(
                    f"{self.root.parent}: another program is writing to it. Wait until it is done."
                ) from error
        with lock:
            yield

    def preview(self, page: str) -> Path:
        return self.root / "pages" / f"{page}.jpg"

    def page_names(self) -> list[str]:
        return sorted(path.stem for path in (self.root / "pages").glob("[!.]*.json"))

    def page(self, name: str) -> IndexedPage | None:
        path = self.root / "pages" / f"{name}.json"
        if not (current := stamp(path)):
            return None
        if name not in self._parsed_pages or self._parsed_pages[name][0] != current:
            self._parsed_pages[name] = current, parse_page(read_bytes(path), name, path)
        return self._parsed_pages[name][1]

    def pages(self) -> list[IndexedPage]:
        return [page for name in self.page_names() if (page := self.page(name))]

    def add_page(self, page: IndexedPage, preview: bytes) -> None:
        write_bytes(self.preview(page.name), preview, own=True)
        lines = {name: [place.found, place.crop] for name, place in page.lines.items()}
        fields = page._asdict() | {"version": VERSION, "lines": lines}
        path = self.root / "pages" / f"{page.name}.json"
        write_bytes(path, json.dumps(fields).encode(), own=True)

    def notes(self) -> Notes:
        """For reading only: the result is kept until the journal changes."""
        known, notes = self._parsed_notes
        if (current := stamp(self._journal)) != known:
            notes = parse_journal(read_bytes(self._journal)) if current else {}
            self._parsed_notes = current, notes
        return notes

    def note(self, notes: Mapping[str, Mapping[str, Any]]) -> None:
        """Call this under the lock. Each row starts a line, so a torn one spoils no other."""
        rows = "".join(f"\n{json.dumps([name, fields])}" for name, fields in notes.items())
        with writing_errors(self._journal), self._journal.open("ab") as file:
            file.write(rows.encode())
            file.flush()
            os.fsync(file.fileno())

    def compact(self) -> None:
        """Call this under the lock. It leaves one row for each line."""
        rows = "".join(f"\n{json.dumps(row)}" for row in self.notes().items())
        write_bytes(self._journal, rows.encode(), own=True)


def page_of(line: str) -> str:
    return line.rpartition("_")[0]


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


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
    text, box, words, (left, right), ascent, descent, vertical, upward = found
    line = FoundLine(
        text=str(text),
        box=Box(*map(int, box)),
        words=tuple(Word(str(w), Box(*map(int, at)), float(sure)) for w, at, sure in words),
        baseline=(float(left), float(right)),
        ascent=float(ascent),
        descent=float(descent),
        vertical=bool(vertical),
        upward=bool(upward),
    )
    return Place(line, Box(*map(int, crop)))


def parse_journal(data: bytes) -> Notes:
    notes: Notes = defaultdict(dict)
    for row in data.splitlines():
        # A note goes to disk before the change that it describes, so a torn one describes nothing.
        try:
            name, fields = json.loads(row)
            if all(isinstance(v, _NOTE_TYPES.get(key, object)) for key, v in fields.items()):
                notes[str(name)].update(fields)
        except (AttributeError, RecursionError, TypeError, ValueError):
            continue
    return dict(notes)
