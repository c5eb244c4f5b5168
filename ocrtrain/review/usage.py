"""How the folder's truth spells things, and which characters it uses."""

import functools
import unicodedata
from collections import Counter, defaultdict

import regex

_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")
# What a transcription should write one way throughout: apostrophes, line-end hyphens and umlauts.
_CONVENTION = regex.compile(r"(?<=\p{L})['’ʼ´](?=\p{L})|(?<=\p{L})[-‐⸗¬=]$|[aou]\u0364|[äöü]")
_SAME_MEANING = str.maketrans(
    dict.fromkeys("’ʼ´", "'")
    | dict.fromkeys("‐⸗¬=", "-")
    | {"\u0364": "\u0308", "ꝛ": "r", "ʒ": "z", "ß": "ss"}
)


def spellings_in(text: str) -> list[str]:
    """Each once."""
    return list(dict.fromkeys(_CONVENTION.findall(text) + _WORD.findall(text)))


@functools.lru_cache(1 << 16)
def _meaning(spelling: str) -> str:
    """Compatibility forms include the long s and ligatures."""
    return unicodedata.normalize("NFKC", spelling.translate(_SAME_MEANING))


class Usage:
    """Everything is counted in lines."""

    def __init__(self) -> None:
        self.characters = Counter[str]()
        self._spellings: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def add(self, text: str, times: int) -> None:
        """Or with -1, take a line out."""
        self.characters.update(dict.fromkeys(text, times))
        for spelling in spellings_in(text):
            forms = self._spellings[_meaning(spelling)]
            forms[spelling] = forms.get(spelling, 0) + times

    def variants(self, spelling: str) -> Counter[str]:
        """The ways in which the same thing is written, this one included."""
        return Counter(self._spellings.get(_meaning(spelling), {}))
