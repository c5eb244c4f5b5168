"""Sets a line as a compositor does: in more than one type, and with uneven spaces.

None of this changes the line's label. A label has a space after a comma and none before it,
however tight or loose the line was set.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ocrtrain.rendering.fonts import Font
from ocrtrain.rendering.shaping import UNITS, Glyph, Setting, emboldened, shape
from ocrtrain.text.order import line_levels

_CLOSING_MARKS = frozenset(",;:!?/")
# Shares of the lines in which some words are in the second font, or are spaced out for emphasis.
_MIXED_SHARE, _SPACED_OUT_SHARE = 0.3, 0.08


def set_line(
    text: str,
    fonts: Sequence[Font],
    second: Font | None,
    setting: Setting,
    random: np.random.Generator,
    *,
    by_hand: bool,
) -> tuple[list[Glyph], float]:
    """The glyphs and the line's length, as from `shape`. `by_hand` makes the spaces uneven."""
    if setting.vertical or any(line_levels(text)):
        return shape(text, fonts, setting)
    words = text.split(" ")
    in_second = _some_words(words, _MIXED_SHARE if second else 0, random)
    spaced_out = _some_words(words, _SPACED_OUT_SHARE if by_hand else 0, random)
    gaps = _Gaps(random) if by_hand else None
    glyphs: list[Glyph] = []
    pen = 0.0
    for number, word in enumerate(words):
        own_fonts, own_setting = fonts, setting
        if second and number in in_second and not second.lacks(word):
            own_fonts = [second, *fonts]
        if number in spaced_out:
            own_setting = replace(setting, letter_spacing=random.uniform(0.1, 0.25))
        has_mark = gaps and len(word) > 1 and word[-1] in _CLOSING_MARKS
        for place, piece in enumerate((word[:-1], word[-1]) if has_mark else (word,)):
            if gaps and place:
                pen += UNITS * gaps.before_mark()
            shaped, length = shape(piece, own_fonts, own_setting)
            glyphs += [glyph._replace(x=glyph.x + pen) for glyph in shaped]
            pen += length
        if number + 1 < len(words):
            emphasis = 0.3 * UNITS * (number in spaced_out or number + 1 in spaced_out)
            usual = shape(" ", fonts, setting)[1]
            pen += emphasis + (UNITS * gaps.after(word, setting) if gaps else usual)
    return glyphs, pen


def typed(glyphs: Sequence[Glyph], random: np.random.Generator) -> list[Glyph]:
    """As one typewriter strikes them: each of its keys has its own place, and some are clogged."""
    looseness, clogged_share = random.uniform(0, 0.03) * UNITS, random.choice([0, 0.1, 0.3])
    keys: dict[tuple[object, int], Glyph] = {}
    for glyph in glyphs:
        if (glyph.font, glyph.number) not in keys:
            key = glyph._replace(x=random.normal(0, looseness), y=random.normal(0, looseness))
            is_clogged = random.random() < clogged_share
            keys[glyph.font, glyph.number] = (
                emboldened(key, random.uniform(0.01, 0.05)) if is_clogged else key
            )
    struck = ((glyph, keys[glyph.font, glyph.number]) for glyph in glyphs)
    return [
        glyph._replace(font=key.font, x=glyph.x + key.x, y=glyph.y + key.y) for glyph, key in struck
    ]


def _some_words(words: Sequence[str], share_of_lines: float, random: np.random.Generator) -> range:
    """The numbers of a few neighbouring words, or of none."""
    if random.random() >= share_of_lines:
        return range(0)
    first = int(random.integers(len(words)))
    return range(first, first + int(random.integers(1, 4)))


class _Gaps:
    """The spaces of one justified line, in ems."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        is_tight = random.random() < 0.35
        self._between_words = random.uniform(0.08, 0.2) if is_tight else random.uniform(0.18, 0.55)
        self._before_marks = random.uniform(0, self._between_words) * (random.random() < 0.5)
        self._saves_after_marks = random.random() < (0.8 if is_tight else 0.15)

    def before_mark(self) -> float:
        return self._before_marks * self._random.uniform(0.3, 1.2)

    def after(self, word: str, setting: Setting) -> float:
        gap = self._between_words * self._random.uniform(0.75, 1.3) + max(0, setting.letter_spacing)
        if word[-1] in _CLOSING_MARKS and self._saves_after_marks:
            return gap * self._random.uniform(0, 0.6)
        ends_sentence = word[-1] in ".?!" and self._random.random() < 0.3
        return gap + ends_sentence * self._random.uniform(0.2, 0.9)
