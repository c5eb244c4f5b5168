"""The line folder, which `draft`, `adapt` and `review` share, and `train` reads as plain pairs.

NAME.png        the line; it never changes
NAME.gt.txt     truth, a person's or aligned from a text; only aligned truth is ever rewritten
NAME.draft.txt  the newest model's reading
NAME.aside.txt  a person has set the line aside; this holds the text that it had
"""

import enum
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ocrtrain.data.pairs import DRAFT_SUFFIX, TEXT_SUFFIX, group_files, is_junk
from ocrtrain.pages.index import Index, IndexedPage, Place
from ocrtrain.runtime.files import read_text, write_bytes, writing_errors
from ocrtrain.text.normalise import normalise

ASIDE_SUFFIX = ".aside.txt"


class Status(enum.StrEnum):
    DRAFT = "draft"
    ALIGNED = "aligned"
    # A person typed or confirmed its truth.
    TYPED = "typed"
    ASIDE = "aside"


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


class LineFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.index = Index(path)

    def lines(self) -> list[FolderLine]:
        """As they are on disk now, in order of name."""
        notes = self.index.notes()
        places = {
            name: (page.name, place)
            for page in self.index.pages()
            for name, place in page.lines.items()
        }
        lines = []
        for name, image, texts in self._files():
            page, place = places.get(name, ("", None))
            note = notes.get(name, {})
            truth = _text(texts.get(TEXT_SUFFIX))
            first_confidence = place.found.confidence if place else None
            lines.append(
                FolderLine(
                    name=name,
                    image=image,
                    status=self._status(name, truth, note),
                    truth=truth,
                    draft=_text(texts.get(DRAFT_SUFFIX)) or "",
                    confidence=note.get("confidence", first_confidence),
                    page=page,
                    place=place,
                )
            )
        return lines

    def add_page(self, page: IndexedPage, images: Mapping[str, bytes], preview: bytes) -> None:
        """`images` are PNGs by line name. A kill leaves the page out of the index, to be redone."""
        for name, png in images.items():
            if not self._file(name, TEXT_SUFFIX).exists():
                write_bytes(self._file(name, ".png"), png, own=True)
                self._write(name, DRAFT_SUFFIX, page.lines[name].found.text)
        self.index.add_page(page, preview)

    def write_drafts(self, drafts: Mapping[str, tuple[str, float]]) -> None:
        """Each line's new reading, with its confidence."""
        with self.index.locked():
            self.index.note({name: {"confidence": sure} for name, (_, sure) in drafts.items()})
        for name, (text, _) in drafts.items():
            if _text(self._file(name, DRAFT_SUFFIX)) != text:
                self._write(name, DRAFT_SUFFIX, text)

    def write_aligned(self, labels: Mapping[str, str | None]) -> None:
        """Give lines their aligned truth, or with None take it back. A person's work stays."""
        with self.index.locked():
            notes, changes = self.index.notes(), {}
            for name, label in labels.items():
                truth = _text(self._file(name, TEXT_SUFFIX))
                status = self._status(name, truth, notes.get(name, {}))
                if status in (Status.DRAFT, Status.ALIGNED) and truth != label:
                    changes[name] = truth, label
            # Old and new text are both noted first, so that a kill leaves either one known as ours.
            self.index.note({name: {"aligned": texts} for name, texts in changes.items()})
            for name, (_, label) in changes.items():
                if label is None:
                    with writing_errors(self._file(name, TEXT_SUFFIX)):
                        self._file(name, TEXT_SUFFIX).unlink(missing_ok=True)
                else:
                    self._write(name, TEXT_SUFFIX, label)
            self.index.note({name: {"aligned": [new]} for name, (_, new) in changes.items()})

    def _status(self, name: str, truth: str | None, note: Mapping[str, Any]) -> Status:
        if truth is None:
            return Status.ASIDE if self._file(name, ASIDE_SUFFIX).exists() else Status.DRAFT
        return Status.ALIGNED if truth in note.get("aligned", ()) else Status.TYPED

    def _files(self) -> Iterator[tuple[str, Path, dict[str, Path]]]:
        for folder, subfolders, names in os.walk(self.path):
            subfolders[:] = sorted(name for name in subfolders if not is_junk(name))
            files = (Path(folder, name) for name in names if not is_junk(name))
            for stem, (images, others) in group_files(files).items():
                if images:
                    yield Path(folder, stem).relative_to(self.path).as_posix(), images[0], others

    def _file(self, name: str, suffix: str) -> Path:
        return self.path / (name + suffix)

    def _write(self, name: str, suffix: str, text: str) -> None:
        write_bytes(self._file(name, suffix), f"{text}\n".encode(), own=True)


def _text(path: Path | None) -> str | None:
    return normalise(read_text(path)) if path and path.exists() else None
