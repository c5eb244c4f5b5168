"""What the line finder's lines say about a page as a whole: the size and direction of its type."""

from typing import NamedTuple

import numpy as np

from ocrtrain.layout.grouping import quantile
from ocrtrain.layout.page import Flow, Page, TextLine

# Where no line was found, type is first taken to be this share of the page's longer side.
_USUAL_SHARE = 1 / 70
# In pixels. Nothing smaller can be read.
SMALLEST_TYPE = 8


class Writing(NamedTuple):
    # With ascenders and descenders, in pixels.
    size: float
    # As in `TextLine`.
    angle: float
    flow: Flow
    # The lines that run that way.
    lines: list[TextLine]


def writing_of(page: Page) -> Writing:
    if not page.lines:
        return Writing(max(SMALLEST_TYPE, _USUAL_SHARE * max(page.size)), 0, Flow.RIGHTWARDS, [])
    # The edge of a leaf often passes for a long vertical line, but it is thin.
    weights = np.array([_area(line) for line in page.lines])
    is_vertical = np.array([abs(line.angle) > 45 for line in page.lines])
    is_main = is_vertical == (weights[is_vertical].sum() > 2 * weights[~is_vertical].sum())
    lines = [line for line, main in zip(page.lines, is_main, strict=True) if main] or page.lines
    lengths = np.array([max(line.box.width, line.box.height, 1) for line in lines])
    size = quantile(np.array([_thickness(line) for line in lines]), lengths)
    longest = lines[int(lengths.argmax())]
    angle = 90 * round(longest.angle / 90)
    return Writing(max(SMALLEST_TYPE, size), angle, longest.flow or Flow.RIGHTWARDS, lines)


def _thickness(line: TextLine) -> float:
    return line.ascent + line.descent or min(line.box.width, line.box.height)


def _area(line: TextLine) -> float:
    return max(line.box.width, line.box.height) * _thickness(line)
