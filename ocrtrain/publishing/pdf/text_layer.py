"""Invisible words, each stretched over its place in the scan."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ocrtrain.layout.page import TextLine
from ocrtrain.publishing.characters import search_form
from ocrtrain.publishing.lines import LineAxes, is_right_to_left
from ocrtrain.publishing.pdf.drawing_order import drawn_texts
from ocrtrain.publishing.pdf.font import DESCENT, InvisibleFont, width_of

# The font's name among a page's resources.
FONT_KEY = "/OcrtrainText"

# Viewers go by the gaps between words as well as by their spaces. In shares of the font's size,
# this is the least gap that all of them take for a space.
_LEAST_SPACE = 0.16
# The boxes of words that have no space between them are closed up, if their gap is at most this.
_WIDEST_CLOSED_GAP = 1.5
# Poppler breaks a line whose words differ more in height than this. To keep a skewed line whole,
# its outer words are shifted up or down, but only so far that they still lie over their ink.
_DRIFT_IN_A_LINE, _LARGEST_SHIFT = 0.44, 0.3


class _PlacedWord(NamedTuple):
    """In the axes of its upright line."""

    # From left to right, which is the order in which viewers expect a PDF to draw characters.
    text: str
    left: int
    right: int
    space_after: bool


def text_layer(lines: Iterable[TextLine], font: InvisibleFont) -> bytes:
    """Operators for a space whose units are the page's pixels, with y running down."""
    operators = "\n".join(operator for line in lines for operator in _line_operators(line, font))
    # The text state is a part of the graphics state, so the caller's q and Q bound it.
    return f"BT 3 Tr\n{operators}\nET".encode() if operators else b""


def _line_operators(line: TextLine, font: InvisibleFont) -> Iterator[str]:
    axes = LineAxes.of(line)
    words = _words_from_the_left(line, axes)
    if not words:
        return
    size = _font_size(line, axes)
    words = _without_single_characters(_with_clear_gaps(words, size))
    baselines = _baselines(line, axes, words, size)
    (right_x, right_y), (down_x, down_y) = axes.matrix
    yield f"{FONT_KEY} {size} Tf {right_x} {right_y} {-down_x} {-down_y} 0 0 Tm"
    # Each word is level, even in a skewed line. Poppler cuts a word wherever its baseline moves.
    x = y = 0
    for word, baseline in zip(words, baselines, strict=True):
        stretch = 100 * (word.right - word.left) / (size * width_of(word.text))
        string = font.string(word.text + " " * word.space_after)
        yield f"{word.left - x} {y - baseline} Td {max(1, round(stretch))} Tz {string}Tj"
        x, y = word.left, baseline
    # PDFium mixes two lines if one ends at the height where the next begins. A space back at the
    # line's start keeps them apart.
    if y - baselines[0] > size / 2:
        yield f"{words[0].left - x} {y - baselines[0]} Td 1 Tz {font.string(' ')}Tj"


def _words_from_the_left(line: TextLine, axes: LineAxes) -> list[_PlacedWord]:
    words = [word._replace(text=text) for word in line.words if (text := search_form(word.text))]
    texts = drawn_texts(words, is_right_to_left=is_right_to_left(line))
    boxes = [axes.upright(word.box) for word in words]
    order = sorted(range(len(words)), key=lambda place: boxes[place].left + boxes[place].right)
    placed = []
    for place, to_the_right in zip(order, [*order[1:], None], strict=False):
        has_space = to_the_right is not None and (
            abs(to_the_right - place) > 1 or words[min(place, to_the_right)].space_after
        )
        left, _, right, _ = boxes[place]
        placed.append(_PlacedWord(texts[place], left, max(right, left + 1), has_space))
    return placed


def _has_measures(line: TextLine) -> bool:
    return line.ascent > 0 and len(line.baseline) > 1


def _font_size(line: TextLine, axes: LineAxes) -> int:
    """The font's box is as high as the line's type."""
    height = line.ascent + line.descent if _has_measures(line) else axes.upright(line.box).height
    return max(1, round(height))


def _baselines(line: TextLine, axes: LineAxes, words: list[_PlacedWord], size: int) -> list[int]:
    """For each word, the height at which the font's box covers it."""
    if not _has_measures(line):
        return [round(axes.upright(line.box).bottom - DESCENT * size)] * len(words)
    along, down = (line.baseline @ axes.matrix.T).T
    order = np.argsort(along)
    middles = [(word.left + word.right) / 2 for word in words]
    heights = np.interp(middles, along[order], down[order]) + line.descent - DESCENT * size
    if np.ptp(heights) <= (_DRIFT_IN_A_LINE + 2 * _LARGEST_SHIFT) * size:
        middle, reach = (heights.min() + heights.max()) / 2, _DRIFT_IN_A_LINE * size / 2
        heights = heights.clip(middle - reach, middle + reach)
    return [round(height) for height in heights.tolist()]


def _with_clear_gaps(words: list[_PlacedWord], size: int) -> list[_PlacedWord]:
    """Neighbours are moved apart where there is a space, and made to meet where there is none."""
    words = list(words)
    for place in range(len(words) - 1):
        word, after = words[place : place + 2]
        gap = after.left - word.right
        wanted = int(np.ceil(_LEAST_SPACE * size)) if word.space_after else 0
        if gap < wanted or (not word.space_after and gap <= _WIDEST_CLOSED_GAP * size):
            right = max(word.left + 1, (word.right + after.left - wanted) // 2)
            words[place] = word._replace(right=right)
            words[place + 1] = after._replace(
                left=right + wanted, right=max(after.right, right + wanted + 1)
            )
    return words


def _without_single_characters(words: list[_PlacedWord]) -> list[_PlacedWord]:
    """PDFium cannot tell which way one character runs, and on a turned page starts a new line.

    So a lone character is put together with the word that it meets, or else is given a space.
    """
    joined: list[_PlacedWord] = []
    for word in words:
        last = joined[-1] if joined else None
        if last and len(last.text) == 1 and not last.space_after and last.right == word.left:
            joined[-1] = word._replace(text=last.text + word.text, left=last.left)
        else:
            joined.append(word)
    return [word._replace(space_after=word.space_after or len(word.text) == 1) for word in joined]
