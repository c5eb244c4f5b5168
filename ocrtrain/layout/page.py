"""The one description of a page. Line finders and file readers make it, and writers take it.

Coordinates are pixels of the upright page, from its top left corner, with y running down. A page
that was just read from a file has the file's own coordinates, until `data.page_frames` places it.
"""

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats

# Rows of x and y.
Points = Floats

# Stands for an outline or a baseline that is not known.
NO_POINTS: Points = np.empty((0, 2))


class Box(NamedTuple):
    """The right and bottom edges are the first pixels outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def corners(self) -> Points:
        left, top, right, bottom = self
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)

    def shared_area(self, other: "Box") -> int:
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(0, across) * max(0, down)

    @staticmethod
    def around(points: Points) -> "Box":
        (left, top), (right, bottom) = np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))
        return Box(int(left), int(top), int(right), int(bottom))

    @staticmethod
    def union(boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return Box(min(lefts), min(tops), max(rights), max(bottoms))


class Flow(enum.Enum):
    """The direction in which a line is read."""

    RIGHTWARDS = enum.auto()
    LEFTWARDS = enum.auto()
    DOWNWARDS = enum.auto()
    UPWARDS = enum.auto()


class Author(enum.StrEnum):
    """Who wrote a line's text."""

    # A model read it, and nobody has checked it.
    ENGINE = "engine"
    # It was aligned from an existing text of the book.
    E_TEXT = "e-text"
    # Somebody typed or confirmed it.
    PERSON = "person"

    @staticmethod
    def of(*, is_draft: bool) -> "Author":
        """For text from a file, which at most tells whether it has been corrected."""
        return Author.ENGINE if is_draft else Author.PERSON


class Word(NamedTuple):
    text: str
    # Around its ink.
    box: Box
    # From 0 to 1.
    confidence: float = 1
    # False for the last word of a line, and between words that touch, as in Chinese.
    space_after: bool = True
    # Its exact shape, if it was read from a file that gives one.
    outline: Points = NO_POINTS

    @staticmethod
    def outlined(text: str, outline: Points, confidence: float = 1) -> "Word":
        """Its box is the one around `outline`, and is empty if that has no points."""
        box = Box.around(outline) if len(outline) else Box(0, 0, 0, 0)
        return Word(text, box, confidence, outline=outline)


@dataclass(frozen=True, kw_only=True, eq=False)
class TextLine:
    name: str = ""
    outline: Points
    # From the left end of the upright line to its right end.
    baseline: Points = field(default_factory=lambda: NO_POINTS)
    # How far the type reaches above and below the baseline, or 0 if that is not known.
    ascent: float = 0
    descent: float = 0
    # By how many degrees the writing is turned counterclockwise.
    angle: float = 0
    flow: Flow | None = None
    # `tesseract` shows its network a line in pieces. These are their boxes of ink, from the left.
    word_groups: tuple[Box, ...] = ()
    # It is one large letter, which begins the first word of the next line in reading order.
    is_drop_capital: bool = False
    # It stands for a whole region of a file that has no lines, or whose text does not fit its
    # lines. Its text may then have several rows. It can score a page, but cannot be trained on.
    is_region: bool = False
    # Both in logical order, and empty until the line has been read.
    text: str = ""
    words: tuple[Word, ...] = ()
    # From 0 to 1, if an engine has read it.
    confidence: float | None = None
    author: Author = Author.ENGINE

    @property
    def box(self) -> Box:
        return Box.around(self.outline)

    @property
    def is_draft(self) -> bool:
        """Whether its text is an engine's reading that nobody has corrected."""
        return self.author is Author.ENGINE


class RegionKind(enum.StrEnum):
    TEXT = "text"
    HEADING = "heading"
    # In the margin, beside the text.
    NOTE = "note"


@dataclass(frozen=True, kw_only=True, eq=False)
class Region:
    """A block of lines that are read one after another, such as a column or a paragraph."""

    lines: tuple[TextLine, ...]
    kind: RegionKind = RegionKind.TEXT

    @property
    def box(self) -> Box:
        return Box.union(line.box for line in self.lines)


@dataclass(frozen=True, kw_only=True, eq=False)
class Page:
    # Width and height.
    size: tuple[int, int]
    # In reading order. Each has at least one line.
    regions: tuple[Region, ...] = ()
    # The file that holds its image.
    image_name: str = ""
    # In dots per inch, if it is known.
    resolution: int | None = None
    # The image has to be turned counterclockwise by so many quarter turns to be upright.
    quarter_turns: int = 0

    @property
    def lines(self) -> list[TextLine]:
        """In reading order."""
        return [line for region in self.regions for line in region.lines]

    def with_each_line(self, change: Callable[[TextLine], TextLine]) -> "Page":
        """A copy in which every line is replaced by what `change` makes of it."""
        regions = (replace(each, lines=tuple(map(change, each.lines))) for each in self.regions)
        return replace(self, regions=tuple(regions))
