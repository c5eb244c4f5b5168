"""The line folder, which `draft`, `adapt`, `review` and `read` share. To `train` it is plain pairs.

NAME.png        the line
NAME.gt.txt     its truth: a person's, or aligned from an e-text
NAME.draft.txt  the newest model's reading
NAME.aside.txt  a person has set the line aside; this holds the text that it had

A program never overwrites what a person wrote, in whichever of these files.
"""

import contextlib
import enum
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ocrtrain.book.index import Index, page_of
from ocrtrain.book.line_files import LineFiles, find_line_files
from ocrtrain.book.stored_page import Place, StoredPage
from ocrtrain.errors import ChangedOnDiskError, DataError
from ocrtrain.runtime.files import read_text, write_bytes, writing_errors
from ocrtrain.text.normalise import normalise

# A character of a draft is doubtful below this confidence.
DOUBTFUL = 0.9

_SECONDS_FOR_LOCK = 5

log = logging.getLogger(__name__)


class Status(enum.StrEnum):
    DRAFT = "draft"
    ALIGNED = "aligned"
    # A person typed or confirmed its truth.
    TYPED = "typed"
    ASIDE = "aside"


class Entry(NamedTuple):
    """What a person can change about a line. For a draft, a text of None keeps the present one."""

    status: Status
    text: str | None


class NewDraft(NamedTuple):
    text: str
    # From 0 to 1.
    confidence: float
    # The positions of its doubtful characters.
    doubts: Sequence[int] = ()


class AlignedLabel(NamedTuple):
    text: str
    # How strongly a model contradicted this label before it was trained on it. 0 if they agree.
    evidence: float = 0


class FolderLine(NamedTuple):
    # The path below the folder, without suffix.
    name: str
    image: Path
    status: Status
    truth: str | None
    draft: str
    # Of the draft, from 0 to 1, if the index has it.
    confidence: float | None
    # The name of its page, and its place there. They are empty and None if the folder has no index.
    page: str
    place: Place | None
    # If it is set aside: the text and the status that it had.
    aside: str = ""
    was: Status = Status.DRAFT
    # A person has confirmed this truth against the model, so it is not listed as a likely slip
    # again.
    checked: bool = False
    # These two are as in `NewDraft` and `AlignedLabel`. `doubts` is None if they are not known.
    doubts: Sequence[int] | None = None
    evidence: float = 0
    # An aligned truth that a person has deleted or emptied.
    rejected: str = ""
    # A person has changed the draft's file, or may have.
    draft_is_kept: bool = False

    @property
    def text(self) -> str:
        """The text that a person is shown for this line."""
        if self.truth is not None:
            return self.truth
        return self.aside if self.status == Status.ASIDE else self.draft

    def holds(self, entry: Entry) -> bool:
        return self.status == entry.status and entry.text in (None, self.text)


class LineFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.index = Index(path)
        self._unreadable: set[str] = set()

    def lines(self) -> list[FolderLine]:
        """As they are on disk now, in order of name."""
        return sorted((line for _, line in self._readable()), key=lambda line: line.name)

    def _readable(self) -> Iterator[tuple[LineFiles, FolderLine]]:
        """A line with a text file that cannot be read is named once, and left as it is."""
        notes = self.index.notes()
        pages = {name: page for page in self.index.pages() for name in page.places}
        for files in self.scan():
            try:
                yield files, _read(files, notes.get(files.name, {}), pages.get(files.name))
            except DataError as error:
                if files.name not in self._unreadable:
                    log.warning("Left out: %s", error)
                self._unreadable.add(files.name)

    def line(self, files: LineFiles) -> FolderLine:
        """As it is on disk now."""
        note = self.index.notes().get(files.name, {})
        return _read(files, note, self.index.page(page_of(files.name)))

    def scan(self) -> Iterator[LineFiles]:
        """The files of each line.

        Pages come in a fixed shuffle, so the first few are a fair sample.
        """
        yield from find_line_files(self.path, set(self.index.page_names()))

    def files_of(self, name: str) -> LineFiles:
        """The paths that ocrtrain gives to the files of a line of this name."""
        return LineFiles.of(self.path, name, self.path / f"{name}.png", {})

    def has_files(self, name: str) -> bool:
        return any(Path(path).exists() for path in self.files_of(name)[1:])

    def is_a_persons(self, name: str) -> bool:
        """Whether a person has worked on the line."""
        try:
            line = self.line(self.files_of(name))
        except DataError:  # No program writes a text that it cannot read.
            return True
        return line.status in (Status.TYPED, Status.ASIDE) or line.draft_is_kept

    def remove(self, names: Iterable[str]) -> None:
        """Deletes the lines' files and notes.

        Call it only for lines that no person has worked on.
        """
        with self.index.locked():
            forgotten = {name: {"aligned": [], "drafts": [], "kept": ""} for name in names}
            for name in forgotten:
                for path in reversed(self.files_of(name)[1:]):
                    _write(Path(path), None)
            self.index.note(forgotten)

    def take_up_edited_drafts(self) -> list[str]:
        """Copies each draft that a person has corrected to its line's truth. Returns the names."""
        taken = []
        with self.index.locked():
            notes = self.index.notes()
            for files, _ in self._readable():
                if edit := _edited_draft(files, notes.get(files.name, {})):
                    _write(files.truth, edit)
                    self.index.note({files.name: {"aligned": [], "kept": edit}})
                    taken.append(files.name)
        return taken

    def write_drafts(self, drafts: Mapping[str, NewDraft]) -> None:
        """Give lines their new reading, unless a person has changed the old one."""
        # The journal gets each text in the form in which it will be read back from its file.
        # Otherwise the difference would pass for a person's edit.
        drafts = {name: new._replace(text=normalise(new.text)) for name, new in drafts.items()}
        with self.index.locked():
            changes = {
                files: (_text(files.draft), drafts[files.name])
                for files, line in self._readable()
                if files.name in drafts and not line.draft_is_kept
            }
            # Old and new text are both noted first, so that a kill leaves either one known as ours.
            self.index.note(
                {files.name: {"drafts": [old, new.text]} for files, (old, new) in changes.items()}
            )
        for files, (old, new) in changes.items():
            # The lock is taken for each line, so that the correction page need not wait for all.
            with self.index.locked():
                if old != new.text and _text(files.draft) == old:
                    _write(files.draft, new.text)
        with self.index.locked():
            self.index.note(
                {
                    files.name: {"drafts": [text], "confidence": sure, "doubts": list(doubts)}
                    for files, (_, (text, sure, doubts)) in changes.items()
                }
            )
            self.index.compact()

    def write_aligned(self, labels: Mapping[str, AlignedLabel | None]) -> set[str]:
        """Give lines their aligned truth, or with None take it back. Returns those that have it.

        A person's text stays, and a label that a person has rejected does not come back.
        """
        labels = {
            name: label and label._replace(text=normalise(label.text))
            for name, label in labels.items()
        }
        with self.index.locked():
            changes = [
                (files, line, labels[line.name])
                for files, line in self._readable()
                if line.name in labels and _may_be_labelled(line, labels[line.name])
            ]
            both = {line.name: [line.truth, label and label.text] for _, line, label in changes}
            self.index.note(
                {name: {"aligned": two} for name, two in both.items() if two[0] != two[1]}
            )
            for files, line, label in changes:
                if line.truth != (label and label.text):
                    _write(files.truth, label and label.text)
            self.index.note({line.name: _aligned_note(line, label) for _, line, label in changes})
        return {line.name for _, line, label in changes if label}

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
            self._keep_draft(files, entry)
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

    def _keep_draft(self, files: LineFiles, entry: Entry) -> None:
        """Notes in the journal that this edited draft is not to become the line's truth.

        That is so if Replace on the correction page wrote it, or if `entry` overrules it.
        """
        if entry.status == Status.DRAFT and entry.text is not None:
            self.index.note({files.name: {"kept": entry.text}})
        elif edit := _edited_draft(files, self.index.notes().get(files.name, {})):
            self.index.note({files.name: {"kept": edit}})


