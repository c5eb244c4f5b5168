"""Where a printer ends a line. A cut is the position in the text at which the next line starts."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

from ocrtrain.labelling.alignment.folding import breaks_anywhere, is_letter, is_mark
from ocrtrain.labelling.alignment.reference import Reference

# Costs as in `misreading`, beyond that of a cut between two words.
_INSIDE_WORD, _UNUSUAL, _ABSURD = 2.0, 5.0, 12.0
_NEVER_FIRST = ".,;:!?/)]}、。，．：；！？）」』،؛؟।॥"
# The letters around a cut that say whether it is between syllables.
_TELLING = (slice(0, 1), slice(1, 2), slice(2, 3), slice(0, 2))
_SAMPLE = 20_000


class LineBreaks:
    """Learns where this book divides its words from `cuts`, most of which are right."""

    def __init__(self, reference: Reference, cuts: Iterable[int] = ()) -> None:
        self._reference = reference
        divisions = [cut for cut in cuts if splits_word(reference, cut)]
        step = 1 + len(reference.text) // _SAMPLE
        anywhere = range(1, len(reference.text), step) if divisions else ()
        possible = [cut for cut in anywhere if splits_word(reference, cut)]
        self._seen = Counter(sign for cut in divisions for sign in self._signs(cut))
        self._possible = Counter(sign for cut in possible for sign in self._signs(cut))
        self._share = len(divisions) / max(1, len(possible))
        self.cost = cache(self._cost)

    def _signs(self, cut: int) -> list[tuple[int, str]]:
        around = self._reference.folded[cut - 1 : cut + 2]
        return [(kind, around[part]) for kind, part in enumerate(_TELLING)]

    def _cost(self, cut: int) -> float:
        reference, text = self._reference, self._reference.text
        if cut in (0, len(text)) or cut in reference.breaks:
            return 0
        last, first = text[cut - 1], text[cut]
        if last == " ":
            return _UNUSUAL if first in _NEVER_FIRST or _opens(text[cut - 2]) else 0
        if is_mark(first):
            return _ABSURD
        if first in _NEVER_FIRST or _opens(last):
            return _UNUSUAL if breaks_anywhere(last) else _ABSURD
        if breaks_anywhere(last) or breaks_anywhere(first) or reference.folded[cut - 1] == "-":
            return 0
        if not splits_word(reference, cut):
            return _UNUSUAL if is_letter(first) or first == "—" else _ABSURD
        # One letter is seldom left on its own.
        room = all(map(_in_word, text[max(0, cut - 2) : cut + 2]))
        odds = sum(
            math.log((self._seen[sign] + 2) / (self._share * self._possible[sign] + 2))
            for sign in self._signs(cut)
        )
        return max(0.5, (_INSIDE_WORD if room else _UNUSUAL + 1) - odds)


def splits_word(reference: Reference, cut: int) -> bool:
    """A line that ends at `cut` would as a rule end in a hyphen that the text does not have."""
    pair = reference.text[max(0, cut - 1) : cut + 1]
    return cut in reference.breaks or (len(pair) == 2 and _in_word(pair[0]) and _in_word(pair[1]))


@cache
def _in_word(character: str) -> bool:
    return (character.isalpha() or is_mark(character)) and not breaks_anywhere(character)


def _opens(character: str) -> bool:
    return unicodedata.category(character) == "Ps"
