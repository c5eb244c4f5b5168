"""The running error on the training lines."""

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.training.measures import Measures

_WINDOW = 1000


class Tally:
    def __init__(self, recent: Floats | None = None) -> None:
        rows = np.asarray(() if recent is None else recent, np.float32)
        self._recent = rows.reshape(-1, len(Measures._fields))

    def add(self, rows: Floats) -> None:
        """Each row has the fields of `Measures`."""
        self._recent = np.concatenate([self._recent, rows], dtype=np.float32)[-_WINDOW:]

    def array(self) -> Floats:
        return self._recent

    def means(self) -> Measures:
        return Measures(*self._recent.mean(axis=0).tolist()) if len(self._recent) else Measures()
