"""The line folder, which `draft`, `adapt` and `review` share, and `train` reads as plain pairs.

NAME.png        the line; it never changes
NAME.gt.txt     truth, a person's or aligned from a text; programs rewrite only aligned truth
NAME.draft.txt  the newest model's reading
NAME.aside.txt  a person has set the line aside; this holds the text that it had
"""

import contextlib
import enum
import os
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ocrtrain.data.pairs import ASIDE_SUFFIX, DRAFT_SUFFIX, TEXT_SUFFIX, group_files, is_junk
from ocrtrain.errors import ChangedOnDiskError, FileAccessError
from ocrtrain.pages.index import Index, IndexedPage, Place, page_of
from ocrtrain.runtime.files import read_text, write_bytes, writing_errors
from ocrtrain.text.normalise import normalise

_SECONDS_FOR_LOCK = 5


class Status(enum.StrEnum):
    DRAFT = "draft"
    ALIGNED = "aligned"
    # A person typed or confirmed its truth.
    TYPED = "typed"
    ASIDE = "aside"


class Entry(NamedTuple):
    """What a person can change about a line. A draft's text may be None: whatever is there."""

    status: Status
    text: str | None


class LineFiles(NamedTuple):
    """Where a line's files are, or would be."""

    name: str
    image: Path
    truth: Path
    draft: Path
    aside: Path


class FolderLine(NamedTuple):
    # The path below the folder, without suffix.
    name: str
    image: Path
    status: Status
    truth: str | None
    draft: str
    # Of the draft, from 0 to 1, if the index has it.
    confidence: float | None
    # Empty and None without an index.
    page: str
    place: Place | None
    # If it is set aside: the text and the status that it had.
    aside: str = ""
    was: Status = Status.DRAFT
    # A person has said that this truth is no slip, so it is not listed as one again.
    checked: bool = False

    @property
    def text(self) -> str:
        """The one that a person is shown."""
        if self.truth is not None:
            return self.truth
        return self.aside if self.status == Status.ASIDE else self.draft

    def holds(self, entry: Entry) -> bool:
        return self.status == entry.status and entry.text in (None, self.text)


class LineFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.index = Index(path)

    def lines(self) -> list[FolderLine]:
        """As they are on disk now, in order of name."""
        notes = self.index.notes()
        pages = {name: page for page in self.index.pages() for name in page.lines}
        return [
            _read(files, notes.get(files.name, {}), pages.get(files.name))
            for files in sorted(self.scan())
        ]

    def line(self, files: LineFiles) -> FolderLine:
        """As it is on disk now."""
        note = self.index.notes().get(files.name, {})
        return _read(files, note, self.index.page(page_of(files.name)))

    def scan(self) -> Iterator[LineFiles]:
        """Lazily, page by page in a fixed shuffle, so that any start of it is a fair sample."""
        pages = set(self.index.page_names())
        groups: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for below, name in _walk(self.path):
            composed = unicodedata.normalize("NFC", name)
            page = page_of(composed)
            key = page if page in pages else composed.partition(".")[0]
            groups[below + key].append((below, name))
        for key in sorted(groups, key=lambda key: (zlib.crc32(os.fsencode(key)), key)):
            below = groups[key][0][0]
            found = group_files(self.path / (below + name) for _, name in groups[key])
            for stem, (images, others) in found.items():
                if images:
                    yield self._files(below + stem, images[0], others)

    def add_page(self, page: IndexedPage, images: Mapping[str, bytes], preview: bytes) -> None:
        """`images` are PNGs by line name. A kill leaves the page out of the index, to be redone."""
        for name, png in images.items():
            if not any(self._file(name, end).exists() for end in (TEXT_SUFFIX, ASIDE_SUFFIX)):
                write_bytes(self._file(name, ".png"), png, own=True)
                _write(self._file(name, DRAFT_SUFFIX), page.lines[name].found.text)
        self.index.add_page(page, preview)

    def write_drafts(self, drafts: Mapping[str, tuple[str, float]]) -> None:
        """Each line's new reading, with its confidence."""
        with self.index.locked():
            self.index.note({name: {"confidence": sure} for name, (_, sure) in drafts.items()})
            self.index.compact()
        for files in self.scan():
            if files.name in drafts and _text(files.draft) != (text := drafts[files.name][0]):
                with self.index.locked():
                    _write(files.draft, text)

    def write_aligned(self, labels: Mapping[str, str | None]) -> None:
        """Give lines their aligned truth, or with None take it back. A person's work stays."""
        with self.index.locked():
            notes, changes = self.index.notes(), {}
            for files in self.scan():
                if files.name in labels:
                    line, label = _read(files, notes.get(files.name, {}), None), labels[files.name]
                    if line.status in (Status.DRAFT, Status.ALIGNED) and line.truth != label:
                        changes[files] = line.truth, label
            # Old and new text are both noted first, so that a kill leaves either one known as ours.
            self.index.note({files.name: {"aligned": both} for files, both in changes.items()})
            for files, (_, label) in changes.items():
                _write(files.truth, label)
            self.index.note({files.name: {"aligned": [new]} for files, (_, new) in changes.items()})

    def save(
        self, files: LineFiles, entry: Entry, *, seen: Entry, checked: bool = False
    ) -> FolderLine:
        """Put a person's decision on disk, unless the line is no longer as they have `seen` it.

        The steps are so ordered that a kill between any two loses no text.
        """
        if entry.text is not None:
            entry = entry._replace(text=normalise(entry.text))
        with self.index.locked(_SECONDS_FOR_LOCK):
            old, name = self.line(files), files.name
            if not (old.holds(seen) or old.holds(entry)):
                raise ChangedOnDiskError(f"{files.truth}: it was changed elsewhere meanwhile.")
            if checked or old.checked:
                self.index.note({name: {"checked": entry.text if checked and entry.text else ""}})
            if entry.status == Status.TYPED:
                _write(files.truth, entry.text)
                if self.index.notes().get(name, {}).get("aligned"):
                    self.index.note({name: {"aligned": []}})
            elif entry.status == Status.ALIGNED:
                self.index.note({name: {"aligned": [entry.text]}})
                _write(files.truth, entry.text)
            elif entry.status == Status.ASIDE:
                if old.status != Status.ASIDE:
                    self.index.note({name: {"was": old.status}})
                _write(files.aside, entry.text)
            elif entry.text is not None:
                _write(files.draft, entry.text)
            if entry.status in (Status.DRAFT, Status.ASIDE):
                _write(files.truth, None)
            if entry.status != Status.ASIDE:
                _write(files.aside, None)
            _flush_names(files.truth.parent)
            return self.line(files)

    def _files(self, name: str, image: Path, others: Mapping[str, Path]) -> LineFiles:
        return LineFiles(
            name=name,
            image=image,
            truth=others.get(TEXT_SUFFIX) or self._file(name, TEXT_SUFFIX),
            draft=others.get(DRAFT_SUFFIX) or self._file(name, DRAFT_SUFFIX),
            aside=self._file(name, ASIDE_SUFFIX),
        )

    def _file(self, name: str, suffix: str) -> Path:
        return self.path / (name + suffix)


def _walk(top: Path) -> Iterator[tuple[str, str]]:
    """Each file's folder below `top`, empty or ending in a slash, and its name."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise FileAccessError(
                f"{error.filename}: cannot be listed: {error.strerror}. "
                "Check the path and permissions."
            ) from error

    seen = set()
    for folder, subfolders, names in os.walk(top, onerror=refuse, followlinks=True):
        seen.add(Path(folder).resolve())  # Links can form a circle.
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not is_junk(name) and Path(folder, name).resolve() not in seen
        )
        below = "".join(f"{part}/" for part in Path(folder).relative_to(top).parts)
        yield from ((below, name) for name in names if not is_junk(name))


def _read(files: LineFiles, note: Mapping[str, Any], page: IndexedPage | None) -> FolderLine:
    truth = _text(files.truth)
    aside = _text(files.aside) if truth is None else None
    if truth is None:
        status = Status.DRAFT if aside is None else Status.ASIDE
    else:
        status = Status.ALIGNED if truth in note.get("aligned", ()) else Status.TYPED
    place = page.lines.get(files.name) if page else None
    return FolderLine(
        name=files.name,
        image=files.image,
        status=status,
        truth=truth,
        draft=_text(files.draft) or "",
        confidence=note.get("confidence", place.found.confidence if place else None),
        page=page.name if page and place else "",
        place=place,
        aside=aside or "",
        was=Status(was) if (was := note.get("was")) in ("typed", "aligned") else Status.DRAFT,
        checked=bool(truth) and note.get("checked") == truth,
    )


def _text(path: Path) -> str | None:
    return normalise(read_text(path)) if path.exists() else None


def _write(path: Path, text: str | None) -> None:
    """None removes the file."""
    if text is not None:
        write_bytes(path, f"{text}\n".encode(), own=True)
    else:
        with writing_errors(path):
            path.unlink(missing_ok=True)


def _flush_names(folder: Path) -> None:
    """Makes a renaming survive a power cut. Windows and some shares cannot, and say so."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
