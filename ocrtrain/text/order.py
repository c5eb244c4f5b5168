"""Between the logical order that people type and the left-to-right order that a network reads.

Characters are reordered but never mirrored: Tesseract prints a bracket as it was labelled.
"""

import re

import regex
from fontTools.unicodedata import mirrored

from ocrtrain.text.bidi import bidi_class, embedding_levels, visual_order

_MAY_BE_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_BRACKETED_LATIN = regex.compile(
    r"(?<=(?:^|\s)\p{P}*)[\p{Ps}\p{Pi}]"
    r"(?P<inside>\p{Bidi_Class=L}[^\p{Ps}\p{Pe}\p{Pi}\p{Pf}]*)"
    r"[\p{Pe}\p{Pf}](?=\p{P}*(?:\s|$))"
)


def may_be_right_to_left(text: str) -> bool:
    return bool(_MAY_BE_RIGHT_TO_LEFT.search(text))


def base_level(text: str) -> int:
    """1 if most letters are right-to-left. A line may start with a word of the other direction."""
    classes = [bidi_class(character) for character in text]
    right_to_left = classes.count("R") + classes.count("AL")
    return int(right_to_left > 0 and right_to_left >= classes.count("L"))


def line_levels(text: str, base: int | None = None) -> list[int]:
    """An embedding level for every character. A joiner goes with the character before it."""
    if not may_be_right_to_left(text):
        return [0] * len(text)
    levels = [base_level(text) if base is None else base]
    for level in embedding_levels(text, levels[0]):
        levels.append(levels[-1] if level is None else level)
    return levels[1:]


def _left_to_right(text: str, base: int | None) -> list[int]:
    levels = line_levels(text, base)
    # Tesseract prints a Latin word as it is labelled, brackets and all. Such a pair looks the same
    # in either direction, so it is labelled in the direction of the words inside.
    for match in _BRACKETED_LATIN.finditer(text) if any(levels) else ():
        start, end = match.span("inside")
        if mirrored(ord(text[start - 1])) == ord(text[end]) and len(set(levels[start:end])) == 1:
            levels[start - 1] = levels[end] = levels[start]
    return visual_order(list(levels))


def to_visual(text: str, base: int | None = None) -> str:
    """`base` is the line's embedding level. Without one, its letters decide."""
    if not may_be_right_to_left(text):
        return text
    return "".join(text[i] for i in _left_to_right(text, base))


def logical_positions(visual: str, base: int | None = None) -> list[int]:
    """Positions in `visual`, in reading order.

    The algorithm has no exact inverse, since several texts can look the same. Running it on the
    visual text, as it stands or reversed, nearly always gives one of them.
    """
    if not may_be_right_to_left(visual):
        return list(range(len(visual)))
    base = base_level(visual) if base is None else base
    direct = _left_to_right(visual, base)
    if not base or _looks_the_same(visual, direct, base):
        return direct
    turned = [len(visual) - 1 - i for i in reversed(_left_to_right(visual[::-1], base))]
    return turned if _looks_the_same(visual, turned, base) else direct


def _looks_the_same(visual: str, positions: list[int], base: int) -> bool:
    return to_visual("".join(visual[i] for i in positions), base) == visual


def to_logical(visual: str, base: int | None = None) -> str:
    return "".join(visual[i] for i in logical_positions(visual, base))
