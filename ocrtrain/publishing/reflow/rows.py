"""The little that reflowing keeps of each printed line, in measures that suit every script."""

import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ocrtrain.layout.page import Page, RegionKind, TextLine
from ocrtrain.publishing.lines import LineAxes, is_right_to_left

_LEADER = re.compile(r"(?:\. ?){5}\s*\d")


@dataclass(frozen=True, slots=True, eq=False)
class PrintedRow:
    """Measures are pixels, on the page turned so that lines run level and from left to right."""

    text: str
    kind: RegionKind
    # The numbers of its page, and of its region there.
    page: int
    region: int
    start: float
    end: float
    # Of its baseline, below the edge of the page.
    depth: float
    # From ascenders to descenders. It is about the size of its type.
    height: float
    first_word_width: float
    # It has a wide gap or a row of dots, as before a price or a page number.
    is_tabular: bool

    @property
    def width(self) -> float:
        return self.end - self.start


def rows_of(page: Page, number: int) -> list[PrintedRow]:
    """`page` must be tidied."""
    lines = page.lines
    is_mirrored = 2 * sum(map(is_right_to_left, lines)) > len(lines)
    slope = _skew(lines)
    rows = []
    for region_number, region in enumerate(page.regions):
        for line in region.lines:
            axes = LineAxes.of(line)
            left, top, right, bottom = axes.upright(line.box)
            baseline = line.baseline @ axes.matrix.T if len(line.baseline) > 1 else None
            middle, depth = (
                ((left + right) / 2, bottom - (bottom - top) / 4)
                if baseline is None
                else (baseline[0] + baseline[-1]) / 2
            )
            start, end = left + slope * depth, right + slope * depth
            height = line.ascent + line.descent or bottom - top - abs(slope) * (right - left)
            row = PrintedRow(
                text=line.text,
                kind=region.kind,
                page=number,
                region=region_number,
                start=float(-end if is_mirrored else start),
                end=float(-start if is_mirrored else end),
                depth=float(depth - slope * middle),
                height=max(1.0, float(height)),
                first_word_width=axes.upright(line.words[0].box).width,
                is_tabular=_widest_gap(line) > 3 * height or bool(_LEADER.search(line.text)),
            )
            rows.append(row)
    return rows


def _widest_gap(line: TextLine) -> int:
    boxes = sorted(LineAxes.of(line).upright(word.box) for word in line.words)
    return max((right.left - left.right for left, right in itertools.pairwise(boxes)), default=0)


def _skew(lines: list[TextLine]) -> float:
    """The slope of the page's baselines, in which long ones count most."""
    chords = [
        LineAxes.of(line).matrix @ (line.baseline[-1] - line.baseline[0])
        for line in lines
        if len(line.baseline) > 1
    ]
    longest = max((abs(along) for along, _ in chords), default=0)
    slopes = [down / along for along, down in chords if abs(along) > longest / 2]
    return float(np.median(slopes)) if slopes else 0


def columns_of(rows: Sequence[PrintedRow]) -> Iterator[list[PrintedRow]]:
    """Runs of one page's rows, in reading order, that go down the page one below another."""
    column: list[PrintedRow] = []
    start = end = 0.0
    for row in rows:
        is_below = bool(column) and row.depth > column[-1].depth - row.height
        if column and not (is_below and row.start < end and start < row.end):
            yield column
            column = []
        start, end = (min(start, row.start), max(end, row.end)) if column else (row.start, row.end)
        column.append(row)
    if column:
        yield column


def usual_height(rows: Sequence[PrintedRow]) -> float:
    return statistics.median(row.height for row in rows)


def usual_pitch(column: Sequence[PrintedRow]) -> float:
    """From one baseline to the next, where no space is left between them."""
    height = usual_height(column)
    steps = (below.depth - row.depth for row, below in itertools.pairwise(column))
    ordered = sorted(step for step in steps if step > height / 2)
    return ordered[len(ordered) // 3] if len(ordered) > 1 else 1.4 * height
