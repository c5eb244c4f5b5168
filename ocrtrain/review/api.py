"""The calls that the page makes to the server."""

import hashlib
import os
from collections.abc import Callable
from typing import Any

import regex

from ocrtrain.book.folder import Entry, FolderLine, Status
from ocrtrain.errors import ChangedOnDiskError, OcrtrainError, UsageError
from ocrtrain.review import character_names, palette, replacing, suggesting, views
from ocrtrain.review.catalogue import Catalogue
from ocrtrain.review.describing import compared, describe, describe_place
from ocrtrain.review.finished_book import PageBook
from ocrtrain.review.hints import hints_for
from ocrtrain.review.messages import (
    EntryData,
    FolderData,
    FolderState,
    Hint,
    LineData,
    PaletteEntry,
    PlaceData,
    PreviewedChange,
    Reversal,
    SaveAnswer,
    SaveRequest,
    SaveResult,
    SearchQuery,
    View,
)
from ocrtrain.review.order import SAMPLE
from ocrtrain.review.training import PageTraining
from ocrtrain.tesseract.program import find_program
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import normalise, unicode_name

_MOST_PROBLEMS_SHOWN = 20
_MOST_CHARACTERS_SHOWN = 200
_LINES_JUDGED_PER_CALL = 100


class Api:
    """Each public method answers POST api/NAME. Its parameters are the request's JSON fields."""

    def __init__(self, catalogue: Catalogue, training: PageTraining, book: PageBook) -> None:
        self._catalogue, self._training, self._book = catalogue, training, book
        self._index = catalogue.folder.index

    def folder(self) -> FolderData:
        path, sample = self._catalogue.folder.path.resolve(), self._catalogue.lines()[:SAMPLE]
        vertical = sum(bool(line.place and line.place.line.angle) for line in sample)
        model = self._training.given_model
        return {
            "name": path.name,
            "id": hashlib.sha256(os.fsencode(path)).hexdigest()[:16],
            "vertical": 2 * vertical > len(sample),
            "path": suggesting.argument_for(path),
            "model_argument": suggesting.argument_for(model) if model else None,
            "has_tesseract": find_program() is not None,
            "languages": [] if model else suggesting.installed_languages(),
            "state": self._state(),
        }

    def state(self) -> FolderState:
        self._catalogue.look_for_changes()
        return self._state()

    def view(self, view: View) -> list[str]:
        """The names of a view's lines, in its order."""
        return [line.name for line in views.listed(view, self._catalogue, self._training.reader)]

    def search(self, query: SearchQuery) -> list[str]:
        """The names of the lines that Find lists."""
        return [line.name for line in views.found(query, self._catalogue)]

    def lines(self, names: list[str], read: bool) -> list[LineData]:
        """With `read`, the model reads the drafts first, so that doubts can be marked.

        Lines that cannot be opened are left out of the answer, and `state` says why.
        """
        reader, lines = self._training.reader, []
        for name in names:
            try:
                lines.append(self._catalogue.line(name))
            except OcrtrainError:
                continue
        if reader and read:
            reader.read([line for line in lines if not line.truth])
        return list(map(self._describe, lines))

    def place(self, name: str) -> PlaceData | None:
        return describe_place(self._catalogue.line(name), self._index)

    def save(self, changes: list[SaveRequest]) -> SaveAnswer:
        results = list(map(self._save, changes))
        saved = [
            (result["line"], change["entry"]["replaced"])
            for change, result in zip(changes, results, strict=True)
            if "line" in result and "replaced" in change["entry"]
        ]
        if saved:
            replacing.record(saved, self._catalogue)
        return {"results": results, "state": self._state()}

    def hints(self, name: str, text: str) -> list[Hint]:
        """For a text that is being typed, and is not saved yet."""
        return self._hints(self._catalogue.line(name), normalise(_well_formed(text)))

    def judge(self) -> int:
        """Has the model check some more saved lines for slips. Returns how many are left."""
        reader = self._training.reader
        if not (reader and (left := reader.unjudged(self._catalogue.all_lines()))):
            return 0
        reader.judge(left[:_LINES_JUDGED_PER_CALL])
        return len(left[_LINES_JUDGED_PER_CALL:])

    def preview(self, query: SearchQuery, replacement: str) -> list[PreviewedChange]:
        """What Replace would change. The page then saves those changes itself."""
        changes = replacing.changes_for(query, _well_formed(replacement), self._catalogue)
        return [_previewed(line, entry) for line, entry in changes]

    def preview_reversal(self) -> Reversal | None:
        """What undoing the last replacement would change, if any can still be undone."""
        if not (last := replacing.last_reversible(self._catalogue)):
            return None
        return {
            "sought": last.sought,
            "new": last.new,
            "changes": [_previewed(line, entry) for line, entry in last.changes],
            "changed_since": last.changed_since,
        }

    def characters(self, query: str) -> list[PaletteEntry]:
        """The characters that fit the query or, for an empty one, those of the palette."""
        self._catalogue.require_inside(palette.palette_file(self._index))
        pinned, alphabet = palette.pinned(self._index), self._alphabet()
        found = list(dict.fromkeys(pinned + palette.in_use(self._catalogue.lines(), alphabet)))
        if query.strip():
            found = character_names.find(_well_formed(query), found)
        return [
            {
                "text": text,
                "name": ", ".join(map(unicode_name, text)),
                "plain_name": character_names.plain_name(text),
                "pinned": text in pinned,
                "new": bool(alphabet and alphabet.speller.missing(text)),
            }
            for text in found[:_MOST_CHARACTERS_SHOWN]
        ]

    def pin(self, text: str, wanted: bool) -> None:
        self._catalogue.require_inside(palette.palette_file(self._index))
        palette.pin(self._index, text, wanted=wanted)

    def train(self, wanted: bool) -> FolderState:
        """Starts the training, or stops it."""
        (self._training.start if wanted else self._training.job.stop)()
        return self._state()

    def write_book(self, wanted: bool) -> FolderState:
        """Starts writing the finished book, or stops it."""
        (self._book.start if wanted else self._book.job.stop)()
        return self._state()

    def _save(self, change: SaveRequest) -> SaveResult:
        name, checked = change["name"], change["entry"].get("checked", False)
        try:
            entry, seen = _entry(change["entry"]), _entry(change["seen"])
            _require_savable(entry)
            try:
                line = self._catalogue.save(name, entry, seen=seen, checked=checked)
            except ChangedOnDiskError:
                return {"theirs": self._describe(self._catalogue.line(name))}
        except OcrtrainError as error:
            return {"error": str(error)}
        return {"line": self._describe(line)}

    def _describe(self, line: FolderLine) -> LineData:
        return describe(line, self._training.reader, self._hints(line, line.text))

    def _hints(self, line: FolderLine, text: str) -> list[Hint]:
        return hints_for(text, line.truth, self._catalogue.spellings, self._alphabet())

    def _state(self) -> FolderState:
        catalogue, training = self._catalogue, self._training
        counts, problems = catalogue.counts, list(dict.fromkeys(catalogue.problems.values()))
        return {
            "counts": {
                "todo": counts["todo"],
                "done": counts["done"],
                "aligned": counts["aligned"],
                "aside": counts["aside"],
            },
            "complete": catalogue.complete.is_set(),
            "left_out": len(catalogue.problems),
            "problems": problems[:_MOST_PROBLEMS_SHOWN],
            "model": training.reader.path.name if training.reader else None,
            "trained": training.output.name if training.output.exists() else None,
            "training": training.data(),
            "book": self._book.data(),
        }

    def _alphabet(self) -> Alphabet | None:
        return reader.model.alphabet if (reader := self._training.reader) else None


