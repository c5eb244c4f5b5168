"""What `text2image` does: text to a multi-page TIFF and its box file."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.errors import DataError, UsageError
from ocrtrain.formats.tesseract.box import TextBox, boxes_to_text
from ocrtrain.images.loading import MAX_PAGE_PIXELS
from ocrtrain.rendering.fonts import Font
from ocrtrain.rendering.painter import LinePainter, Style
from ocrtrain.rendering.shaping import UNITS, MissingGlyphs, Setting, shape
from ocrtrain.rendering.texts import text_lines, wrap
from ocrtrain.runtime.files import replacing, require_not_input, write_bytes
from ocrtrain.text.normalise import name_characters
from ocrtrain.text.order import base_level, to_visual

# Room for the random stretch and spacing of a degraded line.
_SLACK = 0.85
_LEAST_LEADING = 8
_FULL_WIDTH = {point: point - ord("!") + ord("！") for point in range(ord("!"), ord("~") + 1)}

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Paper:
    """In pixels. Vertical text is set on paper that lies on its side, which is then turned."""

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


class Compositor:
    """Breaks paragraphs into lines that fit, and draws them."""

    def __init__(self, font: Font, style: Style, full_width: bool = False) -> None:
        """`full_width` draws ASCII in the wide forms, which stand upright in vertical text."""
        self.font, self.style = font, style
        self._forms = _FULL_WIDTH if full_width else {}
        self._setting = Setting(
            letter_spacing=style.letter_spacing or 0,
            word_spacing=style.word_spacing or 0,
            vertical=style.vertical,
        )

    def lines(self, text: Path, room: int) -> Iterator[tuple[str, Pixels]]:
        painter, numbers = LinePainter([self.font], self.style), itertools.count()
        missing: set[str] = set()
        ems = _SLACK * room / (self.style.size or 1)
        for paragraph in text_lines(text, room):
            for line in self._broken(paragraph, ems, missing):
                random = np.random.default_rng(next(numbers))
                try:
                    yield line, painter.render(line.translate(self._forms), random)[0]
                except MissingGlyphs as error:
                    missing |= error.characters
        if missing:
            log.warning(
                "Words are left out, since %s lacks:%s", self.font.name, name_characters(missing)
            )

    def _broken(self, paragraph: str, ems: float, missing: set[str]) -> Iterator[str]:
        """Words that the font cannot draw are left out, and add to `missing`."""
        line, length = "", 0.0
        for word in paragraph.split():
            for number, piece in enumerate(wrap(word, max(1, int(ems)))):
                drawn = f"{piece} ".translate(self._forms)
                try:
                    advance = shape(drawn, [self.font], self._setting)[1] / UNITS
                except MissingGlyphs as error:
                    missing |= error.characters
                    continue
                if line and length + advance > ems:
                    yield line
                    line, length = "", 0.0
                line += f" {piece}" if line and not number else piece
                length += advance
        if line:
            yield line


def typeset(text: Path, base: str, compositor: Compositor, paper: Paper, max_pages: int) -> int:
    """Every character's box is that of its line, which is all that LSTM training uses."""
    image_file, box_file = Path(f"{base}.tif"), Path(f"{base}.box")
    for output in (image_file, box_file):
        require_not_input(output, [text])
    vertical = compositor.style.vertical
    size = (paper.height, paper.width) if vertical else (paper.width, paper.height)
    lines = compositor.lines(text, room=size[0] - 2 * paper.margin)
    sheets, boxes = _paste(lines, size, paper, max_pages)
    if not sheets:
        raise DataError(
            f"{text}: {compositor.font.name} can draw none of it. "
            f"`ocrtrain fonts --text {text}` finds others."
        )
    if vertical:
        sheets = [sheet.transpose(Image.Transpose.ROTATE_270) for sheet in sheets]
        boxes = [_turned_clockwise(box, paper.height) for box in boxes]
    with replacing(image_file) as file:
        dpi = paper.resolution, paper.resolution
        sheets[0].save(
            file, "TIFF", save_all=True, append_images=sheets[1:], compression="group4", dpi=dpi
        )
    characters = (box._replace(text=each) for box in boxes for each in f"{box.text}\t")
    write_bytes(box_file, boxes_to_text(characters).encode())
    return len(sheets)


def _paste(
    lines: Iterable[tuple[str, Pixels]], size: tuple[int, int], paper: Paper, max_pages: int
) -> tuple[list[Image.Image], list[TextBox]]:
    """The sheets, and a box for each line."""
    sheets: list[Image.Image] = []
    boxes = []
    across, down = size
    top = down
    for line, pixels in lines:
        height, width = pixels.shape
        if top + height > down - paper.margin:
            if len(sheets) == max_pages > 0:
                break
            sheets.append(Image.new("1", size, 1))
            top = paper.margin
        left = across - paper.margin - width if base_level(line) else paper.margin
        middle_grey = (int(pixels.min()) + int(pixels.max())) / 2
        sheets[-1].paste(Image.fromarray(pixels > middle_grey), (left, top))
        boxes.append(
            TextBox(
                to_visual(line),
                left=left,
                bottom=down - top - height,
                right=left + width,
                top=down - top,
                page=len(sheets) - 1,
            )
        )
        top += height + max(paper.leading, _LEAST_LEADING)
    return sheets, boxes


def _turned_clockwise(box: TextBox, height: int) -> TextBox:
    return box._replace(
        left=box.bottom, bottom=height - box.right, right=box.top, top=height - box.left
    )


def write_font_list(base: str, names: Iterable[str], text: Path) -> None:
    path = Path(f"{base}.fontlist.txt")
    require_not_input(path, [text])
    write_bytes(path, "".join(f"{name}\n" for name in names).encode())
