"""Counts how the folder's ground truth spells things, and which characters it uses."""

import functools
import unicodedata
from collections import Counter, defaultdict

import regex

_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")
# A transcription should write each of these in one way: apostrophes, line-end hyphens and umlauts.
_CONVENTION = regex.compile(r"(?<=\p{L})['’ʼ´](?=\p{L})|(?<=\p{L})[-‐⸗¬=]$|[aou]\u0364|[äöü]")
_TO_PLAIN_FORM = str.maketrans(
    dict.fromkeys("’ʼ´", "'")
    | dict.fromkeys("‐⸗¬=", "-")
    | {"\u0364": "\u0308", "ꝛ": "r", "ʒ": "z", "ß": "ss"}
)


def spellings_in(text: str) -> list[str]:
    """The text's apostrophes, line-end hyphen, umlauts and words, without repeats."""
    return list(dict.fromkeys(_CONVENTION.findall(text) + _WORD.findall(text)))


@functools.lru_cache(1 << 16)
def _plain_form(spelling: str) -> str:
    """The same for all spellings of one thing. NFKC turns ſ into s and takes ligatures apart."""
    return unicodedata.normalize("NFKC", spelling.translate(_TO_PLAIN_FORM))


class SpellingCounts:
    """For each character and each spelling, the number of lines that have it."""

    def __init__(self) -> None:
        self.characters = Counter[str]()
        self._spellings: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def add(self, text: str, times: int) -> None:
        """Counts a line's text if `times` is 1, and removes it from the counts if it is -1."""
        self.characters.update(dict.fromkeys(text, times))
        for spelling in spellings_in(text):
            forms = self._spellings[_plain_form(spelling)]
            forms[spelling] = forms.get(spelling, 0) + times

    def variants(self, spelling: str) -> Counter[str]:
        """The counts of all spellings with the same plain form, such as "ist" and "iſt"."""
        return Counter(self._spellings.get(_plain_form(spelling), {}))
