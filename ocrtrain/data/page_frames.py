"""Works out which pixels a page's coordinates mean.

A file leaves much unsaid: its unit, whether y runs down or up, and whether it obeys the image's
EXIF orientation. Each possible answer is a `Frame`, and the page's ink decides among them.
"""

import functools
import itertools
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.data.line import Rejection
from ocrtrain.data.notices import Notice
from ocrtrain.data.page_fit import Fit, InkMap, PlacedText
from ocrtrain.data.readers.description import PageDescription, rectangle
from ocrtrain.data.readers.interface import BoxPage
from ocrtrain.errors import DataError
from ocrtrain.images.cutting import as_polygon, has_direction
from ocrtrain.images.loading import Header, as_stored, decode, read_header
from ocrtrain.layout.page import TextLine, Word
from ocrtrain.runtime.files import read_bytes
from ocrtrain.text.order import to_logical

_AS_STORED = "The coordinates fit the pixels as they are stored, so the EXIF orientation is ignored"
_TURNED = "The coordinates fit these pages as the engine turned them, so the images are turned too"
_OTHER_WAY_UP = "These files count y from the other edge of the page than their format does"
_SCALED = "Coordinates are scaled to the image's size"
# By EXIF orientation: how far the picture lies turned counterclockwise in its stored pixels.
_SIDEWAYS = {6: 90, 8: -90}
_TURNS = (3, 6, 8)

# Differences in `Fit.score`: one that is clear, and one that overrules what a format prescribes.
_CLEAR, _OVERWHELMING = 2, 8
# Outlines that cut more ink than this may belong elsewhere. Whole real pages reach 0.01.
_HIGH_CUT_SHARE = 0.03
# Evidence from the spaces that leaves no doubt. Real pages reach -4, and mostly have over 10.
_SURELY_RIGHT, _SURELY_WRONG = 8, -15


class Frame(NamedTuple):
    pixels: Pixels
    # The EXIF orientation by which `pixels` would be turned into the image as it is displayed.
    orientation: int = 1
    # From coordinates to pixels, across and down.
    scale: tuple[float, float] = (1, 1)
    # Whether y counts from the foot of the page.
    counts_upwards: bool = False
    # The angle of writing that runs up or down the frame, where EXIF gives it.
    sideways: int = 0
    # A penalty for a frame that is unlikely. To be chosen, it must beat the others' `Fit.score` by
    # this much.
    handicap: float = 0
    notices: tuple[Notice, ...] = ()

    def place(self, points: Floats) -> Floats:
        """The pixels that these coordinates mean."""
        if self._is_plain:
            return points
        scaled: Floats = points * self.scale
        return scaled * (1, -1) + (0, len(self.pixels)) if self.counts_upwards else scaled

    @property
    def _is_plain(self) -> bool:
        return self.scale == (1, 1) and not self.counts_upwards

    def place_line(self, line: TextLine) -> TextLine:
        if self._is_plain and len(line.outline) != 2:
            return line
        words = (Word.outlined(word.text, self.place(word.outline)) for word in line.words)
        return replace(
            line,
            outline=self.place(as_polygon(line.outline)),
            baseline=self.place(line.baseline),
            words=tuple(words),
        )

    def noting(self, source: object, message: str) -> "Frame":
        return self._replace(notices=(*self.notices, Notice(str(source), message, logging.INFO)))


