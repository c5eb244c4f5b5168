"""Tells a text that cannot be its image's from one that a model merely reads badly.

A reading that is far from the text proves nothing alone: so it is for every line of a new script
or a hard hand. It takes one of two further signs. Either the reading is the text of another line,
as when pairs are shifted, or the model is sure of it.
"""

import unicodedata
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import LCSseq, Levenshtein

# Distances are edits over the longer text's length. Unrelated texts are about 0.8 apart.
_UNRELATED = 0.6
# The reading is taken to be another line's text if three things hold. It is at most the first
# distance from that text. That is at most the second share of its distance from its own text. And
# that text explains more of the reading's letters, by the third amount.
_OTHER_DISTANCE, _OTHER_SHARE, _OTHER_GAIN = 0.5, 0.6, 4
# Pairs of the least distance and the least confidence. The farther a reading is from the text,
# the less confidence it takes.
_CONTRADICTIONS = ((0.65, 0.75), (0.45, 0.9))
# Shorter texts are not judged, since a model can misread all of a few letters with confidence.
_FEWEST_LETTERS = 8


def letters_of(text: str) -> str:
    """Without case, accents, punctuation and spaces, in which transcribers follow conventions."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


class TextAndReading:
    """A line's text beside what a model reads in its image."""

    def __init__(self, text: str, reading: str) -> None:
        self._text, self._read = letters_of(text), letters_of(reading)
        self._edits = Levenshtein.distance(self._text, self._read)
        self._distance = self._edits / max(1, len(self._text), len(self._read))

    def are_unrelated(self) -> bool:
        return self._distance >= _UNRELATED

    def differ_much(self) -> bool:
        """Whether `fits_another` or `contradict` can be true at all. This costs far less."""
        return self._edits >= _OTHER_GAIN

    def fits_another(self, others: Sequence[str]) -> bool:
        """Whether the reading is far nearer to one of `others`, which are `letters_of` texts."""
        most_edits = int(_OTHER_SHARE * self._edits)
        found = process.extractOne(
            self._read, others, scorer=Levenshtein.distance, score_cutoff=most_edits
        )
        if not found or Levenshtein.normalized_distance(self._read, found[0]) > _OTHER_DISTANCE:
            return False
        # A reading that breaks off is near to any short text, without being explained by it.
        by_own, by_other = (self._unexplained_by(text) for text in (self._text, found[0]))
        return by_other <= min(_OTHER_SHARE * by_own, by_own - _OTHER_GAIN)

    def contradict(self, confidence: float) -> bool:
        """Whether a reading with this mean confidence rules the text out."""
        return min(self._edits, len(self._read)) >= _FEWEST_LETTERS and any(
            self._distance >= distance and confidence >= least
            for distance, least in _CONTRADICTIONS
        )

    def _unexplained_by(self, text: str) -> int:
        return len(self._read) - LCSseq.similarity(self._read, text)
