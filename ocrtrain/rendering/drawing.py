"""From glyphs to ink."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.rendering.shaping import UNITS, Glyph

# The canvas, in ems: room for stacked marks above and below, and for overhangs at the ends.
_ABOVE, _BELOW, _BESIDE = 1.6, 1.1, 1.0
# Coverage up to this is no ink.
FAINT = 25


class Ink(NamedTuple):
    # From 0 for paper to 255.
    coverage: Pixels
    baseline: float
    em: float


def draw(
    glyphs: Sequence[Glyph],
    length: float,
    em: float,
    stretch: float = 1,
    slant: float = 0,
    rises: Floats | None = None,
) -> Ink:
    """`em` is in pixels. `rises` lifts each glyph, in ems."""
    up, along = em / UNITS, stretch * em / UNITS
    width, height = round(max(0, length) * along + 2 * _BESIDE * em), round((_ABOVE + _BELOW) * em)
    raster = hb.RasterDraw()
    raster.extents = hb.RasterExtents(0, 0, width, height)
    lifts = [0.0] * len(glyphs) if rises is None else rises.tolist()
    for glyph, lift in zip(glyphs, lifts, strict=True):
        matrix = (0, up, -along, 0) if glyph.turned else (along, 0, slant * up, up)
        x = (glyph.x + slant * glyph.y * (not glyph.turned)) * along + _BESIDE * em
        raster.transform = (
            *(glyph.size * part for part in matrix),
            x,
            glyph.y * up + (_BELOW + lift) * em,
        )
        raster.draw_glyph(glyph.font, glyph.number)
    image = raster.render()
    rows = np.frombuffer(image.buffer, np.uint8).reshape(height, -1)[::-1, :width]  # bottom up
    return Ink(rows, height - _BELOW * em, em)