def frame_of_layout(
    layout: PageDescription, file: Path, image: Path, number: int
) -> Frame | Rejection:
    place = layout.place_in(file)
    header, frames = _orientations(image, number, place)
    if layout.was_turned:
        turned = (Frame(as_stored(frames[0].pixels, turn), turn) for turn in _TURNS)
        frames = [frames[0], *(frame.noting(place, _TURNED) for frame in turned)]
    if min(layout.stated_size) >= 1:
        frames = _scaled_to_size(frames, layout, place, image)
    frames = [scaled for frame in frames for scaled in _in_each_unit(frame, layout, header)]
    if not frames:
        raise DataError(
            f"{place}: its unit is not pixels, it gives no page size, and {image} gives no "
            "resolution. Export it in pixels, or save the image with its resolution."
        )
    guesses_unit = not layout.states_unit and min(layout.stated_size) < 1
    lines = [line for line in layout.stored_lines if not line.is_region]
    has_outlines = all(len(line.outline) for line in layout.stored_lines if len(line.baseline))
    worst_evidence = _SURELY_RIGHT if guesses_unit else _SURELY_WRONG if has_outlines else -np.inf
    return _choose(frames, lines, place, worst_evidence)


def frame_of_boxes(boxes: BoxPage, file: Path, image: Path) -> Frame | Rejection:
    frames = _orientations(image, boxes.frame, file)[1]
    lines = [
        TextLine(
            text=to_logical(box.text), outline=rectangle(box.left, box.bottom, box.right, box.top)
        )
        for box in boxes.lines.values()
    ]
    frames = [frame._replace(counts_upwards=True) for frame in frames]
    return _choose(frames, lines, str(file), -np.inf)


def _orientations(image: Path, number: int, place: object) -> tuple[Header, list[Frame]]:
    """The image as it is displayed, and then as it is stored, if that differs."""
    data, name = read_bytes(image), f"{image}, page {number + 1}" if number else image
    displayed = decode(data, name, page=number)
    header = read_header(data, name, page=number)
    if (orientation := header.orientation) == 1:
        return header, [Frame(displayed)]
    stored = Frame(
        as_stored(displayed, orientation), orientation, sideways=_SIDEWAYS.get(orientation, 0)
    )
    return header, [Frame(displayed), stored.noting(place, _AS_STORED)]


def _scaled_to_size(
    frames: list[Frame], layout: PageDescription, place: str, image: Path
) -> list[Frame]:
    """The frames with the proportions of the described page, each with the scale that fits it."""
    fitting, (stated_width, stated_height) = [], layout.stated_size
    for frame in frames:
        height, width = frame.pixels.shape[:2]
        across, down = width / stated_width, height / stated_height
        if abs(across / down - 1) > 0.02:
            continue
        if not layout.units_per_inch and abs(across - 1) > 0.002:
            sizes = f"from {stated_width:g} x {stated_height:g} to {width} x {height}"
            frame = frame.noting(f"{place}: {sizes}", _SCALED)
        fitting.append(frame._replace(scale=(across, down)))
    if not fitting:
        height, width = frames[0].pixels.shape[:2]
        raise DataError(
            f"{place}: it describes a page of {stated_width:g} x {stated_height:g}, but {image} is "
            f"{width} x {height}. Supply the image that was transcribed."
        )
    return fitting


def _in_each_unit(frame: Frame, layout: PageDescription, header: Header) -> Iterator[Frame]:
    """The frame at each scale that the layout's unit may mean."""
    has_size = min(layout.stated_size) >= 1
    if has_size or not layout.units_per_inch:
        yield frame
    if layout.units_per_inch and header.resolution:
        across, down = (dpi / layout.units_per_inch for dpi in header.resolution)
        if not has_size:
            yield frame._replace(scale=(across, down))
        elif frame.scale == (1, 1):
            # Some programs give the page's size in pixels, and all else in the unit.
            yield frame._replace(scale=(across, down), handicap=_OVERWHELMING)
    if layout.units_per_inch and not layout.states_unit and not has_size:
        # Many programs that state no unit mean pixels.
        yield frame._replace(handicap=_CLEAR if header.resolution else 0)


