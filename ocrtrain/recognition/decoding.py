"""What all decoders share: their interface, and the way from symbols to a line's text."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from ocrtrain.arrays import Integers
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.text.alphabet import MAX_CODE_LENGTH, Alphabet
from ocrtrain.text.normalise import normalise
from ocrtrain.text.order import logical_positions, to_logical


class Decoded(NamedTuple):
    symbol: int
    first_step: int
    last_step: int
    confidence: float


class Decoder(Protocol):
    @property
    def alphabet(self) -> Alphabet: ...

    def decode(self, outputs: LineOutputs) -> list[Decoded]:
        """The symbols from left to right."""


class Character(NamedTuple):
    text: str
    # From 0 to 1.
    confidence: float
    # Where the network signalled it, in pixels of the image as given. This is within a letter's
    # width of the ink, and usually narrower.
    left: int
    right: int


@dataclass(frozen=True)
class Reading:
    # Both in logical order.
    text: str
    characters: list[Character]
    confidence: float
    # Internal: the unichar ids from left to right.
    _symbols: list[int] = field(default_factory=list, repr=False)

    @staticmethod
    def of(visual: Sequence[Character], symbols: Sequence[int] = ()) -> "Reading":
        """From the characters from left to right."""
        characters: list[Character] = []
        for position in logical_positions("".join(c.text[0] for c in visual)):
            # Tesseract joins words with single spaces.
            if visual[position].text != " " or (characters and characters[-1].text != " "):
                characters.append(visual[position])
        if characters and characters[-1].text == " ":
            characters.pop()
        return Reading(
            normalise("".join(character.text for character in characters)),
            characters,
            sum(c.confidence for c in characters) / len(characters) if characters else 0.0,
            list(symbols),
        )

    def from_the_left(self) -> list[Character]:
        return sorted(self.characters, key=lambda character: character.left)

    def words(self) -> list[list[Character]]:
        """From the left, and each with its characters from the left."""
        runs = itertools.groupby(self.from_the_left(), lambda character: character.text == " ")
        return [list(run) for is_space, run in runs if not is_space]


def reading_of(outputs: LineOutputs, decoder: Decoder) -> Reading:
    decoded, symbols, step = decoder.decode(outputs), decoder.alphabet.symbols, outputs.step_width
    visual = [
        Character(symbols[symbol], confidence, int(first * step), round((last + 1) * step))
        for symbol, first, last, confidence in decoded
    ]
    return Reading.of(visual, [item.symbol for item in decoded])


class CodeTree(NamedTuple):
    """The codes of an alphabet, laid out so that only legal sequences can be read.

    Both arrays are (nodes, classes), and -1 where there is none. Node 0 lies between symbols.
    """

    children: Integers  # the node that a code leads to
    symbols: Integers  # the symbol that a code completes

    @staticmethod
    def of(alphabet: Alphabet) -> "CodeTree":
        nodes: dict[tuple[int, ...], int] = {(): 0}
        for code in (alphabet.codes[number] for number in alphabet.readable):
            for length in range(1, len(code)):
                nodes.setdefault(code[:length], len(nodes))
        children, symbols = np.full((2, len(nodes), alphabet.classes), -1, np.int64)
        for prefix, node in list(nodes.items())[1:]:
            children[nodes[prefix[:-1]], prefix[-1]] = node
        for number in alphabet.readable:
            *start, last = alphabet.codes[number]
            symbols[nodes[tuple(start)], last] = number
        return CodeTree(children, symbols)


def spell_codes(alphabet: Alphabet, codes: Sequence[int]) -> str:
    """The logical text of codes that may not be legal; those that are not become U+FFFD."""
    symbols = {alphabet.codes[number]: symbol for number, symbol in alphabet.readable.items()}
    text, start = "", 0
    while start < len(codes):
        ends = range(start + MAX_CODE_LENGTH, start, -1)
        end = next((end for end in ends if tuple(codes[start:end]) in symbols), start + 1)
        text, start = text + symbols.get(tuple(codes[start:end]), "\ufffd"), end
    return to_logical(text)
