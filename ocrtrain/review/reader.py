"""Reads lines with a model, to mark doubts in drafts and to find slips in saved texts.

The engine takes seconds to import, so each method imports it when it is first called.
"""

import contextlib
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ocrtrain.book.folder import FolderLine
from ocrtrain.data.line import Line
from ocrtrain.errors import OcrtrainError
from ocrtrain.formats.models import load_model
from ocrtrain.images.loading import decode, too_wide
from ocrtrain.network.layers import require_runnable
from ocrtrain.runtime.files import read_bytes
from ocrtrain.scoring.rates import differences
from ocrtrain.text.normalise import normalise

# A saved text counts as contradicted if the natural logarithm of the model's odds for its own
# reading, against that text, is at least this.
_LEAST_EVIDENCE = 3
# If this many lines differ from the model in the same way, the model is wrong, not the typist.
_LINES_OF_HABIT = 4

# The characters that were read, each with its confidence.
ReadCharacters = list[tuple[str, float]]


class Judgement(NamedTuple):
    """What the model reads in a line that has a saved text."""

    truth: str
    reading: str
    # The log odds for the reading. 0 if the model does not contradict the text.
    evidence: float


class ModelReader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.model = load_model(path)
        require_runnable(self.model.network, path)
        self.readings: dict[str, ReadCharacters] = {}
        self._judgements: dict[str, Judgement] = {}
        self._lock = threading.Lock()

    def read(self, lines: Sequence[FolderLine]) -> None:
        """Reads the lines that are not in `readings` yet, and adds them to it."""
        from ocrtrain.recognition.recogniser import Recogniser
        from ocrtrain.runtime.workers import Workers

        with self._lock:
            if not (unread := _loaded(line for line in lines if line.name not in self.readings)):
                return
            with Workers(1) as workers:
                images = (line.image.copy for line in unread)
                readings = Recogniser(self.model, workers).read(images)
                for line, reading in zip(unread, readings, strict=True):
                    self.readings[line.source] = [
                        (character, found.confidence)
                        for found in reading.characters
                        for character in normalise(found.text) or " "
                    ]

    def unjudged(self, lines: Iterable[FolderLine]) -> list[FolderLine]:
        return [line for line in lines if line.truth and not self.judgement(line)]

    def judge(self, lines: Sequence[FolderLine]) -> None:
        from ocrtrain.data.corpus import load_corpus
        from ocrtrain.runtime.workers import Workers
        from ocrtrain.scoring.suspects import find_suspects

        judgements = {line.name: Judgement(line.text, line.text, 0) for line in lines}
        with self._lock, Workers(1) as workers:
            for found in find_suspects(self.model, load_corpus(_loaded(lines), workers), workers):
                if found.evidence >= _LEAST_EVIDENCE:
                    judgements[found.source] = Judgement(found.truth, found.reading, found.evidence)
        self._judgements |= judgements

    def judgement(self, line: FolderLine) -> Judgement | None:
        judgement = self._judgements.get(line.name)
        return judgement if judgement and judgement.truth == line.truth else None

    def contradicted(self, lines: Iterable[FolderLine]) -> list[FolderLine]:
        """The judged lines that probably have a slip, the likeliest first."""
        found = [
            (line, judgement.evidence, {(a, b) for a, b in differences(*judgement[:2]) if a != b})
            for line in lines
            if (judgement := self.judgement(line)) and judgement.evidence
        ]
        counts = Counter(change for _, _, changes in found for change in changes)
        # A slip makes one difference. Many differences mean that the model finds the line hard.
        found.sort(key=lambda item: -item[1] / len(item[2]))
        return [
            line for line, _, changes in found if any(counts[c] < _LINES_OF_HABIT for c in changes)
        ]


def _loaded(lines: Iterable[FolderLine]) -> list[Line]:
    """The lines with their pixels. Unusable images are skipped; the page marks their rows."""
    loaded = []
    for line in lines:
        with contextlib.suppress(OcrtrainError):
            pixels = decode(read_bytes(line.image), line.image)
            if not too_wide(pixels.shape[1], pixels.shape[0]):
                loaded.append(Line(pixels, line.text, line.name))
    return loaded
