"""Cuts the ink along each ridge into clusters at its gaps. A cluster is mostly a word."""

from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.images.cutting import Mask
from ocrtrain.layout.grouping import greatest, least, mean, members, spans
from ocrtrain.layout.runs import Boxes, Runs
from ocrtrain.segmenting.ink import PageInk
from ocrtrain.segmenting.ridges import Tracks

# In type sizes: a wider gap ends a phrase.
PHRASE_GAP = 1.3
# In type sizes: how far punctuation may stand from a letter.
_FARTHEST_MARK = 0.5
# In type sizes. A longer row of dots leads to a price or a page number, and is no text.
_LONGEST_ELLIPSIS = 2.6
# In type sizes: a usual word with its space, and the least that a usual space is taken to be.
_WORD_LENGTH, _LEAST_SPACE = 2.6, 0.25
# A gap ends a cluster if it is this share of the page's usual space between words.
_LEAST_GAP = 0.45


class Clusters(NamedTuple):
    """Each array has a row for each cluster. They are sorted by ridge, and then from the left."""

    boxes: Boxes
    ridge: Integers
    area: Floats
    # The mean y of its ink.
    middle: Floats
    # These are means over its blobs. See `PageInk`.
    letter_height: Floats
    darkness: Floats
    paper: Floats
    # The usual gap between the words of its phrase.
    space: Floats
    # Its ink is `runs[first_run:past_run]`, of the runs that came with it.
    first_run: Integers
    past_run: Integers

    def __bool__(self) -> bool:
        return bool(len(self.ridge))

    def take(self, chosen: Integers | Mask) -> "Clusters":
        return Clusters(self.boxes.take(chosen), *(column[chosen] for column in self[1:]))

    def ink(self, runs: Runs) -> Runs:
        return runs.take(spans(self.first_run, self.past_run)[1])

    def gaps(self) -> Floats:
        """The gap before each cluster. It is infinite for the first on its ridge."""
        gaps = self.boxes.left - np.roll(self.boxes.right, 1).astype(float)
        return np.where(np.diff(self.ridge, prepend=-1) == 0, gaps, np.inf)

    def phrases(self, size: float) -> Integers:
        """The number of each cluster's phrase. A phrase is a row of clusters with no wide gap."""
        reach = PHRASE_GAP * np.maximum(size, self.letter_height)
        numbers: Integers = np.cumsum(self.gaps() > reach) - 1
        return numbers


def cluster(tracks: Tracks, ink: PageInk, letters: Mask, size: float) -> tuple[Clusters, Runs]:
    # With the ridges laid end to end, one sort puts all ink in the order of reading.
    stride = 2 * ink.rules.shape[1] + round(4 * size)
    order = np.argsort(tracks.ridge * stride + tracks.runs.left)
    runs, blob, ridge = tracks.runs.take(order), tracks.blob[order], tracks.ridge[order]
    start, end = ridge * stride + runs.left, ridge * stride + runs.right
    kept = np.flatnonzero(_are_near_letters(start, end, letters[blob], size))
    runs, blob, ridge = runs.take(kept), blob[kept], ridge[kept]

    gaps = start[kept] - np.append(-stride, np.maximum.accumulate(end[kept])[:-1])
    inner = gaps < PHRASE_GAP * size
    length = np.diff(start[kept], prepend=0)[inner].sum()
    space = _usual_space(gaps[inner & (gaps > 0)], length, size)
    begins = gaps > _LEAST_GAP * space
    number, first = np.cumsum(begins) - 1, np.flatnonzero(begins)
    heights = ink.boxes.height[blob]
    boxes = runs.boxes(number)
    clusters = Clusters(
        boxes=boxes,
        ridge=ridge[first],
        area=np.bincount(number, runs.length),
        middle=mean(number, runs.y + 0.5, runs.length),
        letter_height=np.minimum(mean(number, heights, runs.length / heights), boxes.height),
        darkness=mean(number, ink.darkness[blob], runs.length),
        paper=mean(number, ink.paper[blob], runs.length),
        space=np.full(len(first), space),
        first_run=first,
        past_run=np.append(first[1:], len(number)),
    )
    return clusters._replace(space=_spaces_by_phrase(clusters, size)), runs


def _are_near_letters(start: Integers, end: Integers, is_letter: Mask, size: float) -> Mask:
    """Keeps punctuation, and drops specks and leaders. Runs are in the order of their starts."""
    far = 2 * end.max()
    last_letter = np.maximum.accumulate(np.where(is_letter, end, -far))
    next_letter = np.minimum.accumulate(np.where(is_letter, start, far)[::-1])[::-1]
    is_near = np.minimum(start - last_letter, next_letter - end) < _FARTHEST_MARK * size
    # An ellipsis is a short chain of marks that hangs on a letter.
    gaps = start[1:] - np.maximum.accumulate(end)[:-1]
    chain = np.cumsum(np.append(0, gaps >= _FARTHEST_MARK * size))
    first = np.maximum(last_letter, least(chain, start)[chain])
    last = np.minimum(next_letter, greatest(chain, end)[chain])
    has_letter = np.bincount(chain, is_letter)[chain] > 0
    kept: Mask = is_near | (has_letter & (last - first < _LONGEST_ELLIPSIS * size))
    return kept


def _spaces_by_phrase(clusters: Clusters, size: float) -> Floats:
    """The usual space in each cluster's phrase. It is wider in large type and in loose rows."""
    gaps, phrase, boxes = clusters.gaps(), clusters.phrases(size), clusters.boxes
    height = mean(phrase, clusters.letter_height, boxes.width)[phrase]
    spaces = np.maximum(clusters.space, np.where(height > size, 0.6 * height, 0))
    for own in members(phrase):
        length = boxes.right[own[-1]] - boxes.left[own[0]]
        if length > 3 * _WORD_LENGTH * size:
            spaces[own] = max(spaces[own[0]], _usual_space(gaps[own[1:]], length, size))
    return spaces


def _usual_space(gaps: Floats, length: float, size: float) -> float:
    """The median space between words. The widest `gaps` in print of this length are spaces."""
    rank = min(int(length / (_WORD_LENGTH * size) / 2), len(gaps) - 1)
    return max(_LEAST_SPACE * size, np.sort(gaps)[::-1][rank] if len(gaps) else 0)
