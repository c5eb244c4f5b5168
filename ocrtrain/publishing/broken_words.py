"""Joins the words that are broken at the ends of lines, spelt as the book spells them elsewhere."""

from collections import Counter
from typing import NamedTuple

import regex

from ocrtrain.publishing.characters import search_form
from ocrtrain.text.writing import HYPHEN, UNSPACED

_LETTERS = r"[\p{L}\p{M}\p{Co}]+"
_COMPOUND = regex.compile(rf"({_LETTERS})(?=({HYPHEN})({_LETTERS}))")
_WORD = regex.compile(_LETTERS)
# Some transcribers of black letter write its double hyphen as =.
_LAST_WORD = regex.compile(rf"(?r)({_LETTERS})({HYPHEN}|=)?\Z")
_ENDS_WITHOUT_SPACE = regex.compile(rf"(?V1r)(?:{UNSPACED}[”’]*|\S{HYPHEN}|\S—)\Z")
_BEGINS_WITHOUT_SPACE = regex.compile(rf"(?V1){UNSPACED}")
# A hyphen before one of these stands for a part that is left out: "Ein- und Ausgang".
_CONJUNCTIONS = ("und", "vnd", "vnnd", "oder")


class Junction(NamedTuple):
    """How a line runs on into the next."""

    # The line, without a hyphen that only marked the break.
    text: str
    # What goes between the two: a space or nothing.
    glue: str
    is_in_word: bool = False


class BookSpelling:
    """The words and compounds that the book has inside its lines, where none is broken."""

    def __init__(self) -> None:
        self._words: Counter[str] = Counter()
        # For each two words that stand with a hyphen between them: how often, and its form.
        self._compounds: Counter[tuple[str, str]] = Counter()
        self._hyphens: dict[tuple[str, str], str] = {}

    def learn(self, line: str) -> None:
        self._words.update(_key(word) for word in _WORD.findall(line)[1:-1])
        for first, hyphen, second in _COMPOUND.findall(line):
            self._compounds[pair := (_key(first), _key(second))] += 1
            self._hyphens[pair] = hyphen

    def junction(self, line: str, following: str, *, may_lack_hyphen: bool = False) -> Junction:
        """Early printers often broke a word without a hyphen, where the line had no room for it."""
        end, start = _LAST_WORD.search(line), _WORD.match(following)
        if end and start and end[2]:
            return self._at_hyphen(line[:-1], end[1], end[2], start[0])
        if may_lack_hyphen and self.lacks_hyphen(line, following):
            return Junction(line, "", is_in_word=True)
        touches = _ENDS_WITHOUT_SPACE.search(line) or _BEGINS_WITHOUT_SPACE.match(following)
        return Junction(line, "" if touches else " ")

    def lacks_hyphen(self, line: str, following: str) -> bool:
        """Whether the letters at the break make a word of the book, and are not two of them."""
        end, start = _LAST_WORD.search(line), _WORD.match(following)
        if not end or not start or end[2]:
            return False
        first, second = _key(end[1]), _key(start[0])
        return self._words[first + second] > min(self._words[first], self._words[second])

    def _at_hyphen(self, line: str, first: str, hyphen: str, second: str) -> Junction:
        pair = _key(first), _key(second)
        as_one_word = self._words["".join(pair)]
        if self._compounds[pair] > as_one_word:
            return Junction(line + self._hyphens[pair], "", is_in_word=True)
        printed = "-" if hyphen in "¬\xad" else hyphen
        if not as_one_word and second in _CONJUNCTIONS:
            return Junction(line + printed, " ")
        # A capital in the middle shows a compound, such as "Nord-Amerika".
        is_compound = not as_one_word and first[-1].islower() and second[0].isupper()
        return Junction(line + printed * is_compound, "", is_in_word=True)


def ends_in_hyphen(line: str) -> bool:
    return bool((end := _LAST_WORD.search(line)) and end[2])


def _key(word: str) -> str:
    return word.lower() if word.isascii() else search_form(word).casefold()
