"""Cutting text into the entries of a unicharset, as `unicharset_extractor --norm_mode` does."""

from collections.abc import Iterable

import regex

from ocrtrain.text.alphabet import SPECIAL_SYMBOLS, Speller

MAX_SYMBOL_BYTES = 30

_JOINER = r"[\u200c\u200d]"
_VIRAMA = r"\p{Indic_Syllabic_Category=Virama}"
_UNITS = {
    # Graphemes, with Indic conjuncts whole.
    1: regex.compile(rf"\P{{M}}(?:{_VIRAMA}\u200d?\p{{L}}|\p{{M}}|{_JOINER})*|."),
    # Code points, with joiners kept on a neighbour.
    2: regex.compile(rf".{_JOINER}*"),
    3: regex.compile(r"."),
}


def symbols_in(lines: Iterable[str], norm_mode: int) -> list[str]:
    """The special symbols, then what normalised `lines` need, in order of first appearance."""
    found = dict.fromkeys(SPECIAL_SYMBOLS)
    for line in lines:
        for word in line.split():
            for unit in _UNITS[norm_mode].findall(word):
                if unit in found or (len(unit) > 1 and Speller(list(found)).spell(unit)):
                    continue
                fits = len(unit.encode()) <= MAX_SYMBOL_BYTES
                found.update(dict.fromkeys([unit] if fits else unit))
    return list(found)
