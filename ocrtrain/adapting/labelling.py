"""Decides what each line teaches in a round: its truth, a guess, that it is no text, or nothing."""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrtrain.adapting.alignment import Doubt
from ocrtrain.adapting.book import BookLine
from ocrtrain.adapting.guessing import Guess
from ocrtrain.adapting.lessons import Lesson
from ocrtrain.training.setup.new_characters import repeats

# A guess is taught from this agreement and confidence on.
_SURE_AGREEMENT, _SURE_CONFIDENCE = 0.4, 0.85
# A speck is short, and neither `tesseract` at first nor this model is confident of it.
_SPECK_LENGTH, _SPECK_FIRST_CONFIDENCE, _SPECK_CONFIDENCE = 16, 0.5, 0.62
# Shares of the draws: the least that true lines get, and the most that specks do.
_TRUE_SHARE, _SPECK_SHARE = 0.4, 0.04
_MOST_REPEATS = 3
# These doubts arise from a blot or a faint hyphen as often as from a text that differs.
_SLIGHT_DOUBTS = (Doubt.UNCLEAR_HYPHEN, Doubt.EXTRA_INK, Doubt.MISSING_INK)
_SLIGHT_EDITS = 2


def is_sure(guess: Guess) -> bool:
    return guess.agreement >= _SURE_AGREEMENT and guess.confidence >= _SURE_CONFIDENCE


def choose_lessons(lines: Sequence[BookLine], guesses: Mapping[str, Guess]) -> list[Lesson]:
    true: list[Lesson] = []
    guessed: list[Lesson] = []
    specks: list[Lesson] = []
    for line in lines:
        lesson, guess = Lesson(line.name, line.image, "", line.place), guesses.get(line.name)
        if text := line.truth or (guess and _likely_label(line, guess)):
            true.append(lesson._replace(text=text))
        elif line.truth == "" or (guess and _is_speck(line, guess)):
            specks.append(lesson)
        elif guess and is_sure(guess):
            guessed.append(lesson._replace(text=guess.text))
    true_total = max(len(true), len(guessed) * _TRUE_SHARE / (1 - _TRUE_SHARE)) if true else 0
    speck_total = min(3 * len(specks), _SPECK_SHARE * (true_total + len(guessed)))
    return [
        *_weighing(true, true_total),
        *_weighing(guessed, len(guessed)),
        *_weighing(specks, speck_total),
    ]


def _weighing(lessons: Sequence[Lesson], total: float) -> list[Lesson]:
    """Those with rare characters get more of the `total`."""
    if not (lessons and total):
        return []
    texts = [lesson.text for lesson in lessons]
    weights = np.minimum(repeats(texts, set("".join(texts))), _MOST_REPEATS)
    shares = (total * weights / weights.sum()).tolist()
    return [lesson._replace(weight=share) for lesson, share in zip(lessons, shares, strict=True)]


def _likely_label(line: BookLine, guess: Guess) -> str | None:
    """Not sure enough to be stored as truth, but these hard lines teach most."""
    if not (line.doubtful and line.doubtful.label and line.doubtful.doubt in _SLIGHT_DOUBTS):
        return None
    is_near = Levenshtein.distance(line.doubtful.label, guess.text) <= _SLIGHT_EDITS
    return line.doubtful.label if is_near or not is_sure(guess) else None


def _is_speck(line: BookLine, guess: Guess) -> bool:
    if line.place is None or (line.doubtful and line.doubtful.label):
        return False
    first = line.place.found
    is_only_marks = not any(map(str.isalnum, first.text))
    return (
        len(first.text) <= _SPECK_LENGTH
        and (first.confidence < _SPECK_FIRST_CONFIDENCE or is_only_marks)
        and guess.confidence < _SPECK_CONFIDENCE
    )
