"""Replace: which lines it would change, and the record from which it can be undone later.

.index/replacements.jsonl has one row for each line that a replacement has changed. Rows are never
removed. A replacement can be undone in every line that is still as the replacement left it.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypedDict

import msgspec

from ocrtrain.book.folder import Entry, FolderLine, Status
from ocrtrain.review import views
from ocrtrain.review.catalogue import Catalogue
from ocrtrain.review.messages import EntryData, LineData, ReplacedFrom, SearchQuery
from ocrtrain.runtime.files import read_bytes, writing_errors
from ocrtrain.text.normalise import normalise


class _ReplacedLine(TypedDict):
    name: str
    replaced: ReplacedFrom
    after: EntryData


class Reversible(NamedTuple):
    sought: str
    new: str
    # Each line, with the entry that it had before the replacement.
    changes: list[tuple[FolderLine, EntryData]]
    changed_since: int


def changes_for(
    query: SearchQuery, new: str, catalogue: Catalogue
) -> Iterator[tuple[FolderLine, EntryData]]:
    """Each line that would change, with its new entry.

    A draft stays a draft, and aligned truth becomes the person's. Lines that are set aside are
    skipped, and so are those that would be left without text.
    """
    pattern = views.pattern_for(query)
    for line in views.found(query, catalogue):
        text = normalise(pattern.sub(lambda _: new, line.text))
        if line.status != Status.ASIDE and text and text != line.text:
            status = Status.DRAFT if line.status == Status.DRAFT else Status.TYPED
            yield line, {"status": status, "text": text}


def record(saved: Iterable[tuple[LineData, ReplacedFrom]], catalogue: Catalogue) -> None:
    rows: list[_ReplacedLine] = [
        {
            "name": line["name"],
            "replaced": replaced,
            "after": {"status": line["status"], "text": line["saved"]},
        }
        for line, replaced in saved
    ]
    path = _record_file(catalogue)
    with catalogue.folder.index.locked(), writing_errors(path), path.open("ab") as file:
        # The line break comes first, so that a row cut short by a crash does not spoil the next.
        file.write("".join(f"\n{json.dumps(row)}" for row in rows).encode())
        file.flush()
        os.fsync(file.fileno())


def last_reversible(catalogue: Catalogue) -> Reversible | None:
    """The newest replacement that can still be undone in at least one line."""
    if not (path := _record_file(catalogue)).exists():
        return None
    lines = {line.name: line for line in catalogue.all_lines()}
    for rows in reversed(parse_record(read_bytes(path))):
        changes = [
            (lines[row["name"]], row["replaced"]["before"])
            for row in rows
            if row["name"] in lines
            and lines[row["name"]].holds(Entry(row["after"]["status"], row["after"]["text"]))
        ]
        if changes:
            first = rows[0]["replaced"]
            return Reversible(first["sought"], first["new"], changes, len(rows) - len(changes))
    return None


def parse_record(data: bytes) -> list[list[_ReplacedLine]]:
    """The lines of each replacement, oldest replacement first."""
    replacements: defaultdict[str, dict[str, _ReplacedLine]] = defaultdict(dict)
    for text in data.splitlines():
        try:
            row = msgspec.convert(json.loads(text), _ReplacedLine)
        except (RecursionError, ValueError, msgspec.ValidationError):
            continue  # A crash cut this row short. The page then sends its change again.
        replacements[row["replaced"]["id"]][row["name"]] = row
    return [list(rows.values()) for rows in replacements.values()]


def _record_file(catalogue: Catalogue) -> Path:
    return catalogue.require_inside(catalogue.folder.index.root / "replacements.jsonl")
