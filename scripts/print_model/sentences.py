"""Made-up lines of text, from each language's words by their frequency."""

import functools
import itertools
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from random import Random

import regex
import wordfreq

from ocrtrain.rendering.language import load_language
from print_model.convention import CHARACTERS

_MOST_WORDS = 60_000
# Under 1, this draws rare words more often than a real text has them, so that none is a surprise.
_FLATTENING = 0.8
_LONGEST_LINE = 56
_ENDINGS = {"": 760, ",": 105, ".": 62, ":": 13, ";": 16, "!": 7, "?": 7, "-": 4, ".,": 2, "...": 2}
_BRACKETS = {"(W)": 10, "[W]": 3, '"W"': 5, "'W'": 2, "« W »": 1, "»W«": 1, '„W"': 2, "— W": 3}
_NUMBERS = (
    "0 00 000 00 0. 00. 1000 1000 0,00 0.0 00-00 (0) [00] 00% §0 $00 £0 0/0 0:00 00° 0½ (1000)"
)
_ROMAN_NUMERALS = "I II III IV V VI VII VIII IX X XI XIV XIX XX XL LX XC MDCL ii iii iv vi ix xij"
_SIGNS = "& & * * † = + < > @ # _ | { } × ± · ¶ § ¡ ¿ € ¼ ¾ &c. /"
# Spellings from before about 1750, and the share of the places where each is used.
_OLD_SPELLINGS = {
    "de": (
        (r"ei\b|(?<=\b(?:s|b|zw|dr|fr))ei", "ey", 0.7), (r"(?<=au|r|l|n|p)f", "ff", 0.7),
        (r"(?<=[lnr])k", "ck", 0.8), (r"(?<=[lnr])z", "tz", 0.8), (r"\bt(?=[aeouü])", "th", 0.6),
        (r"\bT(?=[aeouü])", "Th", 0.6), (r"(?<=[aou])t\b", "th", 0.4), (r"um\b", "umb", 0.7),
        (r"mm?t\b", "mpt", 0.4), (r"(?<=au|ei|bi|al|de)s\b", "ß", 0.5), (r"d\b", "dt", 0.15),
        (r"(?<=[ae]u)e", "we", 0.3), (r"\bi(?=[hm])", "j", 0.6), (r"\bund\b", "unnd", 0.2),
        (r"(?<=[^e\W])(?=t\b)", "e", 0.1), (r"(?<=\p{Ll})h(?=[rlmn])", "", 0.15),
    ),
    "en": (
        (r"(?<=\p{L}{2}[dklmnpt])\b", "e", 0.25), (r"y\b", "ie", 0.3), (r"ed\b", "'d", 0.3),
        (r"(?<=[aiu])l\b", "ll", 0.5), (r"ic\b", "ick", 0.7), (r"ness\b", "nesse", 0.6),
    ),
    "nl": ((r"aa", "ae", 0.8), (r"ij", "y", 0.5), (r"(?<=[lnr])k", "ck", 0.8), (r"g", "gh", 0.3)),
    "fr": ((r"ai(?=[ts]\b|ent\b)", "oi", 0.8), (r"ê", "es", 0.8), (r"i\b", "y", 0.5)),
    "lat": ((r"ae", "æ", 0.7), (r"oe", "œ", 0.7), (r"ii", "ij", 0.7)),
}  # fmt: skip


@functools.cache
def _vocabulary(language: str, folder: Path) -> tuple[list[str], list[float]]:
    """Words and their cumulative weights. Three letters name a dictionary of Tesseract's."""
    if len(language) == 3:
        known = _dictionary(language, folder)
        # It has no frequencies, but short words are the common ones.
        weights = {word: 0.6 ** len(word) for word in known if word.islower() and len(word) > 1}
    else:
        frequent = itertools.islice(wordfreq.get_frequency_dict(language).items(), _MOST_WORDS)
        weights = {word: share**_FLATTENING for word, share in frequent}
    if language == "de":
        # wordfreq has neither capitals nor ß. A word that is never in lower case is a noun.
        known = sorted(
            _dictionary("deu", folder), key=lambda w: (w.islower(), w.istitle(), "ß" in w)
        )
        forms = {word.casefold(): word for word in known}
        weights = {forms.get(word, word.title()): weight for word, weight in weights.items()}
    script = r"\p{Greek}+" if language == "grc" else r"[\p{Latin}']+"
    words = [w for w in weights if CHARACTERS.issuperset(w) and regex.fullmatch(script, w)]
    return words, list(itertools.accumulate(weights[word] for word in words))


def _dictionary(language: str, folder: Path) -> list[str]:
    return load_language(str(next(folder.rglob(f"{language}.traineddata")))).words


class Sentences:
    def __init__(self, folder: Path, random: Random) -> None:
        self._folder, self._random = folder, random

    def line(self, language: str, guest: str, *, is_old: bool) -> str:
        """Some of its words are in the `guest` language."""
        random = self._random
        length = _LONGEST_LINE * (
            random.uniform(0.6, 1) if random.random() < 0.75 else random.random() ** 2
        )
        case = random.choices([str, str.upper, str.title], [0.9, 0.05, 0.05])[0]
        guest_share = random.choice([0.3, 0.7]) if guest == "grc" else 0.07
        tokens: list[str] = []
        while not tokens or sum(map(len, tokens)) + len(tokens) < length:
            own = guest if random.random() < guest_share else language
            token = self._token(own, is_old=is_old)
            if random.random() < 0.09 or (tokens and tokens[-1][-1] in ".?!"):
                token = token[0].upper() + token[1:]
            tokens.append(token if own == "grc" else case(token))
        return unicodedata.normalize("NFC", " ".join(tokens))

    def _token(self, language: str, *, is_old: bool) -> str:
        random, kind = self._random, self._random.random()
        if kind < (0.02 if is_old else 0.045):
            pattern = random.choice(_NUMBERS.split())
            token = regex.sub("0", lambda _: str(random.randrange(10)), pattern)
        elif kind > 0.992:
            token = random.choice(_ROMAN_NUMERALS.split())
        elif kind > 0.98:
            return random.choice("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdfgpsv") + "."
        elif kind > 0.972 and not is_old:
            return random.choice(_SIGNS.split())
        else:
            token = self._word(language, is_old=is_old)
        if random.random() < (0.012 if is_old else 0.03):
            token = self._pick(_BRACKETS).replace("W", token)
        ending = self._pick(_ENDINGS)
        return token + ending + (self._word(language, is_old=is_old) if ending == "-" else "")

    def _word(self, language: str, *, is_old: bool) -> str:
        random = self._random
        words, weights = _vocabulary(language, self._folder)
        word = random.choices(words, cum_weights=weights)[0]
        if word.endswith(("l", "d")) and len(word) == 1 and language in ("fr", "it", "ca"):
            word += "'" + random.choices(words, cum_weights=weights)[0]
        for pattern, old, share in _OLD_SPELLINGS.get(language, ()) if is_old else ():
            if random.random() < share:
                word = regex.sub(pattern, old, word, count=1)
        return word

    def _pick(self, weights: dict[str, int]) -> str:
        options: Sequence[str] = list(weights)
        return self._random.choices(options, list(weights.values()))[0]