def _placed(line: TextLine, frame: Frame) -> PlacedText:
    """Where the line roughly is. Only an upright line's text says where its gaps should be."""
    outline, baseline = frame.place(as_polygon(line.outline)), frame.place(line.baseline)
    is_upright = not 45 < line.angle % 360 < 315
    if has_direction(baseline):
        chord = baseline[-1] - baseline[0]
        is_upright &= chord[0] > abs(chord[1])
        if len(outline) < 3:
            # Letters reach about one and a half times their width above the baseline.
            reach = np.array([-chord[1], chord[0]]) * 1.5 / max(len(line.text), 10)
            outline = np.concatenate([baseline - reach, baseline[::-1] + reach * 0.3])
    return PlacedText(outline, line.text if is_upright else "")


def _choose(
    frames: list[Frame], lines: Sequence[TextLine], place: str, worst_evidence: float
) -> Frame | Rejection:
    """The frame in which the lines fit the ink best, or a rejection if it cannot be trusted."""
    lines = [line for line in lines if len(line.outline) > 1 or has_direction(line.baseline)]
    if not lines:
        return frames[0]
    fit_of = _fitter(frames, lines)
    frames = [*frames, *(_other_way_up(frame, lines, place) for frame in frames)]
    first, has_rival = fit_of(frames[0]), any(not frame.handicap for frame in frames[1:])
    if first.spaces_evidence > _SURELY_RIGHT and not has_rival:
        return frames[0]
    fitted = list(zip(frames, [first, *map(fit_of, frames[1:])], strict=True))
    (best, fit), (second, second_fit) = sorted(fitted, key=_rank, reverse=True)[:2]
    if fit.cut_share > _HIGH_CUT_SHARE and fit.spaces_evidence <= worst_evidence:
        fix = "check that it describes this very image, in the unit that it states"
        return Rejection(place, "lines that do not fit their page", fix)
    if best.handicap or second.handicap or fit.score - second_fit.score >= _CLEAR:
        return best
    return Rejection(place, "coordinates that fit in two ways", _doubt(best, second))


def _rank(fitted: tuple[Frame, Fit]) -> float:
    """A frame's score less its handicap. A very unlikely frame also needs the spaces to fit."""
    frame, fit = fitted
    is_refuted = frame.handicap >= _OVERWHELMING and fit.spaces_evidence < -_CLEAR
    return -np.inf if is_refuted else fit.score - frame.handicap


def _fitter(frames: list[Frame], lines: Sequence[TextLine]) -> Callable[[Frame], Fit]:
    pixels = {frame.orientation: frame.pixels for frame in frames}
    ink = functools.cache(lambda orientation: InkMap(pixels[orientation]))

    def fit_of(frame: Frame) -> Fit:
        return ink(frame.orientation).fit([_placed(line, frame) for line in lines])

    return fit_of


def _other_way_up(frame: Frame, lines: Sequence[TextLine], place: str) -> Frame:
    """The frame with y counted from the other edge, as is likely if lines are stored bottom up."""
    upwards = downwards = 0
    placed = (_placed(line, frame) for line in lines)
    outlines = [outline.T.tolist() for outline, text in placed if text and len(outline)]
    for (x_before, y_before), (x, y) in itertools.pairwise(outlines):
        if min(x_before) < max(x) and min(x) < max(x_before):
            rise = sum(y_before) / len(y_before) - sum(y) / len(y)
            upwards, downwards = upwards + (rise > 0), downwards + (rise < 0)
    handicap = frame.handicap + (0 if upwards > 3 * downwards else _OVERWHELMING)
    other = frame._replace(counts_upwards=not frame.counts_upwards, handicap=handicap)
    return other.noting(place, _OTHER_WAY_UP)


def _doubt(first: Frame, second: Frame) -> str:
    if first.orientation != second.orientation:
        return (
            "the image has an EXIF orientation or was turned by the engine, and nothing tells "
            "whether the coordinates obey that. Save the image as the transcriber saw it, without "
            "an EXIF orientation"
        )
    return (
        "its lines are stored from the bottom up, and nothing tells whether its y counts from the "
        "top of the page or from the foot. Export it with the origin where its format has it, and "
        "the lines from the top down"
    )
