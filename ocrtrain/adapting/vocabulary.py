"""The words that a reading is likely to consist of, however this book spells their letters."""

import unicodedata
from collections.abc import Iterable

import regex

_MARKS = regex.compile(r"\p{M}+")
_WORD = regex.compile(r"\p{L}+")


class Vocabulary:
    def __init__(self, texts: Iterable[str]) -> None:
        self._words = frozenset(plain_words(" ".join(texts)))

    def __contains__(self, text: str) -> bool:
        return self._words.issuperset(plain_words(text))


def plain_words(text: str) -> list[str]:
    """In lower case and without accents, with s for ſ and ligatures taken apart."""
    return _WORD.findall(_MARKS.sub("", unicodedata.normalize("NFKD", text)).lower())
