"""The calls that the page makes. static/types.d.ts gives each one's request and answer."""

import dataclasses
import hashlib
import os
import shlex
import subprocess

from ocrtrain.errors import ChangedOnDiskError, OcrtrainError, UsageError
from ocrtrain.pages.folder import Entry, FolderLine, Status
from ocrtrain.pages.program import find_program
from ocrtrain.review import palette, views
from ocrtrain.review.catalogue import Catalogue
from ocrtrain.review.describing import compared, describe, describe_place
from ocrtrain.review.hints import hints_for
from ocrtrain.review.order import SAMPLE
from ocrtrain.review.request import Request
from ocrtrain.review.training import Training
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import normalise, unicode_name

_MOST_PROBLEMS_TOLD = 20
_JUDGED_AT_ONCE = 100


class Api:
    """Each public method answers POST api/NAME."""

    def __init__(self, catalogue: Catalogue, training: Training) -> None:
        self._catalogue, self._training = catalogue, training
        self._index = catalogue.folder.index

    def folder(self, _: Request) -> object:
        path, sample = self._catalogue.folder.path, self._catalogue.lines()[:SAMPLE]
        vertical = sum(bool(line.place and line.place.found.vertical) for line in sample)
        return {
            "name": path.resolve().name,
            "path": subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path)),
            "id": hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16],
            "tesseract": find_program() is not None,
            "vertical": 2 * vertical > len(sample),
            "state": self._state(),
        }

    def state(self, _: Request) -> object:
        self._catalogue.look_for_changes()
        return self._state()

    def view(self, request: Request) -> object:
        view = request.field("view", str)
        if view == "search":
            lines = views.found(request.search(), self._catalogue)
        else:
            lines = views.listed(view, self._catalogue, self._training.reader)
        return [line.name for line in lines]

    def lines(self, request: Request) -> object:
        """Those that have become unreadable are left out, and `state` says why."""
        reader, lines = self._training.reader, []
        for name in request.field("names", list):
            try:
                lines.append(self._catalogue.line(str(name)))
            except OcrtrainError:
                continue
        if reader and request.field("read", bool):
            reader.read([line for line in lines if not line.truth])
        return list(map(self._describe, lines))

    def place(self, request: Request) -> object:
        return describe_place(self._catalogue.line(request.field("name", str)), self._index)

    def save(self, request: Request) -> object:
        results = [self._save(Request(change)) for change in request.field("changes", list)]
        return {"results": results, "state": self._state()}

    def hints(self, request: Request) -> object:
        line = self._catalogue.line(request.field("name", str))
        return self._hints(line, normalise(request.text("text")))

    def judge(self, _: Request) -> object:
        """Lets the model check some more of the truth, and says how many lines are left."""
        reader = self._training.reader
        if not (reader and (left := reader.unjudged(self._catalogue.all_lines()))):
            return 0
        reader.judge(left[:_JUDGED_AT_ONCE])
        return len(left[_JUDGED_AT_ONCE:])

    def preview(self, request: Request) -> object:
        changes = views.replaced(request.search(), request.text("new"), self._catalogue)
        return [
            {"line": describe(line, None) | {"hints": []}, "pieces": compared(line.text, text)}
            for line, text in changes
        ]

    def characters(self, request: Request) -> object:
        """The palette or, with a query, what fits that."""
        self._catalogue.require_inside(palette.palette_file(self._index))
        pinned, alphabet = palette.pinned(self._index), self._alphabet()
        found = list(dict.fromkeys(pinned + palette.in_use(self._catalogue.lines(), alphabet)))
        if query := request.text("query").strip():
            found = palette.find(query, found)
        return [
            {
                "text": text,
                "name": ", ".join(map(unicode_name, text)),
                "pinned": text in pinned,
                "new": bool(alphabet and alphabet.speller.missing(text)),
            }
            for text in found[:200]
        ]

    def pin(self, request: Request) -> None:
        self._catalogue.require_inside(palette.palette_file(self._index))
        wanted = request.field("wanted", bool)
        palette.pin(self._index, request.text("text"), wanted=wanted)

    def train(self, request: Request) -> object:
        (self._training.start if request.field("wanted", bool) else self._training.stop)()
        return self._state()

    def _save(self, change: Request) -> object:
        name = change.field("name", str)
        entry, seen = change.entry("entry"), change.entry("seen")
        try:
            _require_savable(entry)
            return {"line": self._describe(self._catalogue.save(name, entry, seen=seen))}
        except ChangedOnDiskError:
            return {"theirs": self._describe(self._catalogue.line(name))}
        except OcrtrainError as error:
            return {"error": str(error)}

    def _describe(self, line: FolderLine) -> object:
        return describe(line, self._training.reader) | {"hints": self._hints(line, line.text)}

    def _hints(self, line: FolderLine, text: str) -> object:
        hints = hints_for(text, line.truth, self._catalogue.usage, self._alphabet())
        return [hint._asdict() for hint in hints]

    def _state(self) -> object:
        catalogue, training = self._catalogue, self._training
        problems = list(dict.fromkeys(catalogue.problems.values()))
        return {
            "counts": {
                view: catalogue.counts[view] for view in ("todo", "done", "aligned", "aside")
            },
            "complete": catalogue.complete.is_set(),
            "leftOut": len(catalogue.problems),
            "problems": problems[:_MOST_PROBLEMS_TOLD],
            "model": training.reader.path.name if training.reader else None,
            "trained": training.output.name if training.output.exists() else None,
            "training": dataclasses.asdict(training.progress),
        }

    def _alphabet(self) -> Alphabet | None:
        return reader.model.alphabet if (reader := self._training.reader) else None


def _require_savable(entry: Entry) -> None:
    from ocrtrain.data.corpus import MAX_TEXT_LENGTH  # which the first screen need not wait for

    if (length := len(entry.text or "")) > MAX_TEXT_LENGTH:
        raise UsageError(f"A line may have {MAX_TEXT_LENGTH:,} characters, not {length:,}.")
    if entry.text and not normalise(entry.text) and entry.status == Status.TYPED:
        raise UsageError("The text leaves no ink. Type it, or set the line aside.")
