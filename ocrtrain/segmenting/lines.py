"""Makes the regions and lines of a `Page` from blocks of ink."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ocrtrain.layout.grouping import members, quantile
from ocrtrain.layout.page import Box, Points, Region, RegionKind, TextLine
from ocrtrain.layout.runs import Runs
from ocrtrain.segmenting.baselines import RowShape, measure
from ocrtrain.segmenting.clusters import Clusters
from ocrtrain.segmenting.columns import TextBlock
from ocrtrain.segmenting.frame import WorkingFrame
from ocrtrain.segmenting.rows import rows_of
from ocrtrain.segmenting.writing import Writing

# In type sizes: `tesseract` begins a new group of words after so wide a gap.
_WIDEST_GAP_IN_GROUP = 2
# In type sizes: by how much a line's ascent or descent may exceed those of its type.
_LEEWAY = 0.2
# The letters of a heading are at least this many times as large as the page's usual ones.
_LEAST_HEADING_SCALE = 1.25


class _MeasuredRow(NamedTuple):
    clusters: Clusters
    box: Box
    letter_height: float
    shape: RowShape


class _Type(NamedTuple):
    """As in `RowShape`."""

    ascent: float
    descent: float
    body: float
    letter_height: float


class TracedPage(NamedTuple):
    """What all lines of a page share."""

    frame: WorkingFrame
    writing: Writing
    runs: Runs
    # In the frame.
    drop_capitals: list[Box]


def regions_of(blocks: list[TextBlock], page: TracedPage) -> Iterator[Region]:
    size = page.frame.size
    columns = [[_row(row, page.runs) for row in rows_of(each.clusters, size)] for each in blocks]
    rows = list(itertools.chain(*columns))
    usual = _usual_type(rows)
    capitals = {_first_beside(box, rows, size): box for box in page.drop_capitals}
    later_groups = (group for line in page.writing.lines for group in line.word_groups[1:])
    group_starts = [page.frame.box_from_page(group) for group in later_groups]
    for block, column in zip(blocks, columns, strict=True):
        kinds = _kinds(column, _measure_of(column, rows), usual, size)
        if block.is_note:
            kinds = [RegionKind.NOTE] * len(column)
        for kind, run in itertools.groupby(zip(kinds, column, strict=True), lambda pair: pair[0]):
            lines: list[TextLine] = []
            for _, row in run:
                if capital := capitals.get(row.box):
                    lines.append(_drop_capital(capital, page))
                lines.append(_line(row, usual, _word_groups(row, group_starts), page))
            yield Region(lines=tuple(lines), kind=kind)


def _row(clusters: Clusters, runs: Runs) -> _MeasuredRow:
    height = quantile(clusters.letter_height, clusters.boxes.width)
    return _MeasuredRow(
        clusters, clusters.boxes.union(), height, measure(clusters.ink(runs), height)
    )


def _usual_type(rows: list[_MeasuredRow]) -> _Type:
    widths = np.array([row.box.width for row in rows])
    types = np.array([(*row.shape[1:], row.letter_height) for row in rows])
    return _Type(*(quantile(values, widths) for values in types.T))


def _measure_of(column: list[_MeasuredRow], rows: list[_MeasuredRow]) -> Box:
    """The box in which its rows are set. A few rows over columns are set as wide as those are."""
    box = Box.union(row.box for row in column)
    if len(column) > 3:
        return box
    return Box.union(
        row.box for row in rows if row.box.left < box.right and box.left < row.box.right
    )


def _kinds(column: list[_MeasuredRow], measure: Box, usual: _Type, size: float) -> list[RegionKind]:
    """A heading has larger letters than the text, or is centred in its column."""
    kinds, starts = [], [row.box.left for row in column]
    for number, row in enumerate(column):
        before, after = row.box.left - measure.left, measure.right - row.box.right
        neighbours = starts[max(0, number - 1) : number] + starts[number + 1 : number + 2]
        is_indented = any(abs(start - row.box.left) < size / 4 for start in neighbours)
        is_centred = before > 2.5 * size and abs(before - after) < size and not is_indented
        scale = min(row.shape.body / usual.body, row.shape.ascent / usual.ascent)
        is_large = scale > _LEAST_HEADING_SCALE
        kinds.append(RegionKind.HEADING if is_centred or is_large else RegionKind.TEXT)
    return kinds


def _first_beside(capital: Box, rows: list[_MeasuredRow], size: float) -> Box | None:
    """The box of the row whose first word the capital begins."""
    beside = (
        row.box
        for row in rows
        if capital.top - size / 4 < row.clusters.middle[0] < capital.bottom
        and -size < row.box.left - capital.right < 2 * size
    )
    return min(beside, key=lambda box: box.top, default=None)


def _drop_capital(box: Box, page: TracedPage) -> TextLine:
    outline = page.frame.box_on_page(box.corners()).corners()
    return TextLine(outline=outline, flow=page.writing.flow, is_drop_capital=True)


def _line(
    row: _MeasuredRow, usual: _Type, word_groups: list[Clusters], page: TracedPage
) -> TextLine:
    frame = page.frame
    baseline, ascent, descent, body = row.shape
    # A short line may have no tall letter, but its type is as high as that of the others.
    if abs(body - usual.body) <= 0.25 * usual.body:
        ascent, descent = max(ascent, usual.ascent), max(descent, usual.descent)
    # A blot or a pencil stroke must not make it higher than its letters can be.
    scale = max(1, row.letter_height / usual.letter_height)
    ascent = min(ascent, scale * (usual.ascent + _LEEWAY * frame.size))
    descent = min(descent, scale * (usual.descent + _LEEWAY * frame.size))
    inks = [_within(group.ink(page.runs), baseline, ascent, descent) for group in word_groups]
    groups = [_ink_box(ink, frame) for ink in inks]
    return TextLine(
        outline=Box.union(groups).corners(),
        baseline=frame.to_page(baseline).round(1),
        ascent=round(ascent * frame.scale, 1),
        descent=round(descent * frame.scale, 1),
        angle=page.writing.angle,
        flow=page.writing.flow,
        word_groups=tuple(groups),
    )


def _word_groups(row: _MeasuredRow, found: list[Box]) -> list[Clusters]:
    """The row is cut where the line finder begins a group, and at wide gaps."""
    clusters = row.clusters.take(np.argsort(row.clusters.boxes.left))
    starts = clusters.boxes.left[1:]
    ends = np.maximum.accumulate(clusters.boxes.right)[:-1]
    height = row.shape.ascent + row.shape.descent
    cuts = starts - ends > _WIDEST_GAP_IN_GROUP * height
    for group in found:
        if row.box.top < (group.top + group.bottom) / 2 < row.box.bottom:
            cuts |= (abs(starts - group.left) <= 2) & (starts > ends)
    return [clusters.take(own) for own in members(np.cumsum([0, *cuts]))]


def _within(runs: Runs, baseline: Points, ascent: float, descent: float) -> Runs:
    """Strokes that stray far from the line are cut short."""
    level = np.interp(runs.x, *baseline.T)
    return runs._replace(y=runs.y.clip(level - ascent - 1, level + descent).round())


def _ink_box(runs: Runs, frame: WorkingFrame) -> Box:
    """On the page."""
    corners = np.column_stack([runs.left, runs.y, runs.right, runs.y + 1]).reshape(-1, 2)
    return frame.box_on_page(corners)
