"""How much a string looks like the language of a text."""

import math
from collections import Counter

from ocrtrain.adapting.alignment.folding import letters

_ORDER = 4
_SAMPLE = 150_000
# How many sightings the next shorter context is worth.
_BACK_OFF = 3


class Spelling:
    def __init__(self, folded: str) -> None:
        # From the middle, since e-texts start and end with a licence.
        start = max(0, (len(folded) - _SAMPLE) // 2)
        text = folded[start : start + _SAMPLE]
        self._words = frozenset(map(letters, text.split()))
        self._counts = Counter({"": len(text)})
        for length in range(1, _ORDER + 1):
            self._counts.update(text[at : at + length] for at in range(len(text) - length + 1))

    def knows(self, word: str) -> bool:
        return word in self._words

    def cost(self, text: str, start: int, end: int) -> float:
        """Of `text[start:end]` after what is before it, as minus the logarithm of a probability."""
        total = 0.0
        for at in range(start, end):
            chance = 0.01
            for first in range(at, max(at - _ORDER, -1), -1):
                seen, chances = self._counts[text[first : at + 1]], self._counts[text[first:at]]
                chance = (seen + _BACK_OFF * chance) / (chances + _BACK_OFF)
            total -= math.log(chance)
        return total
