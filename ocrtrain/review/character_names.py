"""Finds characters by their Unicode names, by the names that transcribers use, or by code point."""

import functools
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence

_MOST_FOUND = 60
_CODE_POINT = re.compile(r"(U\+|0x|\\u)?([0-9A-F]{2,6})", re.IGNORECASE)
_COMBINING_MARKS = [chr(point) for point in range(0x300, 0x370)]
_IGNORED_WORDS = ("WITH", "THE")

# What transcribers call common characters. Among the matches of a search, these come first.
_PLAIN_NAMES = {
    "ſ": "long s, tall s",
    "ꝛ": "round r, half r",
    "ß": "eszett, sharp s, sz",
    "ʒ": "tailed z",
    "æ": "ae ligature, ash",
    "œ": "oe ligature",
    "ä": "a umlaut",
    "ö": "o umlaut",
    "ü": "u umlaut",
    "a\u0364": "a with e above, old a umlaut, old ae",
    "o\u0364": "o with e above, old o umlaut, old oe",
    "u\u0364": "u with e above, old u umlaut, old ue",
    "u\u0366": "u with o above",
    "\u0364": "e above",
    "\u0304": "bar above, nasal stroke",
    "ø": "slashed o",
    "ę": "e caudata, tailed e",
    "⸗": "double hyphen, Fraktur hyphen",
    "¬": "angled hyphen",
    "⁊": "Tironian et, and",
    "ꝑ": "per",
    "ꝓ": "pro",
    "ꝯ": "con",
    "ꝰ": "us",
    "ꝝ": "rum",
    "ꝫ": "et",
    "¶": "paragraph mark",
    "’": "apostrophe, closing single quote",
    "“": "opening double quote",
    "”": "closing double quote",
    "„": "low double quote",
    "—": "long dash",
    "–": "short dash",
    "…": "three dots",
    "·": "raised dot, interpunct",
    "☞": "pointing hand, manicule",
}
# Further words by which every character is found whose Unicode name has the key in it.
_SYNONYMS = {
    "DIAERESIS": "UMLAUT TREMA DIERESIS",
    "CIRCUMFLEX": "HAT ACCENT",
    "ACUTE": "ACCENT",
    "GRAVE": "ACCENT",
    "CARON": "HACEK",
    "MACRON": "BAR OVERLINE",
    "OGONEK": "TAIL",
    "STROKE": "SLASH BAR",
    "ROTUNDA": "ROUND",
    "QUOTATION": "QUOTE",
    "ANGLE QUOTATION": "GUILLEMET",
    "COMBINING LATIN": "ABOVE OVER SUPERSCRIPT",
    "MODIFIER LETTER": "SUPERSCRIPT RAISED",
    "CAPITAL": "UPPERCASE",
    "SMALL": "LOWERCASE",
}


def plain_name(text: str) -> str:
    """Empty if the character has only its Unicode name."""
    return _PLAIN_NAMES.get(text, "")


def find(query: str, likely: Sequence[str]) -> list[str]:
    """The best matches first. `likely` are the characters that the folder or the model uses."""
    typed = [word for word in re.split(r"[\s,-]+", query) if word]
    typed = [word for word in typed if word.upper() not in _IGNORED_WORDS] or typed
    if not (words := [word.upper() for word in typed]):
        return []
    plain = [
        text
        for text, names in _PLAIN_NAMES.items()
        if any(_fits(words, _spaced(name)) for name in names.split(", "))
    ]
    named = [text for text, name in _names().items() if _fits(words, name)]
    places = {text: place for place, text in enumerate(likely)}
    wants_capital = not query.isupper() and any(len(word) == 1 and word.isupper() for word in typed)

    def rank(text: str) -> tuple[bool, bool, int, int]:
        is_plain = text in plain
        place = places.get(text, len(places))
        return (
            text.isupper() != wants_capital,
            not is_plain,
            place,
            0 if is_plain else _length(text),
        )

    found = sorted([*plain, *named, *_letters_with_marks(typed)], key=rank)
    if not query.isascii() and len(typed) == 1:
        found.insert(0, unicodedata.normalize("NFC", query.strip()))
    if (code := _CODE_POINT.fullmatch(query.strip())) and int(code[2], 16) <= sys.maxunicode:
        # A query such as "ae" is a hexadecimal number too, but is more likely a name.
        is_surely_code = code[1] or not code[2].isalpha()
        found.insert(0 if is_surely_code else len(found), chr(int(code[2], 16)))
    return [text for text in dict.fromkeys(found) if is_typable(text)][:_MOST_FOUND]


def is_typable(text: str) -> bool:
    """False for spaces, control characters and halves of surrogate pairs."""
    return bool(text) and not any(
        character.isspace() or unicodedata.category(character) in ("Cc", "Cs") for character in text
    )


def _letters_with_marks(typed: Sequence[str]) -> Iterator[str]:
    """For a query such as "q tilde", which Unicode has only as a letter and a combining mark."""
    if len(typed) > 1 and len(letter := typed[0]) == 1 and letter.isalpha():
        words = [word.upper() for word in typed[1:]]
        for mark in _COMBINING_MARKS:
            if _fits(words, _names()[mark]):
                yield unicodedata.normalize("NFC", letter + mark)


def _fits(words: Sequence[str], name: str) -> bool:
    """Each word must start a word of the name. A single letter must be a whole word of it."""
    return all(f" {word} " in name if len(word) == 1 else f" {word}" in name for word in words)


def _length(text: str) -> int:
    """Of its Unicode name. The character with the shorter name is usually the more common one."""
    return sum(len(unicodedata.name(character, "")) for character in text)


def _spaced(name: str) -> str:
    """In capitals, and with a space on both sides of every word."""
    return f" {name.upper().replace('-', ' ')} "


@functools.cache
def _names() -> dict[str, str]:
    """For each character beyond ASCII, the words of its Unicode name and their synonyms."""
    names = {}
    for character in map(chr, range(0x80, 0x20000)):
        if name := unicodedata.name(character, ""):
            synonyms = [words for key, words in _SYNONYMS.items() if key in name]
            names[character] = _spaced(" ".join([name, *synonyms]))
    return names