CALLS: dict[str, Callable[..., Any]] = {
    name: method for name, method in vars(Api).items() if not name.startswith("_")
}


def _previewed(line: FolderLine, entry: EntryData) -> PreviewedChange:
    pieces = compared(line.text, entry["text"] or "")
    return {"line": describe(line, None, []), "entry": entry, "pieces": pieces}


def _entry(data: EntryData) -> Entry:
    status, text = data["status"], data["text"]
    if text is None and status != Status.DRAFT:
        raise UsageError("The request has no text for the line. Reload the page.")
    return Entry(status, text and _well_formed(text))


def _well_formed(text: str) -> str:
    """A JavaScript string can hold half of a surrogate pair, which cannot be written as UTF-8."""
    return regex.sub(r"\p{Cs}", "\ufffd", text)


def _require_savable(entry: Entry) -> None:
    # This import is slow, and the page's first screen should not wait for it.
    from ocrtrain.data.corpus import MAX_TEXT_LENGTH

    if (length := len(entry.text or "")) > MAX_TEXT_LENGTH:
        raise UsageError(f"A line may have {MAX_TEXT_LENGTH:,} characters, not {length:,}.")
    if entry.text and not normalise(entry.text) and entry.status == Status.TYPED:
        raise UsageError("The text has no visible character. Type it, or set the line aside.")
