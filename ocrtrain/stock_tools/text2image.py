"""What `text2image` does: text to a multi-page TIFF and its box file."""

import itertools
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.errors import DataError, UsageError
from ocrtrain.formats.tesseract.box import Box, boxes_to_text
from ocrtrain.images.loading import MAX_PAGE_PIXELS
from ocrtrain.rendering.fonts import Font
from ocrtrain.rendering.painter import LinePainter, Style
from ocrtrain.rendering.shaping import UNITS, MissingGlyphs, Setting, shape
from ocrtrain.rendering.texts import text_lines, wrap
from ocrtrain.runtime.files import replacing, write_bytes
from ocrtrain.text.normalise import name_characters
from ocrtrain.text.order import base_level, to_visual

# Room for the random stretch and spacing of a degraded line.
_SLACK = 0.85
_LEAST_LEADING = 8

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Page:
    width: int
    height: int
    margin: int
    leading: int
    resolution: int

    def __post_init__(self) -> None:
        if (
            min(self.width, self.height) <= 2 * self.margin
            or self.width * self.height > MAX_PAGE_PIXELS
        ):
            raise UsageError(
                "--xsize and --ysize must exceed two margins, and stay within "
                f"{MAX_PAGE_PIXELS:,} pixels."
            )


def typeset(text: Path, base: str, font: Font, style: Style, page: Page, max_pages: int) -> int:
    """Every character's box is that of its line, which is all that LSTM training uses."""
    sheets: list[Image.Image] = []
    boxes: list[Box] = []
    top = page.height
    for line, pixels in _rendered(text, font, style, page.width - 2 * page.margin):
        height, width = pixels.shape
        if top + height > page.height - page.margin:
            if len(sheets) == max_pages > 0:
                break
            sheets.append(Image.new("1", (page.width, page.height), 1))
            top = page.margin
        left = page.width - page.margin - width if base_level(line) else page.margin
        sheets[-1].paste(
            Image.fromarray(pixels > (int(pixels.min()) + int(pixels.max())) / 2), (left, top)
        )
        place = left, page.height - top - height, left + width, page.height - top, len(sheets) - 1
        boxes += [Box(character, *place) for character in f"{to_visual(line)}\t"]
        top += height + max(page.leading, _LEAST_LEADING)
    if not sheets:
        raise DataError(
            f"{text}: {font.name} can draw none of it. `ocrtrain fonts --text {text}` finds others."
        )
    with replacing(Path(f"{base}.tif")) as file:
        dpi = page.resolution, page.resolution
        sheets[0].save(
            file, "TIFF", save_all=True, append_images=sheets[1:], compression="group4", dpi=dpi
        )
    write_bytes(Path(f"{base}.box"), boxes_to_text(boxes).encode())
    return len(sheets)


def _rendered(text: Path, font: Font, style: Style, room: int) -> Iterator[tuple[str, Pixels]]:
    painter, missing, numbers = LinePainter([font], style), set[str](), itertools.count()
    setting = Setting(style.letter_spacing or 0, style.word_spacing or 0)
    most = _SLACK * room / (style.size or 1) * UNITS
    for paragraph in text_lines(text, room):
        lines: list[list[str]] = [[]]
        length = 0.0
        for word in (
            piece for whole in paragraph.split() for piece in wrap(whole, max(1, int(most / UNITS)))
        ):
            try:
                advance = shape(f"{word} ", [font], setting)[1]
            except MissingGlyphs as error:
                missing |= error.characters
                continue
            if lines[-1] and length + advance > most:
                lines.append([])
                length = 0
            lines[-1].append(word)
            length += advance
        for line in filter(None, map(" ".join, lines)):
            try:
                yield line, painter.render(line, np.random.default_rng(next(numbers)))[0]
            except MissingGlyphs as error:
                missing |= error.characters
    if missing:
        log.warning("Words are left out, since %s lacks:%s", font.name, name_characters(missing))
