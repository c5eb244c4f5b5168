"""A model's second opinion on lines. The network is loaded on first use, which takes seconds."""

import contextlib
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ocrtrain.data.line import Line
from ocrtrain.errors import OcrtrainError
from ocrtrain.formats.models import load_model
from ocrtrain.images.loading import decode, too_wide
from ocrtrain.network.layers import require_runnable
from ocrtrain.pages.folder import FolderLine
from ocrtrain.runtime.files import read_bytes
from ocrtrain.scoring.rates import differences
from ocrtrain.text.normalise import normalise

# The model must find its own reading e to this power times likelier than the truth.
_LEAST_EVIDENCE = 3
# A difference that so many lines have is the model's habit, and no slip.
_HABIT = 4

# The characters that were read, each with its confidence.
Reading = list[tuple[str, float]]


class Verdict(NamedTuple):
    truth: str
    reading: str
    evidence: float


class Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.model = load_model(path)
        require_runnable(self.model.network, path)
        self.readings: dict[str, Reading] = {}
        self._verdicts: dict[str, Verdict] = {}
        self._lock = threading.Lock()

    def read(self, lines: Sequence[FolderLine]) -> None:
        """Adds to `readings`."""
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
        return [line for line in lines if line.truth and not self.verdict(line)]

    def judge(self, lines: Sequence[FolderLine]) -> None:
        from ocrtrain.data.corpus import load_corpus
        from ocrtrain.runtime.workers import Workers
        from ocrtrain.scoring.suspects import find_suspects

        verdicts = {line.name: Verdict(line.text, line.text, 0) for line in lines}
        with self._lock, Workers(1) as workers:
            for found in find_suspects(self.model, load_corpus(_loaded(lines), workers), workers):
                if found.evidence >= _LEAST_EVIDENCE:
                    verdicts[found.source] = Verdict(found.truth, found.reading, found.evidence)
        self._verdicts |= verdicts

    def verdict(self, line: FolderLine) -> Verdict | None:
        verdict = self._verdicts.get(line.name)
        return verdict if verdict and verdict.truth == line.truth else None

    def contradicted(self, lines: Iterable[FolderLine]) -> list[FolderLine]:
        """Among the judged ones, likeliest slip first."""
        found = [
            (line, verdict.evidence, {(a, b) for a, b in differences(*verdict[:2]) if a != b})
            for line in lines
            if (verdict := self.verdict(line)) and verdict.evidence
        ]
        counts = Counter(change for _, _, changes in found for change in changes)
        # A slip is one difference. Many in a line mean that it is hard to read.
        found.sort(key=lambda item: -item[1] / len(item[2]))
        return [line for line, _, changes in found if any(counts[c] < _HABIT for c in changes)]


def _loaded(lines: Iterable[FolderLine]) -> list[Line]:
    """Without those whose image is unusable. The page says so in the image's place."""
    loaded = []
    for line in lines:
        with contextlib.suppress(OcrtrainError):
            pixels = decode(read_bytes(line.image), line.image)
            if not too_wide(pixels.shape[1], pixels.shape[0]):
                loaded.append(Line(pixels, line.text, line.name))
    return loaded
