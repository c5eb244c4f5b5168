"""Divides a page at its gutters into blocks, in reading order.

A gutter may part two columns, or the text from the notes in its margin. It may also run between
the numbers, titles and prices of a catalogue, whose rows are read across it.
"""

import enum
from typing import NamedTuple

import numpy as np

from ocrtrain.images.cutting import Mask
from ocrtrain.layout.grouping import count_near, members, quantile
from ocrtrain.segmenting.clusters import Clusters
from ocrtrain.segmenting.gutters import WIDE, Gutter

# All lengths here are in type sizes. Most phrases of a column, or of notes, are at least this long.
# The cells of a column of numbers are shorter.
_NARROWEST_COLUMN, _NARROWEST_NOTE = 6.5, 2.6
# A white band of this height across all columns may end them.
_BREAK = 0.6
# Two rows of notes whose middles are farther apart than this belong to different notes.
_NOTE_GAP = 2
# A gutter that is no wider than a space needs this score: about ten rows that end at it.
_SURE_SCORE = 28


class TextBlock(NamedTuple):
    clusters: Clusters
    is_note: bool = False


class _Parts(enum.Enum):
    COLUMNS = enum.auto()
    NOTES_FROM_TEXT = enum.auto()
    NOTHING = enum.auto()


def blocks_of(
    clusters: Clusters, gutters: list[Gutter], size: float, *, right_to_left: bool
) -> list[TextBlock]:
    """The page's blocks of text in reading order.

    Notes come after the text that they stand beside.
    """

    def divide(part: Clusters, gutters: list[Gutter]) -> list[TextBlock]:
        if not part:
            return []
        top, bottom = part.middle.min(), part.middle.max()
        gutters = [gutter for gutter in gutters if gutter.y[0] < bottom and gutter.y[-1] > top]
        splits = [_around(part, gutter, size) for gutter in gutters]
        # The gutter with the least text above and below it is tried first, since dividing the page
        # there cuts no other gutter in two.
        left_out = [round(10 * np.mean(above | below)) for above, _, _, below in splits]
        for number in np.argsort(left_out, kind="stable"):
            gutter, (above, left, right, below) = gutters[number], splits[number]
            if not (left.any() and right.any()):
                continue
            narrow, wide = sorted((left, right), key=lambda side: _length(part.take(side), size))
            rest = gutters[:number] + gutters[number + 1 :]
            match _what_it_parts(part.take(narrow), part.take(wide), gutter, size):
                case _Parts.COLUMNS:
                    sides = (right, left) if right_to_left else (left, right)
                    pieces = (part.take(piece) for piece in (above, *sides, below))
                    return [block for piece in pieces for block in divide(piece, rest)]
                case _Parts.NOTES_FROM_TEXT:
                    return [*divide(part.take(~narrow), rest), *_notes(part.take(narrow), size)]
        return [TextBlock(part)]

    return sorted(divide(clusters, gutters), key=lambda block: block.is_note)


def _notes(margin: Clusters, size: float) -> list[TextBlock]:
    """Divides a margin into single notes. A blank row ends a note."""
    levels = np.sort(margin.middle)
    starts = levels[1:][np.diff(levels) > _NOTE_GAP * size]
    note = np.searchsorted(starts, margin.middle, side="right")
    return [TextBlock(margin.take(own), is_note=True) for own in members(note)]


def _around(clusters: Clusters, gutter: Gutter, size: float) -> tuple[Mask, Mask, Mask, Mask]:
    """What is above, left of, right of and below the gutter, which goes on as far as it can."""
    y, offsets = clusters.middle, gutter.offsets(clusters)
    is_right = offsets > 0
    crosses = abs(offsets) < clusters.boxes.width / 2 - 0.3 * size
    firsts, widths = gutter.widths(clusters, size)
    obstacles = np.append(y[crosses], firsts.middle[widths < WIDE])
    top, bottom = gutter.y[0] - size / 2, gutter.y[-1] + size / 2
    top = min(top, obstacles[obstacles < top].max(initial=-np.inf) + size / 2)
    bottom = max(bottom, obstacles[obstacles > bottom].min(initial=np.inf) - size / 2)
    if _has_running_head(clusters, size):
        top = max(top, y.min() + size / 2)
    beside = (y >= top) & (y <= bottom)
    return y < top, beside & ~is_right, beside & is_right, y > bottom


