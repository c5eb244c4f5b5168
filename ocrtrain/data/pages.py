"""Cuts the lines that a layout or box file describes out of their page's image."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.notices import Notice
from ocrtrain.data.page_frames import Frame, frame_of_boxes, frame_of_layout
from ocrtrain.data.readers.interface import BoxPage
from ocrtrain.data.spool import Spool
from ocrtrain.formats.layout import Flow, Layout, LayoutLine
from ocrtrain.images import baselines
from ocrtrain.images.cutting import (
    Patch,
    cut_box,
    cut_line,
    has_direction,
    paper_around_heavy_type,
    patch_of,
)
from ocrtrain.images.loading import as_png, facts_of
from ocrtrain.text.order import base_level
from ocrtrain.text.spacing import may_be_vertical

_NO_PLACE = "no usable outline", "its coordinates are missing, malformed or off the page"
_NO_OUTLINE = "Lines with a baseline and no outline are cut as high as their ink reaches"
_LEVELS = {Flow.RIGHTWARDS: 0, Flow.LEFTWARDS: 1}
# Tesseract does not straighten a line either, so the network should meet a slight skew.
_SLIGHT_DEGREES = 5
# Tesseract turns a column a quarter counterclockwise, which undoes this.
_COLUMN_DEGREES = -90


class PageImage(NamedTuple):
    # The file that describes it.
    file: Path
    image: Path
    frame: int


def layout_lines(
    layout: Layout, page: PageImage, spool: Spool
) -> Iterator[LineRef | Rejection | Notice]:
    file = page.file
    several = layout.pages_in_file > 1
    key = f"{file.stem}#{layout.number}" if several else file.stem
    frame = frame_of_layout(layout, file, page.image, page.frame)
    yield from frame.notices
    if not layout.lines:
        yield Rejection(
            f"{file}#{layout.number + 1}" if several else str(file), "page without lines"
        )
    lines = [
        line._replace(outline=line.outline * frame.scale, baseline=line.baseline * frame.scale)
        for line in layout.lines
    ]
    all_baselines = [line.baseline for line in lines if has_direction(line.baseline)]
    for line in lines:
        source = f"{file}#{layout.number + 1}.{line.name}" if several else f"{file}#{line.name}"
        if line.is_draft:
            fix = "it has an engine's reading and no truth at index 0; correct it in your editor"
            yield Rejection(source, "uncorrected draft", fix)
            continue
        patch = patch_of(frame.pixels, line.outline)
        if has_direction(line.baseline) and not patch:
            outline = baselines.outline_around(frame.pixels, line.baseline, all_baselines)
            patch = patch_of(frame.pixels, outline)
            yield Notice(str(file), _NO_OUTLINE, logging.INFO)
        if not patch:
            yield Rejection(source, *_NO_PLACE)
            continue
        baseline = _reading_baseline(line, patch, frame)
        pixels, facts = cut_line(patch, baseline, patch.median), None
        if (paper := paper_around_heavy_type(frame.pixels, patch)) is not None:
            # Checkpoints know a line by its cut on the outline's own median.
            digest = facts_of(pixels).digest
            pixels = cut_line(patch, baseline, paper)
            facts = facts_of(pixels)._replace(digest=digest)
        yield LineRef(
            picture=spool.keep(as_png(pixels, source)),
            text=line.text,
            source=source,
            group=file.stem,
            page=key,
            facts=facts,
            level=_LEVELS.get(line.flow) if line.flow else None,
        )


def _reading_baseline(line: LayoutLine, patch: Patch, frame: Frame) -> Floats:
    """A baseline that starts at the left end of the upright line. Empty if it needs no turning."""
    angle = _angle(line, patch, frame)
    direction = baselines.direction_of(angle)
    if has_direction(baseline := line.baseline):
        chord = baseline[-1] - baseline[0]
        if abs(angle) > 45 and abs(chord @ direction) > 0.5 * np.hypot(*chord):
            backwards = chord @ direction < 0
        else:
            backwards = chord[0] < -abs(chord[1]) and _is_upright(line, patch)
        return baseline[::-1] if backwards else baseline
    if abs(angle) <= _SLIGHT_DEGREES:
        return baseline[:0]
    centre = np.round(patch.corners.mean(axis=0))
    return np.array([centre, centre + direction])


def _angle(line: LayoutLine, patch: Patch, frame: Frame) -> float:
    """How far the writing is turned counterclockwise, from -180 to 180 degrees."""
    angle = (line.angle + 180) % 360 - 180
    if 45 < abs(angle) < 135:
        return angle
    height, width = patch.inside.shape
    length = len(line.text.strip())
    # Some files say top-to-bottom of level lines, and mean their order.
    is_column = height > width if length > 1 else may_be_vertical(line.text)
    if line.flow in (Flow.DOWNWARDS, Flow.UPWARDS) and is_column:
        return angle + (_COLUMN_DEGREES if line.flow == Flow.DOWNWARDS else -_COLUMN_DEGREES)
    if length > 1 and height > 1.5 * width:
        if frame.sideways and length > 2:
            return frame.sideways
        if may_be_vertical(line.text):
            return _COLUMN_DEGREES
    return angle


def _is_upright(line: LayoutLine, patch: Patch) -> bool:
    """For a baseline that runs leftwards: it was drawn backwards, or the line is upside down."""
    upside_down = baselines.share_above(patch, line.baseline)
    if 0.4 < upside_down < 0.6:
        return bool(base_level(line.text))
    return upside_down < 0.5


def box_lines(
    boxes: BoxPage, page: PageImage, spool: Spool
) -> Iterator[LineRef | Rejection | Notice]:
    file = page.file
    if not boxes.lines:
        yield Rejection(str(file), "page without lines")
        return
    frame = frame_of_boxes(boxes, file, page.image)
    yield from frame.notices
    height = len(frame.pixels)
    for number, box in boxes.lines.items():
        source = f"{file}#{number}"
        pixels: Pixels = cut_box(
            frame.pixels, box.left, height - box.top, box.right, height - box.bottom
        )
        if not pixels.size:
            yield Rejection(source, *_NO_PLACE)
            continue
        is_tall = box.top - box.bottom > 1.5 * (box.right - box.left)
        if is_tall and len(box.text) > 1 and may_be_vertical(box.text):
            pixels = np.rot90(pixels)
        yield LineRef(
            picture=spool.keep(as_png(pixels, source)),
            text=box.text,
            source=source,
            group=file.stem,
            page=f"{file.stem}#{boxes.frame}",
        ).from_visual()
