"""Finds where a draft may be in a long text, by the rare runs of letters that both have."""

import math

import numpy as np
from numpy.typing import NDArray

from ocrtrain.labelling.alignment.folding import is_letter

# A run is this many bits longer than one that would be met once by chance. Language repeats
# itself far more than its letter counts say.
_SPARE_BITS = 7
_SHORTEST_RUN, _LONGEST_RUN = 2, 9
# Of a common run only so many places are looked at, which keeps the time for a line constant.
_MOST_PLACES = 24
# Runs whose places imply starts this close together speak for the same start.
_DRIFT = 6
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LOW_HALF = np.uint64(0xFFFFFFFF)


class SeedIndex:
    def __init__(self, folded: str) -> None:
        codes = _codes(folded)
        wanted = np.zeros(0x110000, bool)
        wanted[[ord(character) for character in set(folded) if is_letter(character)]] = True
        # The text's letters and digits alone, and where each is in the text.
        self.positions = np.flatnonzero(wanted[codes]).astype(np.int32)
        codes = codes[self.positions]
        self.letters = codes.tobytes().decode("utf-32-le")
        self._run = _run_length(codes)
        # Each run's hash in the high half and its place in the low, so that one sort does.
        self._entries = _hashes(codes, self._run)
        self._entries |= np.arange(len(self._entries), dtype=np.uint32)
        self._entries.sort()

    def starts(self, draft_letters: str, most: int) -> list[int]:
        """Where in `letters` the draft may start, the likeliest first."""
        hashes = _hashes(_codes(draft_letters), self._run)
        firsts = self._entries.searchsorted(hashes)
        counts = self._entries.searchsorted(hashes | _LOW_HALF, side="right") - firsts
        offsets, ranks = np.nonzero(np.arange(_MOST_PLACES) < counts[:, None])
        if not len(offsets):
            return []
        starts = (self._entries[firsts[offsets] + ranks] & _LOW_HALF).astype(np.int64) - offsets
        order = starts.argsort()
        starts, weights = starts[order], 1 / counts[offsets[order]]
        groups = np.flatnonzero(np.diff(starts, prepend=-math.inf) > _DRIFT)
        middles = (groups + np.append(groups[1:], len(starts))) // 2
        best = np.argsort(-np.add.reduceat(weights, groups), kind="stable")[:most]
        return [int(start) for start in starts[middles[best]]]


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


def _run_length(codes: NDArray[np.uint32]) -> int:
    """About six letters for a small book, and three characters for Chinese."""
    shares = np.unique(codes, return_counts=True)[1] / len(codes)
    bits_each = max(1.0, -float(shares @ np.log2(shares)))
    length = round((math.log2(len(codes) + 1) + _SPARE_BITS) / bits_each)
    return min(max(length, _SHORTEST_RUN), _LONGEST_RUN)


def _hashes(codes: NDArray[np.uint32], run: int) -> NDArray[np.uint64]:
    """Of each run, in the high half."""
    hashes = np.zeros(max(0, len(codes) - run + 1), np.uint64)
    for offset in range(run):
        hashes += codes[offset : offset + len(hashes)]
        hashes *= _MULTIPLIER
    hashes &= ~_LOW_HALF
    return hashes