def _has_running_head(clusters: Clusters, size: float) -> bool:
    """Whether the top row stands apart and is not full. It then belongs to no column."""
    boxes, is_first = clusters.boxes, clusters.middle < clusters.middle.min() + size / 2
    if is_first.all():
        return False
    is_apart = boxes.top[~is_first].min() > boxes.bottom[is_first].max() + _BREAK * size
    return bool(is_apart and boxes.width[is_first].sum() < 0.6 * boxes.union().width)


def _length(side: Clusters, size: float) -> float:
    """The length of the side's longer phrases, in type sizes."""
    widths = side.boxes.around(side.phrases(size)).width
    return quantile(widths, widths) / size


def _what_it_parts(narrow: Clusters, wide: Clusters, gutter: Gutter, size: float) -> _Parts:
    if not (_is_flush(narrow, gutter, size) or _is_flush(wide, gutter, size)):
        return _Parts.NOTHING
    is_long = gutter.score > _SURE_SCORE
    length, full_length = _length(narrow, size), _length(wide, size)
    if length > max(_NARROWEST_COLUMN, 0.33 * full_length) or length > 0.7 * full_length > 3:
        is_gutter = (gutter.is_wide or is_long) and _stand_side_by_side(narrow, wide, size)
        return _Parts.COLUMNS if is_gutter else _Parts.NOTHING
    if narrow.boxes.union().width > 0.6 * wide.boxes.union().width:
        return _Parts.NOTHING
    is_level = _is_level(narrow, wide, size)
    is_smaller = _letter_height(narrow) < 0.85 * _letter_height(wide)
    is_sparse = len(np.unique(narrow.ridge)) < 0.7 * len(np.unique(wide.ridge))
    is_wordy = length > _NARROWEST_NOTE and np.ptp(narrow.middle) > size / 2
    if not (gutter.is_wide or is_long or is_smaller):
        return _Parts.NOTHING
    if not is_level or (is_wordy and (is_smaller or (is_sparse and _is_justified(wide, size)))):
        return _Parts.NOTES_FROM_TEXT
    return _Parts.NOTHING


def _is_flush(side: Clusters, gutter: Gutter, size: float) -> bool:
    """Whether a good part of its rows begin or end at the gutter."""
    along = gutter.is_beside(side, size)
    distance = abs(gutter.offsets(side)) - side.boxes.width / 2
    flush = len(np.unique(side.ridge[along & (distance < size / 2)]))
    rows = np.count_nonzero(np.diff(np.sort(side.middle[along])) > 0.4 * size) + 1
    return flush >= max(3, 0.4 * rows)


def _stand_side_by_side(first: Clusters, second: Clusters, size: float) -> bool:
    """Whether both have ink at the same heights. Centred headings and short entries take turns."""
    return any(
        np.mean(count_near(one.middle, other.middle, 0.8 * size) > 0) > 0.5
        for one, other in ((first, second), (second, first))
    )


def _is_level(narrow: Clusters, wide: Clusters, size: float) -> bool:
    """Whether most of `narrow` stands in the rows of `wide`. Figures stand a little higher."""
    rises = narrow.middle[:, None] - wide.middle
    distance = abs(narrow.boxes.x[:, None] - wide.boxes.x) + 30 * abs(rises)
    rise = rises[np.arange(len(rises)), distance.argmin(axis=1)]
    usual = np.clip(quantile(rise, narrow.area), -0.15 * size, 0.15 * size)
    return bool(np.average(abs(rise - usual) < 0.2 * size, weights=narrow.area) > 0.7)


def _letter_height(side: Clusters) -> float:
    return quantile(side.letter_height, side.boxes.width)


def _is_justified(side: Clusters, size: float) -> bool:
    """Whether most of its phrases are as long as the longest."""
    widths = side.boxes.around(side.phrases(size)).width
    return bool(np.mean(widths > np.quantile(widths, 0.9) - size) > 0.6)
