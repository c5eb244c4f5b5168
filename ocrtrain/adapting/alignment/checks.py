"""Whether a label says what is in the line's image, as far as the draft can tell.

A misreading swaps characters, and is what training should mend. What the edition added, dropped or
reworded shows otherwise: as a difference in length, or as another real word.
"""

from collections.abc import Iterator, Set
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.adapting.alignment.folding import is_mark, letters
from ocrtrain.adapting.alignment.misreading import Misreading
from ocrtrain.adapting.alignment.result import Doubt

# Differences with fewer matching characters than this between them count as one.
_APART = 3
# The most that the characters may cost which one side of a difference has too many.
_SURPLUS_COST = 15.0
_EDGE_SURPLUS_COST = 11.0


class Difference(NamedTuple):
    printed: str
    read: str
    at_edge: bool


def find_doubt(label: str, draft: str, misreading: Misreading, words: Set[str]) -> Doubt | None:
    """`label`, `draft` and the text's `words` are folded."""
    for difference in differences(label, draft):
        if doubt := _surplus(difference, misreading):
            return doubt
    for printed, read in _word_pairs(label, draft):
        if doubt := _other_words(printed, read, words):
            return doubt
    return None


def differences(label: str, draft: str) -> Iterator[Difference]:
    start = None
    blocks = Levenshtein.opcodes(label, draft)
    for block in blocks:
        settled = block.tag == "equal" and block.src_end - block.src_start >= _APART
        if settled and start:
            printed, read = label[start[0] : block.src_start], draft[start[1] : block.dest_start]
            yield Difference(printed, read, at_edge=start == (0, 0))
            start = None
        elif not settled and not start:
            start = block.src_start, block.dest_start
    if start:
        yield Difference(label[start[0] :], draft[start[1] :], at_edge=True)


def _surplus(difference: Difference, misreading: Misreading) -> Doubt | None:
    printed, read = (
        [character for character in side if character != " " and not is_mark(character)]
        for side in (difference.printed, difference.read)
    )
    if len(read) > len(printed):
        doubt, costs = Doubt.EXTRA_INK, [misreading.cost("", character) for character in read]
    else:
        doubt, costs = Doubt.MISSING_INK, [misreading.cost(character, "") for character in printed]
    cost = sum(sorted(costs)[: abs(len(read) - len(printed))])
    return doubt if cost > (_EDGE_SURPLUS_COST if difference.at_edge else _SURPLUS_COST) else None


def _word_pairs(label: str, draft: str) -> Iterator[tuple[str, str]]:
    """The stretches that differ, between the spaces that both have."""
    at = to = 0
    label, draft = label + " ", draft + " "
    for block in Levenshtein.opcodes(label, draft):
        if block.tag != "equal":
            continue
        for space in range(block.src_start, block.src_end):
            if label[space] == " ":
                same_space = space - block.src_start + block.dest_start
                if label[at:space] != draft[to:same_space]:
                    yield label[at:space], draft[to:same_space]
                at, to = space + 1, same_space + 1


def _other_words(printed: str, read: str, words: Set[str]) -> Doubt | None:
    printed_letters, read_letters = letters(printed), letters(read)
    edits = Levenshtein.distance(printed_letters, read_letters)
    if edits and _has_spare_word(read, printed_letters, edits, words):
        return Doubt.EXTRA_INK
    if edits and _has_spare_word(printed, read_letters, edits, words):
        return Doubt.MISSING_INK
    is_word = len(read_letters) >= 3 and all(letters(word) in words for word in read.split())
    if is_word and edits >= max(2, len(read_letters) / 2):
        return Doubt.OTHER_WORDING
    return None


def _has_spare_word(longer: str, other_letters: str, edits: int, words: Set[str]) -> bool:
    """A word or number at either end of `longer` answers to nothing on the other side."""
    parts = [part for part in map(letters, longer.split()) if part]
    for spare, rest in ((parts[:1], parts[1:]), (parts[-1:], parts[:-1])):
        for word in spare:
            real = word.isdigit() or word in words
            if real and Levenshtein.distance("".join(rest), other_letters) == edits - len(word):
                return True
    return False
