"""A page's lines and words, made ready for writing."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ocrtrain.layout.page import Box, Flow, Page, Region, TextLine, Word
from ocrtrain.publishing.characters import storable
from ocrtrain.text.order import base_level

# The x and y of a step along a line, by its quarter turns counterclockwise.
_STEPS = ((1, 0), (0, -1), (-1, 0), (0, 1))


class LineAxes(NamedTuple):
    """The page's axes, turned by whole quarters so that a line stands upright in them."""

    quarter_turns: int

    @staticmethod
    def of(line: TextLine) -> "LineAxes":
        quarter_turns = round(line.angle / 90) % 4
        if not quarter_turns and line.flow in (Flow.UPWARDS, Flow.DOWNWARDS):
            return LineAxes(1 if line.flow is Flow.UPWARDS else 3)
        return LineAxes(quarter_turns)

    @property
    def matrix(self) -> np.ndarray:
        """Its rows are a step to the right and a step down, in the page's coordinates."""
        x, y = _STEPS[self.quarter_turns]
        return np.array([(x, y), (-y, x)])

    def upright(self, box: Box) -> Box:
        return Box.around(box.corners() @ self.matrix.T) if self.quarter_turns else box

    def on_page(self, box: Box) -> Box:
        return Box.around(box.corners() @ self.matrix) if self.quarter_turns else box


def is_right_to_left(line: TextLine) -> bool:
    """A line that runs leftwards says so. Any other goes by its letters."""
    return line.flow is Flow.LEFTWARDS or bool(base_level(line.text))


def tidied(page: Page) -> Page:
    """With storable texts, words that add up to each text, and nothing that has no text."""
    regions = (
        replace(region, lines=tuple(line for line in map(_tidied, region.lines) if line.text))
        for region in page.regions
    )
    return replace(page, regions=tuple(region for region in regions if region.lines))


def _tidied(line: TextLine) -> TextLine:
    line = replace(line, text=" ".join(filter(None, storable(line.text).strip().split(" "))))
    words = tuple(word._replace(text=storable(word.text)) for word in line.words)
    is_whole = all(word.text.strip() for word in words) and _text_of(words) == line.text
    return replace(line, words=words if is_whole else _evenly_spread_words(line))


def _text_of(words: Iterable[Word]) -> str:
    return "".join(word.text + " " * word.space_after for word in words).removesuffix(" ")


def _evenly_spread_words(line: TextLine) -> tuple[Word, ...]:
    """For a line whose words have no boxes. Every character is taken to be equally wide."""
    axes, length = LineAxes.of(line), len(line.text)
    left, top, right, bottom = axes.upright(line.box)
    edges = np.linspace(left, right, length + 1).round().astype(int).tolist()
    if is_right_to_left(line):
        edges.reverse()
    words, start = [], 0
    for text in filter(None, line.text.split(" ")):
        end = start + len(text)
        low, high = sorted((edges[start], edges[end]))
        confidence = 1 if line.confidence is None else line.confidence
        words.append(
            Word(text, axes.on_page(Box(low, top, high, bottom)), confidence, end < length)
        )
        start = end + 1
    return tuple(words)


def with_drop_capitals_joined(page: Page) -> Page:
    """Each drop capital of a tidied page becomes the start of the next line's first word."""
    joined: dict[TextLine, TextLine | None] = {}
    for capital, line in itertools.pairwise(page.lines):
        if capital.is_drop_capital and not line.is_drop_capital:
            joined |= {capital: None, line: _after_capital(capital, line)}
    regions = (
        Region(
            lines=tuple(filter(None, (joined.get(line, line) for line in region.lines))),
            kind=region.kind,
        )
        for region in page.regions
    )
    return replace(page, regions=tuple(region for region in regions if region.lines))


def _after_capital(capital: TextLine, line: TextLine) -> TextLine:
    first, *others = line.words
    left, right = min(first.box.left, capital.box.left), max(first.box.right, capital.box.right)
    box = first.box._replace(left=left, right=right)
    first = first._replace(text=capital.text + first.text, box=box)
    return replace(line, text=capital.text + line.text, words=(first, *others))
