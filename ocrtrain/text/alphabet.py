"""The alphabet: Tesseract's unicharset and recoder as one value."""

import functools
import itertools
import operator
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ocrtrain.errors import MismatchError

Code = tuple[int, ...]

# Every unicharset starts with these. The last stands for the CTC null.
SPECIAL_SYMBOLS = (" ", "Joined", "|Broken|0|1")
MAX_CODE_LENGTH = 9
MAX_CLASSES = 65_535


class Speller:
    """Splits text into the symbols of a unicharset."""

    def __init__(self, symbols: Sequence[str]) -> None:
        self.ids: dict[str, int] = {}
        for number, symbol in enumerate(symbols):
            if symbol not in SPECIAL_SYMBOLS[1:]:
                self.ids.setdefault(symbol, number)
        for symbol, number in list(self.ids.items()):
            self.ids.setdefault(unicodedata.normalize("NFC", symbol), number)
        self._longest = max(map(len, self.ids), default=1)

    def spell(self, text: str) -> list[int] | None:
        """Symbol ids, taking the shortest symbols that work as Tesseract does, or None."""
        try:
            return list(map(self.ids.__getitem__, text))
        except KeyError:
            pieces = self._split(text)
        if all(piece in self.ids for piece in pieces):
            return [self.ids[piece] for piece in pieces]
        return None

    def spell_leniently(self, text: str) -> list[int | str]:
        """Like `spell`, but a character that cannot be spelt stands for itself."""
        return self.spell(text) or [self.ids.get(piece, piece) for piece in self._split(text)]  # type: ignore[return-value]

    def missing(self, text: str) -> set[str]:
        return {piece for piece in self.spell_leniently(text) if isinstance(piece, str)}

    def _split(self, text: str) -> list[str]:
        """The split that leaves the fewest unknown characters."""
        # For each position: how many are unknown from there on, and where the next piece starts.
        best = [(0, 0)] * (len(text) + 1)
        for start in reversed(range(len(text))):
            ends = range(start + 1, min(start + self._longest, len(text)) + 1)
            options = [(best[end][0], end) for end in ends if text[start:end] in self.ids]
            best[start] = min([*options, (best[start + 1][0] + 1, start + 1)])
        pieces, start = [], 0
        while start < len(text):
            pieces.append(text[start : best[start][1]])
            start = best[start][1]
        return pieces


@dataclass(frozen=True)
class Alphabet:
    # Both by unichar id. A recoder may have one more code, for a null that has no symbol.
    symbols: tuple[str, ...]
    codes: tuple[Code, ...]
    null: int

    def __post_init__(self) -> None:
        if not self.symbols or not 0 <= len(self.codes) - len(self.symbols) <= 1:
            raise MismatchError(
                f"the unicharset has {len(self.symbols)} entries, "
                f"but the recoder has {len(self.codes)}"
            )
        for number, code in enumerate(self.codes):
            if len(code) > MAX_CODE_LENGTH or not all(0 <= part < MAX_CLASSES for part in code):
                raise MismatchError(f"the recoder's entry {number} has the impossible code {code}")
        if not 0 <= self.null < self.classes:
            raise MismatchError(f"the null is code {self.null}, but there are {self.classes} codes")

    @functools.cached_property
    def classes(self) -> int:
        """How many outputs a network needs."""
        return max(itertools.chain.from_iterable(self.codes), default=0) + 1

    @functools.cached_property
    def readable(self) -> Mapping[int, str]:
        """The symbols that a network can produce, by id."""
        return {
            number: symbol
            for number, (symbol, code) in enumerate(zip(self.symbols, self.codes, strict=False))
            if code and self.null not in code and symbol not in SPECIAL_SYMBOLS[1:]
        }

    @functools.cached_property
    def speller(self) -> Speller:
        return Speller([self.readable.get(i, SPECIAL_SYMBOLS[1]) for i in range(len(self.symbols))])

    def encode(self, visual_text: str) -> list[int] | None:
        numbers = self.speller.spell(visual_text)
        return None if numbers is None else self.codes_of(numbers)

    def codes_of(self, numbers: Iterable[int]) -> list[int]:
        return list(itertools.chain.from_iterable(map(self.codes.__getitem__, numbers)))


def steps_needed(labels: Sequence[int]) -> int:
    """CTC needs a step per code, and a null between equal neighbours."""
    return len(labels) + sum(map(operator.eq, labels, labels[1:]))
