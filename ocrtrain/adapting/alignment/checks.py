"""Whether a label says what is in the line's image, as far as the draft can tell.

Each difference between them is either a misreading, which training should mend, or the edition's
doing. A misreading is about as long as the print, is made of this model's usual slips, and seldom
gives something that looks like the language.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.adapting.alignment.folding import is_letter, is_mark, letters
from ocrtrain.adapting.alignment.misreading import Misreading, slips
from ocrtrain.adapting.alignment.result import Doubt
from ocrtrain.adapting.alignment.spelling import Spelling

# Differences with fewer matching characters than this between them count as one.
_APART = 3
# The error rate up to which drafts are believed in small things.
GOOD = 0.05
_EDGE_NUMBER = re.compile(r"^\W*\d\W?\d+\W* | \d\d+\W*$")


class _Difference(NamedTuple):
    printed: str
    read: str
    # Where `read` starts in the draft.
    start: int
    at_edge: bool


@dataclass(frozen=True)
class WordingCheck:
    misreading: Misreading
    spelling: Spelling
    # The error rate of the book's drafts.
    noise: float

    def doubt(self, label: str, draft: str, *, tiled: bool) -> Doubt | None:
        """Both are folded. A `tiled` line meets another at both ends."""
        for difference in _differences(label, draft):
            surplus = _surplus(difference)
            # Notes join a line at its edges, and crops lose them. Neighbours show what was blurred.
            blurred = tiled and surplus < 0 and difference.read.strip()
            growth, most = (20, 2.5) if difference.at_edge and not blurred else (35, 4)
            too_many = abs(surplus) > min(1 + growth * self.noise, most)
            if too_many or self._is_reworded(difference, draft):
                if abs(surplus) < 2 and letters(difference.printed) and letters(difference.read):
                    return Doubt.OTHER_WORDING
                return Doubt.EXTRA_INK if surplus > 0 else Doubt.MISSING_INK
        # In poor drafts, a speck is often read as one letter or digit.
        return self._spare_word(label, draft, shortest=2 if tiled and self.noise > GOOD else 1)

    def _is_reworded(self, difference: _Difference, draft: str) -> bool:
        printed, read, start, _ = difference
        # Slips come in clusters, the more so in poor drafts, so other wording must win by far.
        lead = self.misreading.reading_cost(printed, read) - min(11 + 110 * self.noise, 18)
        return lead > 0 and lead > self.spelling.cost(draft, start, start + len(read))

    def _spare_word(self, label: str, draft: str, shortest: int) -> Doubt | None:
        """A word or number on one side answers to nothing on the other."""
        if _EDGE_NUMBER.search(draft) and not any(map(str.isdigit, label)):
            return Doubt.EXTRA_INK
        for printed, read in word_pairs(label, draft):
            for word in _spare_words(read, printed):
                if len(word) >= shortest and (word.isdigit() or self.spelling.knows(word)):
                    return Doubt.EXTRA_INK
            if any(_spare_words(printed, read)):
                return Doubt.MISSING_INK
        return None


def differs_in_case(label: str, draft: str) -> bool:
    """As a heading does from the same words in a sentence. Neither is folded.

    The reverse is no doubt: editions write small capitals as capitals, and models do not.
    """
    return sum(ours.islower() and ours.upper() == read for ours, read in slips(label, draft)) >= 4


def word_pairs(label: str, draft: str) -> Iterator[tuple[str, str]]:
    """The stretches between the spaces that both have."""
    at = to = 0
    label, draft = label + " ", draft + " "
    for block in Levenshtein.opcodes(label, draft):
        if block.tag == "equal":
            for space in range(block.src_start, block.src_end):
                if label[space] == " ":
                    same_space = space - block.src_start + block.dest_start
                    yield label[at:space], draft[to:same_space]
                    at, to = space + 1, same_space + 1


def _differences(label: str, draft: str) -> Iterator[_Difference]:
    at = to = 0
    for block in Levenshtein.opcodes(label, draft):
        if block.tag == "equal" and block.src_end - block.src_start >= _APART:
            printed, read = label[at : block.src_start], draft[to : block.dest_start]
            if printed or read:
                yield _Difference(printed, read, to, at_edge=at == 0)
            at, to = block.src_end, block.dest_end
    yield _Difference(label[at:], draft[to:], to, at_edge=True)


def _surplus(difference: _Difference) -> float:
    """How many characters more were read. A speck is read as punctuation, so that counts half."""
    printed, read = (
        [character for character in side if character != " " and not is_mark(character)]
        for side in (difference.printed, difference.read)
    )
    characters = len(read) - len(printed)
    just_letters = sum(map(is_letter, read)) - sum(map(is_letter, printed))
    return min(characters, (characters + just_letters) / 2, key=abs)


def _spare_words(longer: str, other: str) -> Iterator[str]:
    """The words or numbers at either end of `longer` that answer to nothing in `other`."""
    parts, other = longer.split(), other.replace(" ", "")
    if len(parts) > 1:
        edits = Levenshtein.distance("".join(parts), other)
        for spare, rest in ((parts[0], parts[1:]), (parts[-1], parts[:-1])):
            if letters(spare) and Levenshtein.distance("".join(rest), other) == edits - len(spare):
                yield letters(spare)
