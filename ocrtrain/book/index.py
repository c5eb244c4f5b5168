"""The index of a line folder. docs/formats.md describes its files.

.index/inputs.json       the start model and the options that made the folder
.index/scans.json        the files that its pages came from
.index/text.txt          a copy of the book's e-text
.index/pages/PAGE.json   where the lines of a page are; written after the page's other files
.index/pages/PAGE.jpg    the page, reduced
.index/journal.jsonl     notes on lines; a later one overrides the fields of an earlier one

A folder works without any of it. All its texts then count as a person's.
"""

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock

from ocrtrain.book.inputs import BookInputs, parse_inputs
from ocrtrain.book.stored_page import StoredPage, page_json, parse_page
from ocrtrain.errors import FileAccessError
from ocrtrain.runtime.files import read_bytes, write_bytes, writing_errors

FOLDER_NAME = ".index"

Notes = dict[str, dict[str, Any]]
# Changes whenever a file does. None for a file that is absent.
Stamp = tuple[int, int, int] | None

# The fields of a note.
_NOTE_TYPES: dict[str, Any] = {
    # The texts that a program wrote as the line's draft, and as its aligned truth. There are two
    # while one replaces the other. Any other text in those files is a person's.
    "drafts": list,
    "aligned": list,
    # Of the draft: from 0 to 1, and the positions of its doubtful characters.
    "confidence": int | float,
    "doubts": list,
    # How strongly the start model contradicted the aligned truth.
    "evidence": int | float,
    # The text of an edited draft that is not to become the line's truth.
    "kept": str,
    # A truth that a person has confirmed, although the model contradicts it.
    "checked": str,
    # The status of a line before it was set aside.
    "was": str,
}


class Index:
    def __init__(self, folder: Path) -> None:
        self.root = folder / FOLDER_NAME
        self.journal = self.root / "journal.jsonl"
        self._parsed_pages: dict[str, tuple[Stamp, StoredPage]] = {}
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

    def page(self, name: str) -> StoredPage | None:
        path = self.root / "pages" / f"{name}.json"
        if not (current := stamp(path)):
            return None
        if name not in self._parsed_pages or self._parsed_pages[name][0] != current:
            self._parsed_pages[name] = current, parse_page(read_bytes(path), name, path)
        return self._parsed_pages[name][1]

    def pages(self) -> list[StoredPage]:
        return [page for name in self.page_names() if (page := self.page(name))]

    def write_page(self, page: StoredPage) -> None:
        write_bytes(self.root / "pages" / f"{page.name}.json", page_json(page), own=True)

    def inputs(self) -> BookInputs | None:
        """None for a folder without an index, or with one of version 1."""
        path = self.root / "inputs.json"
        return parse_inputs(read_bytes(path), path) if path.exists() else None

    def write_inputs(self, inputs: BookInputs, text: str | None = None) -> None:
        """`text` is the e-text itself, of which a copy is kept. None keeps the present copy."""
        if text is not None and text != self.text():
            write_bytes(self.root / "text.txt", text.encode(errors="replace"), own=True)
        if inputs != self.inputs():
            write_bytes(self.root / "inputs.json", inputs.to_json(), own=True)

    def text(self) -> str:
        """The e-text, or nothing."""
        path = self.root / "text.txt"
        return read_bytes(path).decode(errors="replace") if path.exists() else ""

    def notes(self) -> Notes:
        """The journal's notes, by line. They are cached, so the caller must not change them."""
        known, notes = self._parsed_notes
        if (current := stamp(self.journal)) != known:
            notes = parse_journal(read_bytes(self.journal)) if current else {}
            self._parsed_notes = current, notes
        return notes

    def note(self, notes: Mapping[str, Mapping[str, Any]]) -> None:
        """Appends to the journal. Call this under the lock.

        Each note begins with a line feed, so one that a kill has cut short spoils no other.
        """
        if not notes:
            return
        rows = "".join(f"\n{json.dumps([name, fields])}" for name, fields in notes.items())
        with writing_errors(self.journal), self.journal.open("ab") as file:
            file.write(rows.encode())
            file.flush()
            os.fsync(file.fileno())

    def compact(self) -> None:
        """Call this under the lock. It leaves one row for each line."""
        rows = "".join(f"\n{json.dumps(row)}" for row in self.notes().items())
        write_bytes(self.journal, rows.encode(), own=True)


def page_of(line: str) -> str:
    return line.rpartition("_")[0]


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def parse_journal(data: bytes) -> Notes:
    notes: Notes = defaultdict(dict)
    for row in data.splitlines():
        # A note is written before the change that it describes. So if a kill cut it short, that
        # change never happened, and the note can be skipped.
        try:
            name, fields = json.loads(row)
            if all(isinstance(v, _NOTE_TYPES.get(key, object)) for key, v in fields.items()):
                notes[str(name)].update(fields)
        except (AttributeError, RecursionError, TypeError, ValueError):
            continue
    return dict(notes)
