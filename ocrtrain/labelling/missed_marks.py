"""Finds the words in which a reading may have missed an accent or another mark.

A network misses a small mark far more often than it invents one. If such words are learnt as they
were read, the next round misses more, and in the end the book has lost the mark altogether.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import regex

from ocrtrain.recognition.decoding import Character, Reading
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.text.alphabet import Alphabet

# A mark may be there if the network gives it at least this probability.
_LEAST_CHANCE = 0.04
# Only the marks that the book plainly has are sought: those that are read so surely, so many times.
# Otherwise a flourish that is taken for a mark now and then would spread over the book.
_SURE, _LEAST_TIMES = 0.95, 10
# In steps of the network: how far from its letter a mark may be signalled.
_REACH = 2
_MARK = regex.compile(r"\p{Mn}")


class MissedMarks:
    def __init__(self, alphabet: Alphabet, book: Iterable[Reading]) -> None:
        sure = Counter(c.text for each in book for c in each.characters if c.confidence >= _SURE)
        marked = (
            alphabet.codes[number]
            for number, text in alphabet.readable.items()
            if _has_mark(text) and sure[text] >= _LEAST_TIMES
        )
        self._is_marked = np.zeros(alphabet.classes, bool)
        self._is_marked[[codes[0] for codes in marked if len(codes) == 1]] = True

    def words(self, reading: Reading, outputs: LineOutputs) -> list[Sequence[Character]]:
        chances = (self._is_marked[outputs.codes] * outputs.chances).sum(axis=1)
        places = (np.flatnonzero(chances >= _LEAST_CHANCE) + 0.5) * outputs.step_width
        reach = _REACH * outputs.step_width
        for each in reading.characters:
            if _has_mark(each.text):
                places = places[(places < each.left - reach) | (places > each.right + reach)]
        return [
            word
            for word in reading.words()
            if ((places > word[0].left - reach / 2) & (places < word[-1].right + reach)).any()
        ]


def _has_mark(text: str) -> bool:
    return bool(_MARK.search(unicodedata.normalize("NFD", text)))
