"""Which lines training draws, and how often: by type and by book, not by their number."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.formats.records import Records
from ocrtrain.images.loose_boxes import loosely_cut
from print_model.line_sets import read_line

# Their weights in the draws. The first five are the types of scans.toml.
SHARES = {
    "gothic": 0.15,
    "fraktur": 0.05,
    "old roman": 0.22,
    "modern": 0.12,
    "typewriter": 0.008,
    "rendered": 0.43,
    "reset": 0.22,
    "two rows": 0.4,
    "no text": 0.022,
}
# Tesseract's boxes are often far worse than those that augmentation makes, and pages dirtier.
_LOOSE_SHARE, _SPECKLED_SHARE = 0.16, 0.06


class StoredLine(NamedTuple):
    pixels: Pixels
    text: str
    kind: str


class Mixture:
    def __init__(
        self, sets_by_type: Mapping[str, Sequence[Path]], shares: Mapping[str, float] = SHARES
    ) -> None:
        self._sets: list[tuple[str, Records]] = []
        weights: list[float] = []
        for kind, paths in sets_by_type.items():
            sets = [Records(path) for path in paths]
            # A book of four times the lines has the same type, and is drawn twice as often.
            sizes = np.array([len(each) for each in sets]) ** (1 if kind == "rendered" else 0.5)
            self._sets += [(kind, each) for each in sets]
            weights += list(shares[kind] * sizes / sizes.sum())
        self._bounds = np.cumsum(weights)

    def stored_line(self, random: np.random.Generator) -> StoredLine:
        lot = random.uniform(0, self._bounds[-1])
        kind, records = self._sets[np.searchsorted(self._bounds, lot)]
        return StoredLine(*read_line(records, int(random.integers(len(records)))), kind)

    def line(self, random: np.random.Generator) -> tuple[Pixels, str, str]:
        pixels, text, kind = self.stored_line(random)
        # `tesseract` reads a line again, inverted, if it reads nothing there.
        if not text and random.random() < 0.5:
            pixels = 255 - pixels
        if text and kind != "two rows" and random.random() < _LOOSE_SHARE:
            pixels = loosely_cut(pixels, random)
        if text and random.random() < _SPECKLED_SHARE:
            pixels = _speckled(pixels, random)
        return pixels, text, "the mixture"


def _speckled(pixels: Pixels, random: np.random.Generator) -> Pixels:
    (height, width), speckled = pixels.shape, pixels.copy()
    for _ in range(random.poisson(random.uniform(0.5, 5) * width / height)):
        top, left = random.integers(height), random.integers(width)
        rows, columns = random.integers(1, 2 + height // 22, 2)
        speckled[top : top + rows, left : left + columns] = pixels.min()
    return speckled