def _read(files: LineFiles, note: Mapping[str, Any], page: StoredPage | None) -> FolderLine:
    truth, aligned = _edited_draft(files, note) or _text(files.truth), note.get("aligned", ())
    aside = _text(files.aside) if truth is None else None
    if truth is None:
        status = Status.DRAFT if aside is None else Status.ASIDE
    else:
        status = Status.ALIGNED if truth in aligned else Status.TYPED
    place = page.places.get(files.name) if page else None
    draft = _text(files.draft) or ""
    return FolderLine(
        name=files.name,
        image=files.image,
        status=status,
        truth=truth,
        draft=draft,
        confidence=note.get("confidence", place.line.confidence if place else None),
        page=page.name if page and place else "",
        place=place,
        aside=aside or "",
        was=Status(was) if (was := note.get("was")) in ("typed", "aligned") else Status.DRAFT,
        checked=bool(truth) and note.get("checked") == truth,
        doubts=note.get("doubts") if note.get("drafts") == [draft] else None,
        evidence=note.get("evidence", 0) if status == Status.ALIGNED else 0,
        rejected=str(aligned[0] or "") if not truth and len(aligned) == 1 else "",
        draft_is_kept=_draft_is_kept(files, note),
    )


def _may_be_labelled(line: FolderLine, label: AlignedLabel | None) -> bool:
    if line.status == Status.DRAFT:
        return label is not None and label.text != line.rejected
    return line.status == Status.ALIGNED


def _aligned_note(line: FolderLine, label: AlignedLabel | None) -> dict[str, Any]:
    """The journal's note for a label. Earlier evidence against the same label is kept.

    A model that has been trained on a wrong label no longer contradicts it.
    """
    if label is None:
        return {"aligned": []}
    earlier = line.evidence if line.truth == label.text else 0
    return {"aligned": [label.text], "evidence": round(max(earlier, label.evidence), 2)}


def _draft_is_kept(files: LineFiles, note: Mapping[str, Any]) -> bool:
    """Whether the draft holds a text that no program is known to have written."""
    draft = _text(files.draft)
    return bool(draft) and draft not in note.get("drafts", ())


def _edited_draft(files: LineFiles, note: Mapping[str, Any]) -> str | None:
    """What a person has written into the draft's file, if that is to be the line's truth."""
    if not (note.get("drafts") and _draft_is_kept(files, note)):
        return None
    edit, truth = _text(files.draft), _text(files.truth)
    if edit == note.get("kept") or files.aside.exists():
        return None
    # A truth that a person has written in its own file comes first.
    is_open = not truth or truth in note.get("aligned", ()) or truth == note.get("kept")
    return edit if is_open else None


def _text(path: Path) -> str | None:
    return normalise(read_text(path)) if path.exists() else None


def _write(path: Path, text: str | None) -> None:
    """Writes the text, or removes the file if `text` is None."""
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
