"""Which way a line runs that has letters of both directions. Its text alone cannot tell.

Directions are embedding levels: 0 is left to right, and 1 is right to left.
"""

from collections import Counter

import regex

from ocrtrain.text.order import base_level, may_be_right_to_left

_MARKS = "\u200e\u200f"  # by level
_LEVEL_OF_MARK = dict.fromkeys("\u200e\u202a\u202d\u2066", 0) | dict.fromkeys(
    "\u200f\u061c\u202b\u202e\u2067", 1
)
_LEFT_LETTER = regex.compile(r"[\p{L}&&\p{Bidi_Class=L}]", regex.V1)
_RIGHT_LETTER = regex.compile(r"[\p{L}&&[\p{Bidi_Class=R}\p{Bidi_Class=AL}]]", regex.V1)


def is_mixed(text: str) -> bool:
    return bool(
        may_be_right_to_left(text) and _RIGHT_LETTER.search(text) and _LEFT_LETTER.search(text)
    )


def split_mark(text: str) -> tuple[int | None, str]:
    """The level that a mark at the start of a mixed line gives it, and the line without it."""
    start = text.lstrip()
    if start[:1] in _LEVEL_OF_MARK and is_mixed(text):
        return _LEVEL_OF_MARK[start[0]], start[1:]
    return None, text


def with_mark(text: str, level: int | None) -> str:
    """`text` as it is stored, so that it keeps its direction among any other lines."""
    if not is_mixed(text):
        return text
    level = base_level(text) if level is None else level
    return text if level == evident_level(text) == 1 else _MARKS[level] + text


def evident_level(text: str) -> int | None:
    """The direction of the first letter, if most letters agree with it. Otherwise None."""
    left = _LEFT_LETTER.search(text)
    right = _RIGHT_LETTER.search(text) if may_be_right_to_left(text) else None
    if not (left and right):
        return 1 if right else 0 if left else None
    first = int(right.start() < left.start())
    return first if first == base_level(text) else None


def prevailing_level(lines_by_level: Counter[int | None]) -> int | None:
    """The direction of at least two thirds of the lines whose direction is known, or None."""
    for level in (0, 1):
        if lines_by_level[level] >= max(1, 2 * lines_by_level[1 - level]):
            return level
    return None


def level_among(text: str, prevailing: int | None) -> int | None:
    """The direction of a line that states none, in a set whose usual direction is `prevailing`.

    None leaves it to the line's letters. Latin names fill whole lines of Arabic or Hebrew books, so
    such lines follow the set. The reverse is rare, so a line that is evidently right-to-left stays
    so.
    """
    return prevailing if is_mixed(text) and evident_level(text) != 1 else None
