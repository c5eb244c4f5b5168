"""How well the lines of a layout fit a page's ink, if their coordinates are read in some way."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.images.cutting import Mask, ink_of, mask_of, median_colour
from ocrtrain.text.order import to_visual

# The page is thinned out until its longer side has about this many pixels.
_SIDE = 1000
_MOST_LINES_MEASURED = 10
# The share of cut ink below which outlines count as perfect, and the weight of its logarithm.
_LEAST_CUT, _CUT_WEIGHT = 0.002, 2.0
# In Arabic and in much handwriting, spaces are no wider than other gaps. The evidence is then
# negative wherever the lines are put, so its size is capped.
_LEAST_EVIDENCE = -2.0
# Widths of characters, where an ordinary small letter has 1.
_WIDTHS = dict.fromkeys(" .,:;'’!|()-/ſfijlrtI", 0.6) | dict.fromkeys("mwMW", 1.5)
_CAPITAL_WIDTH = 1.3
# How far from its expected place a space usually lies, in letters, and how often it is not found.
_SPREAD, _SHARE_NOT_FOUND = 0.7, 0.25


class PlacedText(NamedTuple):
    outline: Floats
    text: str


class Fit(NamedTuple):
    # Ink just outside the outlines, per pixel of it inside. Wrong outlines cut through letters.
    cut_share: float
    # The log of how much likelier the gaps in the ink are under the lines' texts than by chance.
    spaces_evidence: float

    @property
    def score(self) -> float:
        """For comparing two placings of the same lines. A difference of 2 is clear."""
        return max(self.spaces_evidence, _LEAST_EVIDENCE) - _CUT_WEIGHT * math.log(self.cut_share)


class InkMap:
    """A page's ink, at a resolution that still shows the spaces between words."""

    def __init__(self, page: Pixels) -> None:
        self._step = max(1, max(page.shape[:2]) // _SIDE)
        small = np.ascontiguousarray(page[:: self._step, :: self._step])
        sample = small[::4, ::4]
        self._ink = ink_of(small, median_colour(sample.reshape(-1, *sample.shape[2:])))

    def fit(self, lines: Sequence[PlacedText]) -> Fit:
        return Fit(self._cut_share(lines), self._spaces_evidence(lines))

    def _cut_share(self, lines: Sequence[PlacedText]) -> float:
        covered = mask_of([line.outline / self._step for line in lines], self._ink.shape)
        near, reach = covered.copy(), max(1, 3 // self._step)
        near[reach:] |= covered[:-reach]
        near[:-reach] |= covered[reach:]
        near[:, reach:] |= covered[:, :-reach]
        near[:, :-reach] |= covered[:, reach:]
        inside = np.count_nonzero(self._ink & covered)
        outside = np.count_nonzero(self._ink & near) - inside
        return float(np.clip((outside + 1) / (inside + 1), _LEAST_CUT, 1))

    def _spaces_evidence(self, lines: Sequence[PlacedText]) -> float:
        spaced = [line for line in lines if len(line.outline) > 2 and " " in line.text.strip()]
        sample = spaced[:: len(spaced) // _MOST_LINES_MEASURED + 1]
        return sum(_evidence_of_line(self._within(line.outline), line.text) for line in sample)

    def _within(self, outline: Floats) -> Mask:
        corners = outline / self._step
        left, top = np.maximum(corners.min(axis=0), 0).astype(int)
        right, bottom = np.maximum(corners.max(axis=0) + 1, 0).astype(int)
        ink = self._ink[top:bottom, left:right]
        return ink & mask_of([corners - (left, top)], ink.shape) if ink.size else ink


def _evidence_of_line(ink: Mask, text: str) -> float:
    """Compares the places of the line's widest gaps with those that its spaces should have."""
    if len(ink) > ink.shape[1]:  # The line is turned, or vertical.
        return 0
    text = to_visual(" ".join(text.split())[:500], None)
    widths = np.array([_WIDTHS.get(c, _CAPITAL_WIDTH if c.isupper() else 1) for c in text])
    expected = (np.cumsum(widths) - widths / 2)[[c == " " for c in text]]
    # The edges of an outline often catch scraps of the neighbouring lines.
    margin = len(ink) // 6
    inked = np.flatnonzero(ink[margin : len(ink) - margin].any(axis=0))
    sizes = np.diff(inked)
    widest = np.argsort(-sizes, kind="stable")[: len(expected)]
    widest = widest[sizes[widest] > 1]
    if not len(widest) or not len(expected):
        return len(expected) * math.log(_SHARE_NOT_FOUND)
    found = (inked[widest] + sizes[widest] / 2 - inked[0]) * widths.sum() / np.ptp(inked)
    distances = np.abs(expected[:, None] - found).min(axis=1)
    density = np.exp(-0.5 * (distances / _SPREAD) ** 2) / (_SPREAD * math.sqrt(2 * math.pi))
    by_chance = len(expected) / widths.sum()
    return float(np.log(_SHARE_NOT_FOUND + (1 - _SHARE_NOT_FOUND) * density / by_chance).sum())
