"""How training lines were read, by the measures of Tesseract's log.

A whole batch is measured in one call without the GIL. The reference for BCER and BWER is rates.py.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.availability import inlined_if_possible, kernel_if_possible
from ocrtrain.engines.interface import LineResult

_SPACE = 0
# Words are compared by a hash. The factor is above every code, and the product fits in 63 bits.
_HASH_FACTOR, _HASH_LIMIT = 65_537, 2**46 - 21


class Measures(NamedTuple):
    """All but the loss are in percent."""

    rms: float = 0.0
    delta: float = 0.0
    bcer: float = 0.0
    bwer: float = 0.0
    loss: float = 0.0


RMS, DELTA, BCER, BWER, LOSS = range(len(Measures._fields))


class _Joined(NamedTuple):
    """The codes of several lines, end to end."""

    codes: Integers
    bounds: Integers  # (lines + 1,)

    @staticmethod
    def of(lines: Sequence[Integers]) -> "_Joined":
        bounds = np.array([0, *itertools.accumulate(map(len, lines))], np.int64)
        return _Joined(np.concatenate(lines, dtype=np.int64), bounds)


def collapse(best_codes: Integers, null: int) -> list[int]:
    """Greedy decoding."""
    return [code for code, _ in itertools.groupby(best_codes.tolist()) if code != null]


def measure(
    results: Sequence[LineResult], labels: Sequence[Integers], null: int, classes: int
) -> tuple[list[list[int]], Floats]:
    """For each line, its codes as `collapse` gives them; and a row with its `Measures`."""
    rows = np.empty((len(results), len(Measures._fields)))
    if not results:
        return [], rows
    rows[:, LOSS], best_codes, rows[:, RMS], rows[:, DELTA] = zip(*results, strict=True)
    read = _Joined.of(best_codes)
    _collapse_and_compare(read, _Joined.of(labels), null, classes, rows)
    rows[:, :LOSS] *= 100
    bounds = read.bounds.tolist()
    codes = read.codes[: bounds[-1]].tolist()
    return [codes[start:end] for start, end in itertools.pairwise(bounds)], rows


@inlined_if_possible
def _bag_error(truth: Integers, reading: Integers, balance: Integers) -> float:
    """`balance` has a zero for each code, before and after."""
    unmatched = len(truth) + len(reading)
    for code in truth:
        balance[code] += 1
    for code in reading:
        if balance[code]:
            balance[code], unmatched = balance[code] - 1, unmatched - 2
    for code in truth:
        balance[code] = 0
    return min(1.0, unmatched / max(1, len(truth)))


@inlined_if_possible
def _hash_words(codes: Integers, hashes: Integers) -> int:
    """Returns how many words there are."""
    count, in_word = 0, False
    for code in codes:
        if code != _SPACE:
            if not in_word:
                hashes[count], count = 0, count + 1
            hashes[count - 1] = (hashes[count - 1] * _HASH_FACTOR + code) % _HASH_LIMIT
        in_word = code != _SPACE
    return count


@kernel_if_possible
def _collapse_and_compare(
    read: _Joined, true: _Joined, null: int, classes: int, rows: Floats
) -> None:
    """`read` is collapsed in place. `rows` get BCER and BWER, from 0 to 1."""
    balance = np.zeros(classes, np.int64)
    true_words, read_words = (
        np.empty(len(true.codes), np.int64),
        np.empty(len(read.codes), np.int64),
    )
    start = kept = 0
    for line in range(len(rows)):
        last, end = null, read.bounds[line + 1]
        for code in read.codes[start:end]:
            if code != last and code != null:
                read.codes[kept], kept = code, kept + 1
            last = code
        start, read.bounds[line + 1] = end, kept
        reading = read.codes[read.bounds[line] : kept]
        truth = true.codes[true.bounds[line] : true.bounds[line + 1]]
        rows[line, BCER] = _bag_error(truth, reading, balance)
        words = missed = _hash_words(truth, true_words)
        for word in read_words[: _hash_words(reading, read_words)]:
            for i in range(missed):
                if true_words[i] == word:
                    true_words[i], missed = true_words[missed - 1], missed - 1
                    break
        rows[line, BWER] = missed / max(1, words)
