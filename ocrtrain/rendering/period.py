"""Spells a modern text as a printer of an earlier time would have set it.

Printers differed, so each habit is taken up for a line by chance, and only if the font has the
letters that it needs. The result is the line's label: it says what is on the page.
"""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex

from ocrtrain.rendering.fonts import Font

SMALL_E_ABOVE, TILDE = "\u0364", "\u0303"

_BROKEN_WORD_SHARE = 0.2
# The last word of a line, up to a place between a vowel and a consonant, or two consonants.
_BREAK = regex.compile(r"(?<=\s\p{L}{2,})(?=[bcdfgklmnprstvwz][aeiouy]\p{L}+\p{P}*$)")


class Habit(NamedTuple):
    # The last year in which it was usual, in roman type and in black letter. 0 for never.
    until: tuple[int, int]
    # The share of the printers who had it, and of the places in which such a printer followed it.
    printers: float
    places: float
    pattern: str
    replacement: str | Callable[[regex.Match[str]], str]
    # The characters that the font must have.
    needs: str = ""


def _with_e_above(match: regex.Match[str]) -> str:
    return unicodedata.normalize("NFD", match[0])[0] + SMALL_E_ABOVE


def _v_first_and_u_within(match: regex.Match[str]) -> str:
    return {"u": "v", "v": "u", "U": "V"}[match[0]]


_HABITS = (
    # Abbreviations come first, since they are found by modern spellings.
    Habit((1560, 1560), 0.3, 0.5, r"(?<=\p{Ll}{2})us\b", "ꝰ", "ꝰ"),
    Habit((1560, 1560), 0.3, 0.6, r"\bp[ae]r", "ꝑ", "ꝑ"),
    Habit((1560, 1560), 0.3, 0.6, r"\bpro", "ꝓ", "ꝓ"),
    Habit((1560, 1560), 0.2, 0.5, r"\bco[mn](?=\p{Ll})", "ꝯ", "ꝯ"),
    Habit((1640, 1600), 0.4, 0.4, r"que\b", f"q{TILDE}"),
    Habit((0, 1600), 0.6, 0.7, r"\bet\b|&", "⁊", "⁊"),
    Habit((1800, 0), 0.7, 0.9, r"\bet\b", "&", "&"),
    # A tilde stands for an n or m that is left out.
    Habit((1660, 1600), 0.5, 0.25, r"(?<=[aeiou])[nm](?![aeiouyäöüéè])", TILDE),
    Habit((0, 1720), 0.4, 0.3, r"(?<=m)m|(?<=n)n|(?<=\b[uv]n)d\b|(?<=e)n\b", TILDE),
    Habit((1640, 1680), 0.8, 1, r"\bu|(?<=\p{L})v|U", _v_first_and_u_within),
    Habit((1640, 1560), 0.8, 1, r"(?<!i)j", "i"),
    Habit((1640, 0), 0.8, 1, "J", "I"),
    Habit((1800, 1941), 0.95, 0.93, r"s(?=[\p{Ll}&&[^fbk]])", "ſ", "ſ"),
    Habit((0, 1600), 0.6, 0.9, r"(?<=[obpdh])r", "ꝛ", "ꝛ"),
    Habit((0, 1850), 0.8, 1, "[äöü]", _with_e_above),
    Habit((1530, 1750), 0.75, 1, r"(?<=\D),", "/", "/"),
)


@dataclass(frozen=True)
class Period:
    year: int
    blackletter: bool = False

    def characters(self) -> set[str]:
        """The characters that this spelling may add to a text."""
        added = {"-", *"uvViI", *"".join(habit.needs for habit in self._habits())}
        for habit in self._habits():
            if habit.replacement is _with_e_above:
                added |= {*"aou", SMALL_E_ABOVE}
            elif isinstance(habit.replacement, str) and TILDE in habit.replacement:
                added |= {*"ãẽĩõũñ", TILDE}
        return added

    def spell(self, text: str, font: Font, random: np.random.Generator) -> str:
        if random.random() < _BROKEN_WORD_SHARE and (place := _BREAK.search(text)):
            # The rest of the word is spelt too, since an s before the break is a long one.
            start = self._spell_words(text[: place.start()] + "l", font, random)
            return f"{start[:-1]}-"
        return self._spell_words(text, font, random)

    def _spell_words(self, text: str, font: Font, random: np.random.Generator) -> str:
        for habit in self._habits():
            if random.random() < habit.printers and not font.lacks(habit.needs):
                text = _follow(habit, text, random)
        return unicodedata.normalize("NFC", text)

    def _habits(self) -> list[Habit]:
        return [habit for habit in _HABITS if self.year <= habit.until[self.blackletter]]


def _follow(habit: Habit, text: str, random: np.random.Generator) -> str:
    def replace(match: regex.Match[str]) -> str:
        if random.random() >= habit.places:
            return match[0]
        new = habit.replacement
        return new if isinstance(new, str) else new(match)

    return regex.sub(habit.pattern, replace, text, flags=regex.V1)
