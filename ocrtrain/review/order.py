"""Sorts the lines to do, so that those from which a model would learn most come first.

A line scores for each of its features: its characters, its pairs of characters and its type size.
A feature scores less the more corrected lines have it already. The best line is taken, its
features are counted as covered, and so on.
"""

import itertools
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.book.folder import FolderLine, Status

# The best lines are chosen among this many. `LineFolder.scan` shuffles the pages, so its first
# lines come from all over the book.
SAMPLE = 1500
# This many are chosen by score. The others follow in reading order.
CHOSEN = 150

# A line's score is multiplied by this if the model is sure of it, and by 1 if it has no confidence.
# Low confidence is the only sign of a character that the model lacks, since no draft contains it.
_WEIGHT_OF_SURE = 0.1
_WEIGHT_OF_PAIRS = 0.3
# A line's score is multiplied by this for each line of its page that is already taken.
_SAME_PAGE = 0.97
# An image that is this many times taller than usual probably includes part of another line.
_TALLEST = 1.2


def is_to_do(line: FolderLine) -> bool:
    """An empty .gt.txt counts as still to do, since people make such files to type into."""
    return line.status == Status.DRAFT or line.truth == ""


def most_useful_first(scanned: Iterable[FolderLine]) -> list[FolderLine]:
    """The lines to do, sorted. `scanned` must be in the order of `LineFolder.scan`."""
    waiting: list[FolderLine] = []
    done: list[FolderLine] = []
    rest: list[FolderLine] = []
    for line in scanned:
        in_sample = len(waiting) + len(done) < SAMPLE or len(waiting) < CHOSEN
        if is_to_do(line):
            (waiting if in_sample else rest).append(line)
        elif in_sample:
            done.append(line)
    chosen = list(itertools.islice(_greedy(waiting, done), CHOSEN))
    names = {line.name for line in chosen}
    others = (line for line in waiting + rest if line.name not in names)
    return chosen + sorted(others, key=lambda line: line.name)


def _greedy(waiting: Sequence[FolderLine], done: Sequence[FolderLine]) -> Iterator[FolderLine]:
    if not waiting:
        return
    done = [line for line in done if line.truth]
    numbers: dict[str, int] = {}
    features = [
        np.array([numbers.setdefault(key, len(numbers)) for key in _features(line)], np.intp)
        for line in [*waiting, *done]
    ]
    flat = np.concatenate(features[: len(waiting)])
    starts = np.cumsum([0, *map(len, features[: len(waiting) - 1])])
    covered = np.zeros(len(numbers))
    for found in features[len(waiting) :]:
        covered[found] += 1
    weights = np.array([_WEIGHT_OF_PAIRS if len(key) == 2 else 1 for key in numbers])

    pages = np.unique([line.page or line.name for line in waiting], return_inverse=True)[1]
    given = Counter(line.page for line in done if line.page)
    worth = _usefulness(waiting) * _SAME_PAGE ** np.array([given[line.page] for line in waiting])
    left = np.ones(len(waiting), bool)
    while left.any():
        gains = np.add.reduceat((weights / (1 + covered))[flat], starts) * worth
        best = int(np.argmax(np.where(left, gains, -1)))
        yield waiting[best]
        left[best] = False
        covered[features[best]] += 1
        worth[pages == pages[best]] *= _SAME_PAGE


def _features(line: FolderLine) -> Iterable[str]:
    """Taken from the draft even for a corrected line, so that its misreadings count as covered."""
    text = f" {line.draft or line.text} "
    found = [*text, *map("".join, itertools.pairwise(text))]
    if line.place and line.place.line.ascent > 0:
        found.append(f"type size {round(3 * np.log2(line.place.line.ascent))}")
    return dict.fromkeys(found)


def _usefulness(lines: Sequence[FolderLine]) -> Floats:
    """A factor that is high for doubtful text, and low for specks and ornaments."""
    known = [line.confidence for line in lines if line.confidence is not None]
    usual = statistics.median(known) if known else 1.0
    sure = np.array([usual if line.confidence is None else line.confidence for line in lines])
    sure = np.nan_to_num(sure).clip(0, 1)
    doubt = _WEIGHT_OF_SURE + (1 - _WEIGHT_OF_SURE) * (1 - sure)
    legible = np.minimum(1, sure / max(0.01, 0.6 * usual)) ** 2
    like_text = np.array([_likeness_to_text(line.draft) for line in lines])
    result: Floats = doubt * legible * like_text * _well_cut(lines)
    return result


def _well_cut(lines: Sequence[FolderLine]) -> Floats:
    """A factor below 1 for images that are tall for their characters' width, as two lines are."""
    tallness = np.zeros(len(lines))
    for at, line in enumerate(lines):
        if line.place:
            left, top, right, bottom = line.place.crop
            across, along = sorted((bottom - top, right - left))
            tallness[at] = len(line.draft) * across / max(1, along)
    limit = _TALLEST * max(1, float(np.median(tallness)))
    result: Floats = (limit / np.maximum(tallness, limit)) ** 4
    return result


def _likeness_to_text(draft: str) -> float:
    """Near 0 for a draft of punctuation and lone letters, which is how ornaments are read."""
    in_words = sum(len(word) for word in draft.split() if sum(map(str.isalnum, word)) > 1)
    return min(1, 0.05 + in_words / max(1, 0.7 * len(draft))) ** 2
