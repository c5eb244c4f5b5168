"""Error rates: Tesseract's measures that ignore order, and confidence intervals."""

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

# A 95 % interval reaches this many standard errors to each side.
_Z = 1.96


def bag_error(truth: Sequence[Hashable], reading: Sequence[Hashable]) -> float:
    """A line's BCER, from 0 to 1. It ignores order, and a substitution costs 2."""
    unmatched = len(truth) + len(reading) - 2 * _in_common(truth, reading)
    return min(1, unmatched / max(1, len(truth)))


def bag_word_error(truth: Sequence[Hashable], reading: Sequence[Hashable]) -> float:
    """A line's BWER, from 0 to 1: the share of the true words that were not read anywhere."""
    return (len(truth) - _in_common(truth, reading)) / max(1, len(truth))


def _in_common(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """How many items both have, in any order: the longest common subsequence, once sorted."""
    if first == second:
        return len(first)
    return LCSseq.similarity(sorted(first, key=hash), sorted(second, key=hash))


def differences(truth: Sequence[str], reading: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Both texts in aligned pieces. Neighbouring edits form one piece, as in m to rn."""
    steps = Levenshtein.opcodes(truth, reading)
    for _, group in itertools.groupby(steps, lambda step: step.tag == "equal"):
        run = list(group)
        yield (
            "".join(truth[run[0].src_start : run[-1].src_end]),
            "".join(reading[run[0].dest_start : run[-1].dest_end]),
        )


class Estimate(NamedTuple):
    """A rate in percent, and its 95 % interval."""

    value: float
    low: float
    high: float


def estimate_rate(counts: Sequence[float], lengths: Sequence[int]) -> Estimate:
    """Summed counts over summed lengths. Errors cluster, so the unit of sampling is the line."""
    total, lines = sum(lengths), len(lengths)
    rate = sum(counts) / total
    residuals = np.asarray(counts) - rate * np.asarray(lengths)
    spread = math.sqrt(residuals @ residuals * lines / (lines - 1)) / total if lines > 1 else 1.0
    return Estimate(100 * rate, 100 * (rate - _Z * spread), 100 * (rate + _Z * spread))


def estimate_difference(
    first: Sequence[float], second: Sequence[float], lengths: Sequence[int]
) -> Estimate:
    """The second model's rate less the first's, from their edits on the same lines."""
    return estimate_rate([b - a for a, b in zip(first, second, strict=True)], lengths)
