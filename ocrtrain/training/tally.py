"""The running error on the training lines, by the measures of Tesseract's log."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.scoring.rates import bag_error, bag_word_error

_WINDOW = 1000
_SPACE = 0


class Measures(NamedTuple):
    """All but the loss are in percent."""

    rms: float = 0.0
    delta: float = 0.0
    bcer: float = 0.0
    bwer: float = 0.0
    loss: float = 0.0


def collapse(best_codes: Integers, null: int) -> list[int]:
    """Greedy decoding."""
    counts = best_codes != null
    counts[1:] &= best_codes[1:] != best_codes[:-1]
    codes: list[int] = best_codes[counts].tolist()
    return codes


def measure(
    labels: Sequence[int], read: Sequence[int], *, rms: float, delta: float, loss: float
) -> Measures:
    bcer = bwer = 0.0
    if read != labels:
        truth, reading = ("".join(map(chr, codes)) for codes in (labels, read))
        bcer, bwer = bag_error(labels, read), bag_word_error(_words(truth), _words(reading))
    return Measures(100 * rms, 100 * delta, 100 * bcer, 100 * bwer, loss)


def _words(codes: str) -> list[str]:
    return list(filter(None, codes.split(chr(_SPACE))))


class Tally:
    def __init__(self, recent: Floats | None = None) -> None:
        rows = np.asarray(() if recent is None else recent, np.float32)
        self._recent = rows.reshape(-1, len(Measures._fields))

    def add(self, lines: Iterable[Measures]) -> None:
        added = np.fromiter(itertools.chain.from_iterable(lines), np.float32)
        self._recent = np.append(self._recent, added).reshape(-1, len(Measures._fields))[-_WINDOW:]

    def array(self) -> Floats:
        return self._recent

    def means(self) -> Measures:
        return Measures(*self._recent.mean(axis=0).tolist()) if len(self._recent) else Measures()
