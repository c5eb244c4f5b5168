"""Finds a line on its page, by its outline, its words and its baseline, which may disagree."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.data.page_frames import Frame
from ocrtrain.images import baselines
from ocrtrain.images.cutting import Patch, as_polygon, has_direction, patch_of
from ocrtrain.layout.page import NO_POINTS, Flow, TextLine
from ocrtrain.text.order import base_level
from ocrtrain.text.spacing import may_be_vertical

# A line with less skew than this is not straightened. Tesseract would not straighten it either, so
# the network has to learn to read it so.
_SLIGHT_DEGREES = 5
# The angle of a column of vertical writing. Undoing it is the quarter turn counterclockwise that
# Tesseract gives such a column.
_COLUMN_DEGREES = -90


class LinePlace(NamedTuple):
    patch: Patch
    # It starts at the left end of the upright line. It is empty if the line needs no turning.
    baseline: Floats


class Misplaced(NamedTuple):
    """Why a line is not cut, as a `Rejection` gives it."""

    reason: str
    detail: str


NO_PLACE = Misplaced("no usable outline", "its coordinates are missing, malformed or off the page")
_STRAY_WORD = Misplaced("word outside its line", "the box of one of its words is in another row")
_MISSED_BASELINE = Misplaced(
    "outline misses its baseline",
    "letters stand on the baseline outside the outline; correct one of the two in your editor",
)


def place_of(
    line: TextLine, frame: Frame, all_baselines: Sequence[Floats]
) -> LinePlace | Misplaced:
    """The coordinates of `line` and `all_baselines` are the frame's pixels."""
    if len(line.outline) and any(max(axis) - min(axis) < 1 for axis in line.outline.T.tolist()):
        line = replace(line, outline=NO_POINTS)
    if (words := _words_beyond_outline(line)) is None:
        return _STRAY_WORD
    patch = patch_of(frame.pixels, line.outline, *words)
    is_outlined = patch is not None
    if not is_outlined and has_direction(line.baseline):
        outline = baselines.outline_around(frame.pixels, line.baseline, all_baselines)
        patch = patch_of(frame.pixels, outline)
    if not patch:
        return NO_PLACE
    baseline = _reading_baseline(line, patch, frame)
    has_both = is_outlined and has_direction(line.baseline)
    if has_both and baselines.misses_outline(frame.pixels, patch, baseline):
        return _MISSED_BASELINE
    return LinePlace(patch, baseline)


def _words_beyond_outline(line: TextLine) -> list[Floats] | None:
    """The words that the line must be extended to cover. None if one is in another row.

    A word that sticks out only a little is left alone, since tight outlines avoid the neighbours'
    ink and the boxes of words do not.
    """
    polygons = (as_polygon(word.outline) for word in line.words)
    # A box of a pixel or two is a placeholder for coordinates that are not known.
    words = [word for word in polygons if len(word) > 2 and np.ptp(word, axis=0).max() > 2]
    if not words or not len(line.outline):
        return words
    low, high = line.outline.min(axis=0), line.outline.max(axis=0)
    lows = np.array([word.min(axis=0) for word in words])
    highs = np.array([word.max(axis=0) for word in words])
    across = _axis_across(line, lows, highs)
    thickness = high[across] - low[across]
    overlaps = np.minimum(highs, high)[:, across] - np.maximum(lows, low)[:, across]
    sizes = (highs - lows)[:, across]
    # A small mark, such as an apostrophe, may lie just above or below a tight outline.
    least = np.where(sizes < 0.5 * thickness, -0.25 * thickness, 0.4 * np.minimum(sizes, thickness))
    if (overlaps < least).any():
        return None
    overhangs = np.maximum(low - lows, highs - high)
    is_beyond = (overhangs > np.minimum(0.15 * thickness, 0.3 * (highs - lows))).any(axis=1)
    return [word for word, beyond in zip(words, is_beyond, strict=True) if beyond]


def _axis_across(line: TextLine, lows: Floats, highs: Floats) -> int:
    """The axis across the line: 1 for y, or 0 if the line runs up or down the page.

    `lows` and `highs` are the top left and bottom right corners of its words.
    """
    if has_direction(line.baseline):
        width, height = np.abs(line.baseline[-1] - line.baseline[0])
    else:
        width, height = np.ptp(line.outline, axis=0)
        # The box of a short line, such as "I", may be tall. Its words tell better.
        if height < 3 * width and len(lows) > 1:
            width, height = np.ptp(lows + highs, axis=0)
    return int(width >= height)


def _reading_baseline(line: TextLine, patch: Patch, frame: Frame) -> Floats:
    angle = _angle(line, patch, frame)
    if has_direction(baseline := line.baseline):
        chord = baseline[-1] - baseline[0]
        onward = chord @ baselines.direction_of(angle) if abs(angle) > 45 else 0
        if abs(onward) > 0.5 * math.hypot(*chord):
            backwards = onward < 0
        else:
            backwards = chord[0] < -abs(chord[1]) and _is_upright(line, patch)
        return baseline[::-1] if backwards else baseline
    if abs(angle) <= _SLIGHT_DEGREES:
        return baseline[:0]
    centre = np.round(patch.corners.mean(axis=0))
    return np.array([centre, centre + baselines.direction_of(angle)])


def _angle(line: TextLine, patch: Patch, frame: Frame) -> float:
    """How far the writing is turned counterclockwise, from -180 to 180 degrees."""
    angle = (line.angle + 180) % 360 - 180
    if 45 < abs(angle) < 135:
        return angle
    height, width = patch.inside.shape
    length = len(line.text.strip())
    # Some files call level lines top-to-bottom, and mean the order of the lines.
    is_column = height > width if length > 1 else may_be_vertical(line.text)
    if line.flow in (Flow.DOWNWARDS, Flow.UPWARDS) and is_column:
        return angle + (_COLUMN_DEGREES if line.flow == Flow.DOWNWARDS else -_COLUMN_DEGREES)
    if length > 1 and height > 1.5 * width:
        if frame.sideways and length > 2:
            return frame.sideways
        if may_be_vertical(line.text):
            return _COLUMN_DEGREES
    return angle


def _is_upright(line: TextLine, patch: Patch) -> bool:
    """Whether a baseline that runs leftwards was only drawn backwards, under upright text."""
    upside_down = baselines.share_above(patch, line.baseline)
    if 0.4 < upside_down < 0.6:
        return bool(base_level(line.text))
    return upside_down < 0.5
