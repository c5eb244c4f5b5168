"""Learns a book in rounds: label the lines as well as the model can, train, and measure.

A better model guesses better and aligns more of the text, so later rounds have more to learn from.
"""

import functools
import logging
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ocrtrain.adapting.alignment import Alignment, Reference, align_folder
from ocrtrain.adapting.book import BookLine, with_alignment
from ocrtrain.adapting.events import Stage
from ocrtrain.adapting.guessing import Guess, guess_lines
from ocrtrain.adapting.labelling import choose_lessons, is_sure
from ocrtrain.adapting.options import AdaptOptions
from ocrtrain.adapting.progress import Progress
from ocrtrain.adapting.state import Standing, Verdict
from ocrtrain.adapting.teaching import teach
from ocrtrain.adapting.vocabulary import Vocabulary
from ocrtrain.adapting.yardstick import Yardstick, held_back_guesses, held_back_truth
from ocrtrain.formats.tesseract.dictionaries import WORDS, list_from_dawg
from ocrtrain.network.model import Model
from ocrtrain.pages.folder import LineFolder
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers

# Each round's share of the training.
_ROUND_SHARES = (0.2, 0.3, 0.5)

# A book with more lines gets more training in proportion, up to this scale.
_USUAL_SAMPLES, _LINES_OF_USUAL_BOOK, _MOST_SCALE = 6000, 1000, 4
# With fewer true lines than this, the model mainly teaches itself.
_FEWEST_TRUE_LINES = 5
# With fewer than this, every true line counts, and the last round learns the held-back ones too.
_PLENTY_OF_TRUE_LINES = 200
# To teach itself, a model must be sure of this share of a book's characters.
_LEAST_SURE_SHARE = 0.6
# Lines guessed at in a round, for a usual book; and the varied readings of each.
_GUESSED_LINES, _VIEWS_ALONE, _VIEWS_WITH_TRUTH = 400, 4, 2
# Larger steps learn faster, but a few lines or a model's own guesses do not bear them.
_RATE, _RATE_WITH_PLENTY = 0.0001, 0.0003

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rounds:
    """What stays the same from round to round."""

    options: AdaptOptions
    start: Model
    folder: LineFolder
    reference: Reference | None
    # The pages that the reference is for. None: all.
    pages: Container[str] | None
    workers: Workers
    progress: Progress

    def align(self, book: Sequence[BookLine]) -> tuple[list[BookLine], Alignment | None]:
        """By the drafts in the folder."""
        if self.reference is None:
            return list(book), None
        alignment = align_folder(self.folder, self.reference, self.pages)
        return with_alignment(book, alignment.lines), alignment

    def texts(self, model: Model, lines: Sequence[BookLine]) -> dict[str, str]:
        readings = Recogniser(model, self.workers).read(line.image for line in lines)
        return {line.name: reading.text for line, reading in zip(lines, readings, strict=True)}

    def redraft(self, model: Model, book: Sequence[BookLine]) -> None:
        lines = [line for line in book if line.in_folder]
        readings = Recogniser(model, self.workers).read(line.image for line in lines)
        counted = self.progress.counting(readings, "Reading the lines again", len(lines), "lines")
        self.folder.write_drafts(
            {line.name: (r.text, r.confidence) for line, r in zip(lines, counted, strict=True)}
        )

    def next_round(
        self, model: Model, standing: Standing, book: Sequence[BookLine]
    ) -> tuple[Model, Standing]:
        """If the round does harm, the model stays as it was and the verdict is final."""
        number, true_lines = standing.rounds, sum(bool(line.truth) for line in book)
        title = f"Round {number + 1} of {len(_ROUND_SHARES)}"
        is_last = number + 1 == len(_ROUND_SHARES)
        alone = true_lines < min(_FEWEST_TRUE_LINES, len(book))
        # A start model does not know the truth's conventions, so it does not guess beside it.
        guesses = self._guess(model, book, number, title, alone=alone) if alone or number else {}
        if alone and not number and _sure_share(guesses) < _LEAST_SURE_SHARE:
            return model, replace(standing, verdict=Verdict.TOO_POOR)
        yardstick = standing.yardstick or self._yardstick(book, guesses)
        has_few = true_lines < _PLENTY_OF_TRUE_LINES
        learns_all = is_last and yardstick.is_truth and has_few
        taught = [line for line in book if learns_all or line.name not in yardstick.texts]
        lessons = choose_lessons(taught, guesses)
        if not any(lesson.text for lesson in lessons):
            return model, replace(standing, verdict=Verdict.LEARNT if number else Verdict.TOO_POOR)
        samples = round(_ROUND_SHARES[number] * (self.options.max_iterations or _samples(book)))
        student = teach(
            model,
            lessons,
            samples=samples,
            learning_rate=_RATE if has_few else _RATE_WITH_PLENTY,
            seed=len(_ROUND_SHARES) * self.options.seed + number,
            workers=self.workers,
            on_progress=lambda n: self.progress(Stage(f"{title}: training", n, samples, "lines")),
        )
        after = self.texts(student, [line for line in book if line.name in yardstick.texts])
        standing = replace(standing, yardstick=yardstick)
        if yardstick.is_worse(after):
            log.warning("%s made the held-back lines read worse, and is undone.", title)
            return model, replace(standing, verdict=Verdict.LEARNT if number else Verdict.WORSE)
        return student, replace(
            standing,
            verdict=Verdict.LEARNT if is_last else Verdict.LEARNING,
            rounds=number + 1,
            after=standing.after if learns_all else after,
            learnt_held_back=learns_all,
            guessed_lines=sum(map(is_sure, guesses.values())),
        )

    def _guess(
        self, model: Model, book: Sequence[BookLine], number: int, title: str, *, alone: bool
    ) -> dict[str, Guess]:
        """At other lines in each round, if the book has many."""
        open_lines = [line for line in book if line.truth is None]
        order = np.random.default_rng([self.options.seed, number]).permutation(len(open_lines))
        most = _GUESSED_LINES * _samples(book) // _USUAL_SAMPLES
        lines = [open_lines[position] for position in sorted(order[:most])]
        views = _VIEWS_ALONE if alone else _VIEWS_WITH_TRUTH
        vocabulary = Vocabulary([self._dictionary, *(line.truth or "" for line in book)])
        guesses = guess_lines(
            model, lines, self.workers, vocabulary=vocabulary, views=views, use_first=alone
        )
        counted = self.progress.counting(guesses, f"{title}: guessing", len(lines), "lines")
        return {line.name: guess for line, guess in zip(lines, counted, strict=True)}

    @functools.cached_property
    def _dictionary(self) -> str:
        data, symbols = self.start.components.get(WORDS), self.start.alphabet.symbols
        return " ".join(list_from_dawg(data, symbols, "The start model")) if data else ""

    def _yardstick(self, book: Sequence[BookLine], guesses: Mapping[str, Guess]) -> Yardstick:
        truths = held_back_truth(book)
        texts = truths or held_back_guesses(guesses)
        before = self.texts(self.start, [line for line in book if line.name in texts])
        return Yardstick(texts, before, is_truth=bool(truths))


def _samples(book: Sequence[BookLine]) -> int:
    return round(_USUAL_SAMPLES * min(max(len(book) / _LINES_OF_USUAL_BOOK, 1), _MOST_SCALE))


def _sure_share(guesses: Mapping[str, Guess]) -> float:
    sure = sum(len(guess.text) * guess.agreement for guess in guesses.values() if is_sure(guess))
    return sure / max(1, sum(len(guess.text) for guess in guesses.values()))
