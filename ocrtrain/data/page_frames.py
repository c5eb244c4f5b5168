"""Works out which pixels a page's coordinates mean: at what scale, and turned by EXIF or not."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.data.notices import Notice
from ocrtrain.data.readers.interface import BoxPage
from ocrtrain.errors import DataError
from ocrtrain.formats.layout import Layout, rectangle
from ocrtrain.images.cutting import ink_of, patch_of
from ocrtrain.images.loading import Header, as_stored, decode, read_header
from ocrtrain.runtime.files import read_bytes

_AS_STORED = "The coordinates fit the pixels as they are stored, so the EXIF orientation is ignored"
_DOUBT = (
    "The image has an EXIF orientation, and nothing tells whether the coordinates obey it. They "
    "are taken to. Look at the lines that `ocrtrain pack` writes, and remove the tag if it is wrong"
)
# By EXIF orientation: how far the picture lies turned counterclockwise in its stored pixels.
_SIDEWAYS = {6: 90, 8: -90}


class Frame(NamedTuple):
    pixels: Pixels
    # From coordinates to pixels, across and down.
    scale: tuple[float, float] = (1, 1)
    # The angle of writing that runs up or down the frame, where EXIF gives it.
    sideways: int = 0
    notices: tuple[Notice, ...] = ()


def frame_of_layout(layout: Layout, file: Path, image: Path, number: int) -> Frame:
    header, frames = _frames(image, number, file)
    width, height = layout.size
    if min(width, height) >= 1:
        found = "{1} x {0}".format(*frames[0].pixels.shape)
        frames = [fitted for frame in frames if (fitted := _fitted(frame, layout, file))]
        if not frames:
            raise DataError(
                f"{file}: it describes a page of {width:g} x {height:g}, but {image} is {found}. "
                "Supply the image that was transcribed."
            )
    elif layout.units_per_inch:
        if not header.resolution:
            raise DataError(
                f"{file}: its unit is not pixels, it gives no page size, and {image} gives no "
                "resolution. Export it in pixels, or save the image with its resolution."
            )
        across, down = (dpi / layout.units_per_inch for dpi in header.resolution)
        frames = [frame._replace(scale=(across, down)) for frame in frames]
    return _choose(
        frames, lambda frame: [line.outline * frame.scale for line in layout.lines], file
    )


def frame_of_boxes(boxes: BoxPage, file: Path, image: Path) -> Frame:
    def outlines(frame: Frame) -> list[Floats]:
        height = len(frame.pixels)
        return [
            rectangle(box.left, height - box.top, box.right, height - box.bottom)
            for box in boxes.lines.values()
        ]

    return _choose(_frames(image, boxes.frame, file)[1], outlines, file)


def _frames(image: Path, number: int, file: Path) -> tuple[Header, list[Frame]]:
    """The image as it is displayed, and then as it is stored, if that differs."""
    data, name = read_bytes(image), f"{image}, page {number + 1}" if number else image
    displayed = decode(data, name, page=number)
    header = read_header(data, name, page=number)
    if header.orientation == 1:
        return header, [Frame(displayed)]
    stored = Frame(
        pixels=as_stored(displayed, header.orientation),
        sideways=_SIDEWAYS.get(header.orientation, 0),
        notices=(Notice(str(file), _AS_STORED, logging.INFO),),
    )
    return header, [Frame(displayed), stored]


def _fitted(frame: Frame, layout: Layout, file: Path) -> Frame | None:
    """Scaled to the size that the layout states, or None if that has another shape."""
    (height, width), (stated_width, stated_height) = frame.pixels.shape[:2], layout.size
    across, down = width / stated_width, height / stated_height
    if abs(across / down - 1) > 0.02:
        return None
    notices = frame.notices
    if not layout.units_per_inch and abs(across - 1) > 0.002:
        source = f"{file}: from {stated_width:g} x {stated_height:g} to {width} x {height}"
        notices += (Notice(source, "Coordinates are scaled to the image's size"),)
    return frame._replace(scale=(across, down), notices=notices)


def _choose(frames: list[Frame], outlines: Callable[[Frame], list[Floats]], file: Path) -> Frame:
    if len(frames) == 1:
        return frames[0]
    displayed, stored = frames
    as_displayed, as_it_is = (_misfit(frame.pixels, outlines(frame)) for frame in frames)
    if as_it_is < 0.7 * as_displayed:
        return stored
    if as_displayed < 0.7 * as_it_is:
        return displayed
    return displayed._replace(notices=(*displayed.notices, Notice(str(file), _DOUBT)))


def _misfit(page: Pixels, outlines: list[Floats]) -> float:
    """Ink just outside the outlines, per pixel of it inside. Wrong ones cut through letters."""
    ink = ink_of(page, np.median(page[::8, ::8], axis=(0, 1)).astype(np.uint8))
    covered = np.zeros(ink.shape, bool)
    for patch in filter(None, (patch_of(page, outline) for outline in outlines)):
        (left, top), (height, width) = patch.origin, patch.inside.shape
        covered[top : top + height, left : left + width] |= patch.inside
    near = covered.copy()
    for shift in (-3, 3):
        near |= np.roll(covered, shift, axis=0) | np.roll(covered, shift, axis=1)
    return (np.count_nonzero(ink & near & ~covered) + 1) / (np.count_nonzero(ink & covered) + 1)
