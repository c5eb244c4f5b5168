"""Divides the text of a whole document among its pages, by what was read on each."""

import re
from collections.abc import Sequence

import numpy as np

from ocrtrain.arrays import Integers

# Runs of this many characters are sought in each page's reading.
_RUN = 5
# A page more likely ends where a row of the text ends. Such a cut gets this bonus, which is
# measured in runs found.
_ROW_END_BONUS = 3.5


def divide_among_pages(rows: Sequence[str], readings: Sequence[str]) -> list[list[str]]:
    """The rows of each page, in order. A row is split if it runs on to the next page.

    The text is cut where most of its runs of characters come to lie on a page whose reading has
    them, so the order of the lines within a page plays no part.
    """
    text = "\n".join(rows) + "\n"
    cuts = np.array([0, *(match.end() for match in re.finditer(r"\s", text))])
    bonus = np.array([_ROW_END_BONUS * (text[cut - 1] == "\n") for cut in cuts.tolist()])
    runs, places = np.unique(_runs(text), return_inverse=True)
    # For each cut: the best score if the pages so far end there, and where the last of them began.
    best = np.where(cuts == 0, 0, -np.inf)
    starts = []
    for reading in readings:
        is_found = np.isin(runs, _runs(reading))[places]
        found_before = np.concatenate([[0], np.cumsum(is_found)])[cuts]
        opening = best - found_before
        most = np.maximum.accumulate(opening)
        start = np.maximum.accumulate(np.where(opening == most, np.arange(len(cuts)), 0))
        starts.append(start.astype(np.int32))
        best = most + found_before + bonus
    pages, end = [], len(cuts) - 1
    for start in reversed(starts):
        part, end = text[cuts[start[end]] : cuts[end]], start[end]
        pages.append([row.strip() for row in part.splitlines() if row.strip()])
    return pages[::-1]


def _runs(text: str) -> Integers:
    """For each character, a hash of the run that has it in the middle."""
    padding = " " * (_RUN // 2)
    padded = padding + text.replace("\n", " ") + padding
    codes = np.frombuffer(padded.encode("utf-32-le"), "<u4").astype(np.uint64)
    hashes = np.zeros(len(text), np.uint64)
    for offset in range(_RUN):
        hashes = hashes * np.uint64(1_114_117) + codes[offset : offset + len(text)]
    return hashes
