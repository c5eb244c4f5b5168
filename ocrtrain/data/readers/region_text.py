"""Text that was typed for a whole region, while some or all of its lines have none."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np

from ocrtrain.data.readers.description import printed_hyphen
from ocrtrain.layout.page import TextLine
from ocrtrain.text.normalise import normalise

# The characters of one row may be this many times as wide as those of another.
_WIDTH_TOLERANCE = 2
_SHORT_ROW = 8


def with_region_text(region: TextLine, lines: list[TextLine]) -> list[TextLine | None]:
    """The region and then its lines, with None for each that is no longer needed.

    Each row of the region's text goes to its line if they pair off. Otherwise the region keeps the
    rows that no line has, and stands for the lines that have no text.
    """
    if not lines:
        return [region]
    rows = [row for row in map(_plain, region.text.splitlines()) if row]
    own = Counter(text for line in lines if (text := _plain(line.text)))
    spare = Counter(rows) - own
    # A region's text that disagrees with its lines' texts is an older version of them.
    if not spare or own.total() == len(lines) or own - Counter(rows):
        return [None, *lines]
    if paired := _paired(rows, lines):
        return [
            None,
            *(
                line if _plain(line.text) else replace(line, text=row, author=region.author)
                for line, row in zip(lines, paired, strict=True)
            ),
        ]
    rest = replace(region, text="\n".join(spare.elements()))
    return [rest, *(line if _plain(line.text) else None for line in lines)]


def _plain(text: str) -> str:
    return normalise(printed_hyphen(text))


def _paired(rows: list[str], lines: list[TextLine]) -> list[str] | None:
    """The row of each line, or None if their numbers, texts or widths disagree."""
    if len(rows) != len(lines):
        return None
    row_of = dict(zip(_top_to_bottom(lines), rows, strict=True))
    paired = [row_of[number] for number in range(len(lines))]
    if any(_plain(line.text) not in ("", row) for line, row in zip(lines, paired, strict=True)):
        return None
    return paired if _widths_agree(paired, lines) else None


def _widths_agree(rows: list[str], lines: list[TextLine]) -> bool:
    """Whether longer rows have longer lines. Boxes that all span the column tell nothing."""
    places = [line.outline if len(line.outline) else line.baseline for line in lines]
    lengths = [float(np.ptp(place, axis=0).max()) if len(place) else 0 for place in places]
    if min(lengths) >= 0.97 * max(lengths):
        return True
    # A short row in a short line says too little about the width of its characters.
    advances = [
        length / len(row)
        for row, length in zip(rows, lengths, strict=True)
        if length and (len(row) >= _SHORT_ROW or length > 0.5 * max(lengths))
    ]
    return max(advances) <= _WIDTH_TOLERANCE * min(advances)


def _top_to_bottom(lines: list[TextLine]) -> list[int]:
    """The order of the lines from the top, since editors store them as they were drawn.

    Lines that are turned, or are not in one column, keep their stored order.
    """
    stored = list(range(len(lines)))
    places = [line.outline if len(line.outline) else line.baseline for line in lines]
    if not all(map(len, places)) or any(45 < line.angle % 360 < 315 for line in lines):
        return stored
    order = sorted(stored, key=lambda number: places[number][:, 1].mean())
    for upper, lower in itertools.pairwise(places[number] for number in order):
        if lower[:, 1].mean() - upper[:, 1].mean() <= 0.3 * np.ptp(upper[:, 1]):
            return stored
    return order
