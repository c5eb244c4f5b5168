"""Words as a PDF draws them: from left to right, whichever way they are read.

Viewers work the logical order out again, each by simple rules of its own. Poppler moves a space to
the other side of a number or a full stop. PDFium swaps a full stop with the vowel sign before it,
and mirrors brackets. Direction marks, which have no width, keep them from doing so.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ocrtrain.layout.page import Word
from ocrtrain.text.bidi import bidi_class, visual_order
from ocrtrain.text.order import line_levels

LEFT_TO_RIGHT_MARK, RIGHT_TO_LEFT_MARK = "\u200e", "\u200f"

# Full stops, commas, colons, hyphens and the like, which can be a part of a number.
_NUMBER_SIGNS = ("CS", "ES", "ET")


class _DrawnCharacter(NamedTuple):
    text: str
    runs_leftwards: bool


def drawn_texts(words: Sequence[Word], *, is_right_to_left: bool) -> list[str]:
    """The text of each of a line's words."""
    line = "".join(word.text + " " * word.space_after for word in words)
    levels: list[int | None] = list(line_levels(line, int(is_right_to_left)))
    if not any(levels):
        return [word.text for word in words]
    owners = [n for n, word in enumerate(words) for _ in word.text + " " * word.space_after]
    order = visual_order(levels)
    drawn = [_DrawnCharacter(line[place], bool((levels[place] or 0) % 2)) for place in order]
    # Beyond its ends, a line is taken to go on in letters of its own direction.
    beyond = _DrawnCharacter("א" if is_right_to_left else "a", is_right_to_left)
    with_marks = _in_right_to_left_line if is_right_to_left else _in_left_to_right_line
    texts = [""] * len(words)
    neighbours = zip([beyond, *drawn], drawn, [*drawn[1:], beyond], strict=False)
    for place, (left, character, right) in zip(order, neighbours, strict=True):
        if character.text != " ":
            texts[owners[place]] += with_marks(left, character, right)
    return texts


def _in_right_to_left_line(
    left: _DrawnCharacter, character: _DrawnCharacter, right: _DrawnCharacter
) -> str:
    # The mark to its left, which a letter there makes needless.
    stop = "" if bidi_class(left.text) in ("R", "AL") else RIGHT_TO_LEFT_MARK
    if not character.runs_leftwards:
        return stop + character.text if left.runs_leftwards else character.text
    if unicodedata.mirrored(character.text):
        return stop + character.text + LEFT_TO_RIGHT_MARK
    if bidi_class(character.text) in _NUMBER_SIGNS:
        return stop + character.text + RIGHT_TO_LEFT_MARK * (bidi_class(right.text) == "NSM")
    return character.text


def _in_left_to_right_line(
    left: _DrawnCharacter, character: _DrawnCharacter, right: _DrawnCharacter
) -> str:
    ends_run = character.runs_leftwards and not right.runs_leftwards
    return character.text + LEFT_TO_RIGHT_MARK * (ends_run and bidi_class(right.text) != "L")
