"""The language model of one book.

It is counted from the book's lines, from any other text of the book, and from a dictionary. All
of it is in visual order, from left to right, since that is how a network reads. Hyphens are not
counted, so a word that is broken at a line's end counts as the whole word.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from ocrtrain.arrays import Floats, Integers
from ocrtrain.language import ngrams
from ocrtrain.text.order import base_level, to_visual
from ocrtrain.text.writing import HYPHENS, is_unspaced

# The token of a hyphen, which is not counted and is no part of any context.
HYPHEN = 0

# A word of a dictionary may never occur in the book, so it counts as this share of a sighting.
_DICTIONARY_WEIGHT = 0.1
# More text than this gains little, and would take memory.
_MOST_CHARACTERS_OF_TEXT = 1_000_000
# Bidirectional text is put in visual order in rows of about this length, as a printer does.
_ROW = regex.compile(r".{1,60}(?:\s|$)|.{1,60}", regex.DOTALL)
_DIGIT = regex.compile(r"\d")


class CountedLine(NamedTuple):
    # In visual order.
    text: str
    # For each character: how sure its reading is, from 0 to 1.
    weights: Sequence[float]

    @staticmethod
    def certain(logical_text: str) -> "CountedLine":
        return CountedLine(to_visual(logical_text), [1.0] * len(logical_text))


class OtherText(NamedTuple):
    """What is counted besides the lines, in logical order."""

    # Running text, such as the book's e-text.
    text: str = ""
    dictionary: Sequence[str] = ()


class Surroundings(NamedTuple):
    """What the rest of the book says about one line."""

    counts: ngrams.Counts
    left_out: ngrams.LeftOut
    # The context in which the line starts, and the first tokens of the line on its right.
    context: int
    following: Integers
    # The token that parts two lines where no word is broken. HYPHEN in a script without spaces.
    space: int


class BookLanguage:
    def __init__(self, lines: Sequence[CountedLine], other: OtherText | None = None) -> None:
        """`lines` are in reading order."""
        text, dictionary = other or OtherText()
        sample = " ".join(line.text for line in lines[:: 1 + len(lines) // 50])
        # In visual order, a line of right-to-left text is followed by the one above it.
        self._step = -1 if base_level(sample) else 1
        self._space = "" if is_unspaced(sample) else " "
        rows = [to_visual(row.strip()) for row in _ROW.findall(text[:_MOST_CHARACTERS_OF_TEXT])]
        running = self._space.join(rows[:: self._step])
        words = " ".join(map(to_visual, dictionary))
        # Spaces come first, so that the first line has a whole context too.
        parts = [_evenly(" " * 8, 0), *self._joined(lines), _evenly(f" {running} ", 1)]
        parts.append(_evenly(words, _DICTIONARY_WEIGHT))
        whole = "".join(part.text for part in parts)
        characters = sorted(set(_DIGIT.sub("0", "".join(set(whole)))) - set(HYPHENS))
        self._numbers = {character: number for number, character in enumerate(characters, 1)}
        tokens = self.tokens(whole)
        counted = tokens != HYPHEN
        self._tokens = tokens[counted]
        self._weights: Floats = np.concatenate([part.weights for part in parts])[counted]
        ends = np.cumsum([len(part.text) for part in parts[:-2]])
        self._line_bounds: Integers = np.cumsum(counted)[ends - 1]
        self._counts = ngrams.count_ngrams(self._tokens, self._weights, len(characters) + 1)

    def tokens(self, visual_text: str) -> Integers:
        """All digits are one token, so that the book's other numbers have no say in a number."""
        unknown = len(self._numbers) + 1
        table = {
            ord(c): HYPHEN if c in HYPHENS else self._numbers.get(_DIGIT.sub("0", c), unknown)
            for c in set(visual_text)
        }
        numbers = visual_text.translate(table).encode("utf-32-le", "surrogatepass")
        return np.frombuffer(numbers, "<u4").astype(np.int64)

    def surroundings(self, line: int) -> Surroundings:
        place = line if self._step == 1 else len(self._line_bounds) - 2 - line
        start, end = self._line_bounds[place : place + 2].tolist()
        reach, context = self._counts.order - 1, 0
        for token in self._tokens[start - reach : start].tolist():
            context = context << self._counts.bits | token
        # The n-grams that end just after the line hold some of its characters too.
        own = slice(start, end + reach)
        left_out = ngrams.leave_out(self._counts, context, self._tokens[own], self._weights[own])
        space = self._numbers[" "] if self._space else HYPHEN
        return Surroundings(self._counts, left_out, context, self._tokens[end : end + reach], space)

    def log_chance(self, visual_text: str, surroundings: Surroundings) -> float:
        """Of `visual_text` standing in the place of a line."""
        tokens = self.tokens(visual_text)
        counts, left_out, context, _, _ = surroundings
        return ngrams.log_chance_of(counts, left_out, context, tokens[tokens != HYPHEN])

    def _joined(self, lines: Sequence[CountedLine]) -> list[CountedLine]:
        """From left to right, each with the space that parts it from the next."""
        joined = []
        for left, right in itertools.pairwise([*lines[:: self._step], _evenly("", 0)]):
            last_printed = left.text[-1:] if self._step == 1 else right.text[:1]
            if left.text and self._space and not (last_printed and last_printed in HYPHENS):
                left = CountedLine(left.text + " ", [*left.weights, left.weights[-1]])
            joined.append(left)
        return joined


def _evenly(text: str, weight: float) -> CountedLine:
    return CountedLine(text, [weight] * len(text))
