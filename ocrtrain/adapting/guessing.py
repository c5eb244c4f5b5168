"""A model's own best guess at each line: a vote among its readings of the image, varied.

Errors differ from one variation to the next, so the vote is better than any single reading, and
how far they agree says how sure it is.
"""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from ocrtrain.adapting.book import BookLine
from ocrtrain.adapting.segments import shared_spaces, split_at
from ocrtrain.adapting.vocabulary import Vocabulary
from ocrtrain.arrays import Pixels
from ocrtrain.compiled.availability import kernels_work
from ocrtrain.data.audit import input_form
from ocrtrain.network.model import Model
from ocrtrain.recognition.decoding import Reading
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers

# A reading with no character below this confidence is not worth varying.
_BEYOND_DOUBT = 0.97
_LINES_AT_ONCE = 48
_SIGNS = regex.compile(r" ?[^\p{L}\p{M} ]+ ?")


class Guess(NamedTuple):
    text: str
    # The share of the characters that lie in words on which most readings agree.
    agreement: float
    # Of the plain reading, from 0 to 1.
    confidence: float


def guess_lines(
    model: Model,
    lines: Sequence[BookLine],
    workers: Workers,
    *,
    vocabulary: Vocabulary,
    views: int,
    use_first: bool,
) -> Iterator[Guess]:
    """With `use_first`, `tesseract`'s own reading votes too. It had the help of a dictionary."""
    recogniser, form = Recogniser(model, workers), input_form(model.network)

    def varied(number: int, view: int) -> Pixels:
        from ocrtrain.images.augmentation import augment  # needs numba

        pixels = lines[number].image()
        height = form.scaled_height(len(pixels))
        return augment(pixels, height, seed=number * views + view)

    for start in range(0, len(lines), _LINES_AT_ONCE):
        numbers = range(start, min(start + _LINES_AT_ONCE, len(lines)))
        plain = dict(zip(numbers, recogniser.read(lines[n].image for n in numbers), strict=True))
        votes = {n: [reading.text] for n, reading in plain.items()}
        doubted = [n for n in numbers if _is_doubted(plain[n]) and kernels_work()]
        wanted = [(n, view) for n in doubted for view in range(views)]
        others = recogniser.read(functools.partial(varied, n, view) for n, view in wanted)
        for (number, _), reading in zip(wanted, others, strict=True):
            votes[number].append(reading.text)
        for number in numbers:
            place = lines[number].place
            first = [place.found.text] if place else []
            voters = first + votes[number] if use_first and number in doubted else votes[number]
            text, agreement = vote(voters, vocabulary, suggestions=first)
            yield Guess(text, agreement, plain[number].confidence)


def _is_doubted(reading: Reading) -> bool:
    return min((c.confidence for c in reading.characters), default=0) < _BEYOND_DOUBT


def vote(
    readings: Sequence[str], vocabulary: Vocabulary, suggestions: Sequence[str] = ()
) -> tuple[str, float]:
    """The text and its agreement, word by word. The earlier reading wins a tie.

    A winner that is no word gives way to a near loser, or to one of the `suggestions`, that is.
    """
    texts = [*readings, *suggestions]
    spaces = [shared_spaces(texts[0], text) for text in texts]
    common = sorted(set(spaces[0]).intersection(*spaces))
    splits = [
        split_at(text, [places[space] for space in common])
        for text, places in zip(texts, spaces, strict=True)
    ]
    chosen, agreed = [], 0
    for column in zip(*splits, strict=True):
        ranking = Counter(column[: len(readings)]).most_common()
        winner, votes = ranking[0]
        rivals = (*(text for text, _ in ranking), *column)
        word = next((r for r in rivals if r in vocabulary and _is_near(r, winner)), winner)
        chosen.append(word)
        agreed += len(word) * (2 * votes > len(readings))
    return " ".join(chosen), agreed / max(1, sum(map(len, chosen)))


def _is_near(rival: str, winner: str) -> bool:
    """A dictionary has no say in punctuation or the spaces around it."""
    has_same_signs = _SIGNS.findall(rival) == _SIGNS.findall(winner)
    return has_same_signs and Levenshtein.distance(rival, winner) <= min(2, len(winner) // 3)
