"""Completes the alphabet of a language that is known from little text.

The letters of each language are CLDR's exemplar characters, as the gflanguages package has them.
"""

import functools
import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import regex
from fontTools.unicodedata import script as script_of
from fontTools.unicodedata import script_name

from ocrtrain.rendering.language import Language
from ocrtrain.text.normalise import is_readable, normalise

# A script with a smaller share of the text's letters is only quoted there, and is not completed.
_LEAST_SHARE_OF_TEXT = 0.1
# A text with less of an alphabet, or with fewer letters, holds codes rather than a language.
_LEAST_SHARE_OF_ALPHABET, _FEWEST_LETTERS = 1 / 3, 10
# So many of a text's letters may belong to foreign words.
_FOREIGN_SHARE = 0.002
# A script of so few languages and characters is taken whole. CLDR has little on most of those.
_FEW_LANGUAGES, _FEW_CHARACTERS = 3, 130
# CLDR lists these as marks, but they occur only as parts of accented letters.
_ACCENT = regex.compile("[\u0300-\u036f◌]")

log = logging.getLogger(__name__)


class _Exemplars(NamedTuple):
    name: str
    script: str
    speakers: int
    letters: set[str]
    others: set[str]


def unseen_characters(language: Language, known: Iterable[str] = ()) -> set[str]:
    """The letters of the language that its text lacks. A script with a `known` letter gets none."""
    if language.characters:  # Somebody has listed them.
        return set()
    letters = Counter(filter(str.isalpha, "".join([*language.prose, *language.words])))
    scripts = set(map(script_of, letters)) - set(map(script_of, filter(str.isalpha, known)))
    present, unseen = language.all_characters(), set[str]()
    for script in sorted(scripts):
        own = Counter({c: count for c, count in letters.items() if script_of(c) == script})
        if len(own) < _FEWEST_LETTERS or own.total() < _LEAST_SHARE_OF_TEXT * letters.total():
            continue
        name, alphabet = _alphabet_of(own, script)
        if new := set(filter(is_readable, alphabet - present)):
            log.info(
                "The text seems to be %s, and lacks %d of its characters. They are added, unless "
                "you give --no_whole_alphabet: %s",
                name,
                len(new),
                " ".join(sorted(new)),
            )
            unseen |= new
    return unseen


def _alphabet_of(letters: Counter[str], script: str) -> tuple[str, set[str]]:
    """The alphabet of the most widely spoken language that has all these `letters`."""

    def misfit(each: _Exemplars) -> tuple[float, int]:
        foreign = sum(count for c, count in letters.items() if c not in each.letters)
        return max(foreign / letters.total(), _FOREIGN_SHARE), -each.speakers

    def is_shown(alphabet: set[str]) -> bool:
        folded = {c.lower() for c in alphabet if c.isalpha()}
        return len(folded & set(map(str.lower, letters))) > _LEAST_SHARE_OF_ALPHABET * len(folded)

    name, alphabet = f"in the {script_name(script)} script", set[str]()
    languages = [each for each in _languages() if each.script == script]
    if languages and is_shown((best := min(languages, key=misfit)).letters):
        name, alphabet = best.name, best.letters | best.others
    if len(languages) <= _FEW_LANGUAGES:
        whole = _characters_of(script)
        alphabet |= whole if len(whole) <= _FEW_CHARACTERS and is_shown(whole) else set()
    return name, alphabet


@functools.cache
def _languages() -> list[_Exemplars]:
    import gflanguages  # Only this needs it, and its data take over a second to read.

    found = []
    for _, each in sorted(gflanguages.LoadLanguages().items()):
        listed = each.exemplar_chars
        letters = set("".join(_ACCENT.sub("", normalise(listed.base)).split())) - set("{}")
        # Most are listed in lower case alone. Georgian has an upper case, but none for titles.
        letters |= {c.title() for c in letters if len(c.title()) == 1}
        others = _ACCENT.sub("", listed.marks + listed.numerals + listed.punctuation)
        if letters:
            found.append(_Exemplars(each.name, each.script, each.population, letters, set(others)))
    return found


def _characters_of(script: str) -> set[str]:
    """Its letters, marks, digits and punctuation, without forms that are for compatibility."""
    points = map(chr, range(0x20000))  # The later planes hold no alphabets.
    return {
        c
        for c in points
        if script_of(c) == script
        and unicodedata.category(c).startswith(("L", "M", "Nd", "P"))
        and unicodedata.is_normalized("NFKC", c)
    }
