"""Sets lines aside for evaluation when the user names none."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Integers
from ocrtrain.data.corpus import Corpus

RULE = 2
MOST_LINES = 500
FEWEST_TO_SPLIT = 20

_SHARE = 0.05
# Fewer eval lines than this hardly tell two models apart, so a small set gives up more than its
# usual share: up to a fifth.
_ENOUGH_LINES, _LARGEST_SHARE = 15, 0.2


class Split(NamedTuple):
    training: Corpus
    evaluation: Corpus
    pages_are_whole: bool


def hold_out(corpus: Corpus, rule: int = RULE) -> Split:
    """Holds out whole pages if some are small enough, or else lines. Equal texts stay together.

    The choice goes by hashes of the content, so neither the seed nor the order of files affects
    it. `rule` 1 is for resuming runs that began under it: it has no least number of lines.
    """
    table, count = corpus.table, len(corpus)
    lines, characters = min(MOST_LINES, max(2, round(_SHARE * count))), 0.0
    largest = min(MOST_LINES, max(2 * lines, count // 4))
    if rule > 1:
        lines = max(lines, min(_ENOUGH_LINES, int(_LARGEST_SHARE * count)))
        # Characters are counted too, or a title page with many short lines would pass for enough.
        characters = lines * table["length"].mean() / 2
    by_page = np.where(table["page_hash"], table["page_hash"], table["text_hash"])
    for keys in (by_page, table["text_hash"], np.arange(count)):
        chosen = _first_units(
            keys, table["length"], lines=lines, characters=characters, largest=largest
        )
        is_enough = chosen.sum() >= min(lines, MOST_LINES // 2) and (
            table["length"][chosen].sum() >= min(characters, MOST_LINES)
        )
        if is_enough or (rule == 1 and keys is by_page and chosen.any()):
            break
    training, evaluation = corpus.split(chosen)
    return Split(training, evaluation, keys is by_page or not table["page_hash"].any())


def _first_units(
    keys: Integers, lengths: Integers, *, lines: int, characters: float, largest: int
) -> NDArray[np.bool_]:
    """Takes whole groups of lines that share a key, until it has enough lines and characters."""
    units, unit_of_line, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    fitting = sizes <= largest
    sizes, texts = sizes[fitting], np.bincount(unit_of_line, lengths)[fitting]
    is_needed = (np.cumsum(sizes) - sizes < lines) | (np.cumsum(texts) - texts < characters)
    return np.isin(keys, units[fitting][is_needed & (np.cumsum(sizes) <= MOST_LINES)])
