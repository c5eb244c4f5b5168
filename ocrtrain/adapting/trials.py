"""Tries models and settings in `tesseract` on a few pages, and keeps what reads most."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from ocrtrain.adapting.alignment import Reference
from ocrtrain.adapting.alignment.folding import fold
from ocrtrain.adapting.progress import Progress
from ocrtrain.errors import OcrtrainError
from ocrtrain.network.model import Model
from ocrtrain.pages.findings import Word
from ocrtrain.pages.scans import PageRef
from ocrtrain.pages.tesseract import Tesseract

_PAGES_FOR_MODELS, _PAGES_FOR_SETTINGS = 3, 4
_SAUVOLA = {"thresholding_method": "2"}
# Chance alone moves the score of a few pages by about half of this.
_CLEAR_GAIN = 1.01
_LETTERS = regex.compile(r"[\p{L}\p{M}\p{N}]+")

log = logging.getLogger(__name__)


class Trials(NamedTuple):
    pages: Sequence[PageRef]
    reference: Reference | None
    psm: int
    threads: int
    progress: Progress

    def best_model(self, models: Mapping[Path, Model]) -> Path:
        if len(models) == 1:
            return next(iter(models))
        sample = self._sample(_PAGES_FOR_MODELS)
        scores = {
            path: self._score(model, {}, sample, f"Trying {path.stem}")
            for path, model in models.items()
        }
        ranking = sorted(scores, key=lambda path: -scores[path])
        what = "in words that the text has" if self.reference else "weighted by confidence"
        log.info(
            "%s is the best start: on %d of the pages it reads the most characters, %s (%s).",
            ranking[0].stem,
            len(sample),
            what,
            ", ".join(f"{path.stem} {scores[path]:,.0f}" for path in ranking),
        )
        return ranking[0]

    def best_settings(self, model: Model) -> dict[str, str]:
        """One threshold for the whole page loses text in shadows; local ones find more specks."""
        sample, quick = self._sample(_PAGES_FOR_SETTINGS), model.as_int()
        usual = self._score(quick, {}, sample, "Trying the usual thresholding")
        local = self._score(quick, _SAUVOLA, sample, "Trying local thresholding")
        if local <= _CLEAR_GAIN * usual:
            return {}
        log.info(
            "Local thresholding finds more text on these pages (%s characters against %s), so "
            "the model's config gets `thresholding_method 2`.",
            f"{local:,.0f}",
            f"{usual:,.0f}",
        )
        return _SAUVOLA

    def _sample(self, count: int) -> list[PageRef]:
        """Evenly spread, which also passes over covers."""
        total, count = len(self.pages), min(count, len(self.pages))
        return [self.pages[(2 * number + 1) * total // (2 * count)] for number in range(count)]

    def _score(
        self, model: Model, settings: Mapping[str, str], pages: Sequence[PageRef], stage: str
    ) -> float:
        """About how many characters are read rightly. A bad page is reported when it is drafted."""
        with Tesseract(model, self.psm, settings) as tesseract:
            results = tesseract.read_all(pages, self.threads, self.progress.stop)
            found = [
                lines for _, lines in self.progress.counting(results, stage, len(pages), "pages")
            ]
        self.progress.require_not_stopped()
        lines = (line for page in found if not isinstance(page, OcrtrainError) for line in page)
        words = [word for line in lines for word in line.words]
        return _in_text(words, self.reference) if self.reference else _by_confidence(words)


def _in_text(words: Sequence[Word], reference: Reference) -> float:
    known = set(_LETTERS.findall(fold(reference.text)))
    parts = _LETTERS.findall(fold(" ".join(word.text for word in words)))
    return sum(len(part) for part in parts if len(part) > 1 and part in known)


def _by_confidence(words: Sequence[Word]) -> float:
    """Very doubtful words count against it, since they are what specks are read as."""
    return sum(sum(map(str.isalnum, word.text)) * (1.5 * word.confidence - 0.5) for word in words)
