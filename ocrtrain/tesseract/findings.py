"""What `tesseract` finds on a page. Coordinates are pixels, from the page's top left corner."""

from typing import NamedTuple


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class Word(NamedTuple):
    text: str
    box: Box
    # From 0 to 1.
    confidence: float


class FoundLine(NamedTuple):
    # In logical order, and empty for a rule, a picture or a speck in which nothing was read.
    text: str
    # Around the ink.
    box: Box
    words: tuple[Word, ...]
    # The baseline's y at the box's left and right edges, and the type's reach above and below it.
    baseline: tuple[float, float] = (0, 0)
    ascent: float = 0
    descent: float = 0
    # The line runs down the page or, if `upward`, up it. Its image is turned.
    vertical: bool = False
    upward: bool = False

    @property
    def confidence(self) -> float:
        """The mean over its characters."""
        length = sum(len(word.text) for word in self.words)
        return sum(len(word.text) * word.confidence for word in self.words) / max(1, length)
