"""Composes endless varied lines in a language."""

import itertools
import random as standard_random
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import regex

from ocrtrain.rendering.language import Language
from ocrtrain.rendering.options import DEFAULT_LINE_LENGTH
from ocrtrain.rendering.texts import printed_length, wrap
from ocrtrain.text.normalise import normalise

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff01-\uff60]")
_EDGE_PUNCTUATION = regex.compile(r"^\p{P}+|\p{P}+$")
_CHAIN_WORDS, _PLENTY_OF_WORDS = 20_000, 1000
_CASES: list[Callable[[str], str]] = [str, str.upper, str.title]


class Composer:
    """Composes lines from `characters` only, and uses each often enough for it to be learnt."""

    def __init__(
        self, language: Language, characters: set[str], length: int = DEFAULT_LINE_LENGTH
    ) -> None:
        def usable(items: Sequence[str]) -> list[str]:
            return [item for item in items if item and characters.issuperset(item)]

        self._characters, self._length = characters, length
        self._inked = sorted(characters - {" ", "\u200c", "\u200d"})
        unseen = sorted(language.unseen & characters)
        self._prose = usable(language.prose)
        bare = dict.fromkeys(_EDGE_PUNCTUATION.sub("", word) for word in self._prose)
        self._vocabulary = usable(language.words) + usable(list(bare))
        ranked = _likely_first(self._vocabulary) if language.is_alphabetical else self._vocabulary
        self._words = ranked or self._inked
        # The characters that are put into words at random. Those that no text has are listed three
        # times, so that they come up more often.
        self._guests = self._inked + 2 * unseen
        self._guest_share = 0.15 * len(self._guests) / len(self._inked)
        # A small text would be learnt by heart, so more is made up.
        plenty = min(1, len(self._words) / _PLENTY_OF_WORDS)
        self._prose_share, self._invented_share = 0.15 + 0.25 * plenty, 0.45 - 0.25 * plenty
        self._forgetting = 0.5 * (1 - plenty)
        zeros = sorted({chr(ord(c) - int(c)) for c in unseen if c.isdecimal()})
        numbers = language.numbers or [zero * n for n in (2, 4, 1, 3, 6) for zero in zeros]
        self._numbers = [p for p in numbers if characters.issuperset(_all_digits_like(p))]
        self._punctuation = [p for p in usable(language.punctuation) if p.count(" ") == 1]
        spread = self._words[:: len(self._words) // _CHAIN_WORDS + 1]
        self._unspaced = len(_UNSPACED.findall("".join(spread))) > len("".join(spread)) / 2
        self._following: defaultdict[str, list[str]] = defaultdict(list)
        for word in spread:
            for i, character in enumerate([*word, ""]):
                self._following[word[max(0, i - 2) : i]].append(character)
                if i > 1 and self._forgetting:
                    self._following[word[i - 1]].append(character)

    def vocabulary(self) -> list[str]:
        """The words for a model's dictionary. There are none in a script without spaces."""
        return [] if self._unspaced else self._vocabulary

    def compose(self, seed: np.random.Generator) -> str:
        # Python's generator is several times faster than numpy's for single draws.
        random = standard_random.Random(int(seed.integers(2**63)))
        length = self._length * (
            random.uniform(0.55, 1) if random.random() < 0.85 else random.uniform(0.02, 0.55)
        )
        position = (
            random.randrange(len(self._prose))
            if self._prose and random.random() < self._prose_share
            else None
        )
        case = random.choices(_CASES, [0.87, 0.07, 0.06])[0]
        line = ""
        while printed_length(line) < length:
            if position is None:
                token = self._token(random)
            else:
                token, position = self._prose[position % len(self._prose)], position + 1
            token = self._if_usable(case(token), token)
            joined = self._unspaced and _UNSPACED.search(line[-1:] + token[0])
            line += token if joined or not line else f" {token}"
        return next(wrap(normalise(line), self._length))

    def _if_usable(self, text: str, otherwise: str) -> str:
        return (
            text if self._characters.issuperset(unicodedata.normalize("NFC", text)) else otherwise
        )

    def _token(self, random: standard_random.Random) -> str:
        kind = random.random()
        if kind < 0.1 and self._numbers:
            word = "".join(_digit_like(c, random) for c in _common(self._numbers, random))
        elif kind < 0.1 + self._invented_share:
            word = self._invented(random)
        else:
            word = _common(self._words, random)
        if random.random() < (0.5 if self._unspaced else self._guest_share):
            word = self._with(random.choice(self._guests), word, random)
        case = random.random()
        word = self._if_usable(
            word.upper() if case < 0.03 else word[0].upper() + word[1:] if case < 0.13 else word,
            word,
        )
        if self._punctuation and random.random() < 0.25:
            return _common(self._punctuation, random).replace(" ", word)
        return word

    def _invented(self, random: standard_random.Random) -> str:
        """A word that could be, so that a small vocabulary is not simply learnt by heart."""
        word = ""
        while len(word) < 14:
            # The next letter depends on the two before it. In a small vocabulary it sometimes
            # depends on only one, for more variety.
            context = word[-1:] if random.random() < self._forgetting else word[-2:]
            following = self._following.get(context) or self._following.get(word[-2:]) or [""]
            if not (character := random.choice(following)):
                break
            word += character
        return word

    def _with(self, character: str, word: str, random: standard_random.Random) -> str:
        """`word` with `character` in a place where it could stand."""
        category = unicodedata.category(character)
        kinds = [unicodedata.category(other) for other in word]
        if category[0] == "M":
            # After a letter that has no mark yet.
            places = [
                i + 1
                for i, pair in enumerate(zip(kinds, [*kinds[1:], "L"], strict=True))
                if pair[0][0] == pair[1][0] == "L"
            ]
            place = random.choice(places) if places else None
            return (
                word
                if place is None
                else self._if_usable(word[:place] + character + word[place:], word)
            )
        if category == "Lu":
            return self._if_usable(character + word[1:], character)
        # Not before a mark, which may not suit the new letter.
        places = [
            i
            for i, kind in enumerate(kinds)
            if kind == category and not "".join(kinds[i + 1 : i + 2]).startswith("M")
        ]
        if category[0] in "LN" and places:
            place = random.choice(places)
            return word[:place] + character + word[place + 1 :]
        return random.choice([character, character + word, word + character])


def _likely_first(words: Sequence[str]) -> list[str]:
    """Short words are the common ones. A dictionary's copies in capitals are left out."""
    known = set(words)

    def is_copy(word: str) -> bool:
        return word.isupper() and any(
            form in known for form in {word.lower(), word.title()} - {word}
        )

    return sorted(
        itertools.filterfalse(is_copy, words), key=lambda word: (word.isupper(), len(word))
    )


def _common(items: Sequence[str], random: standard_random.Random) -> str:
    """Lists tend to start with their commonest entries."""
    return items[int(len(items) * random.random() ** 2)]


def _all_digits_like(pattern: str) -> str:
    """Every character that a number of this pattern can have."""
    return "".join(
        "".join(chr(ord(c) - int(c) + digit) for digit in range(10)) if c.isdecimal() else c
        for c in pattern.replace(" ", "0")
    )


def _digit_like(character: str, random: standard_random.Random) -> str:
    character = character.replace(" ", "0")
    return (
        chr(ord(character) - int(character) + random.randrange(10))
        if character.isdecimal()
        else character
    )
