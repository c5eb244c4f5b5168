"""The running error on the training lines, by the measures of Tesseract's log."""

from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.scoring.rates import bag_error, bag_word_error

# rms, delta, BCER and BWER in percent, and the loss.
Measures = tuple[float, float, float, float, float]

_WINDOW = 1000
_SPACE = 0


def collapse(best_codes: Integers, null: int) -> list[int]:
    """Greedy decoding."""
    changes = np.concatenate([best_codes[:1], best_codes[1:][best_codes[1:] != best_codes[:-1]]])
    codes: list[int] = changes[changes != null].tolist()
    return codes


def measure(
    labels: Sequence[int], read: Sequence[int], rms: float, delta: float, loss: float
) -> Measures:
    words = (filter(None, "".join(map(chr, codes)).split(chr(_SPACE))) for codes in (labels, read))
    bwer = bag_word_error(*map(list, words))
    return 100 * rms, 100 * delta, 100 * bag_error(labels, read), 100 * bwer, loss


class Tally:
    def __init__(self, recent: Floats | None = None) -> None:
        self._recent: deque[Sequence[float]] = deque(
            [] if recent is None else recent.tolist(), _WINDOW
        )

    def add(self, lines: Iterable[Measures]) -> None:
        self._recent.extend(lines)

    def array(self) -> Floats:
        return np.array(self._recent, np.float32).reshape(-1, 5)

    def means(self) -> list[float]:
        means: list[float] = self.array().mean(axis=0).tolist() if self._recent else [0.0] * 5
        return means
