"""What has to be done to each page, once the pages have been put together in one document."""

import logging
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import pikepdf
from pikepdf import Dictionary, Matrix, Object, Pdf

from ocrtrain.publishing.pdf.image_pages import IMAGE_KEY
from ocrtrain.publishing.pdf.objects import DAMAGE_ERRORS, compressed_stream
from ocrtrain.publishing.pdf.old_text import remove_hidden_text
from ocrtrain.publishing.pdf.page_sizes import Resolution
from ocrtrain.publishing.pdf.text_layer import FONT_KEY
from ocrtrain.scans.pdf_survey import HiddenText

# These take the unit square to itself. In a PDF, y runs up, and a positive turn is anticlockwise.
_QUARTER_TURN = Matrix(0, 1, -1, 0, 1, 0)
_MIRROR = Matrix(-1, 0, 0, 1, 1, 0)
# What each EXIF orientation asks for: whether to mirror, and then how many quarter turns.
_EXIF_MOVES = {
    1: (False, 0),
    8: (False, 1),
    3: (False, 2),
    6: (False, 3),
    2: (True, 0),
    5: (True, 1),
    4: (True, 2),
    7: (True, 3),
}

log = logging.getLogger(__name__)


class PackedLayer(NamedTuple):
    """A page's text layer, compressed while it waits for the rest of the book."""

    operators: bytes
    # Of the upright page, in the pixels that the operators count in.
    size: tuple[int, int]

    def placed(self, square_to_page: Matrix) -> bytes:
        """Its operators, for the page's own space. The upright page is the unit square."""
        width, height = self.size
        matrix = Matrix(1 / width, 0, 0, -1 / height, 0, 1) @ square_to_page
        return _transformed(zlib.decompress(self.operators), matrix)


@dataclass(frozen=True)
class PdfSheet:
    """A page of one of the user's PDFs that gets a layer."""

    source: str
    layer: PackedLayer
    # As in `PageSurvey`.
    box: tuple[float, float, float, float]
    hidden_text: HiddenText
    # The clockwise turn in degrees that shows it upright.
    rotation: int

    def complete(self, document: Pdf, page: pikepdf.Page, font: Object) -> None:
        if self.hidden_text is not HiddenText.NONE:
            try:
                remove_hidden_text(document, page, self.hidden_text)
            except DAMAGE_ERRORS as error:
                log.warning(
                    "%s: its old text layer is damaged, and stays (%s).", self.source, error
                )
        left, bottom, right, top = self.box
        to_page = _turns(self.rotation // 90) @ Matrix(
            right - left, 0, 0, top - bottom, left, bottom
        )
        # It goes first, since the page's own operators may leave any state behind them.
        page.contents_add(compressed_stream(document, self.layer.placed(to_page)), prepend=True)
        _add_font(page, font)
        if self.rotation or "/Rotate" in page.obj:
            page.obj.Rotate = self.rotation


@dataclass(frozen=True)
class ImageSheet:
    """A page that has one image among its resources, and no contents or size yet."""

    layer: PackedLayer | None
    # As in `ImagePage`.
    orientation: int
    size: tuple[int, int]
    resolution: Resolution | None
    # As in `Page`.
    quarter_turns: int

    def complete(
        self, document: Pdf, page: pikepdf.Page, font: Object, points: tuple[float, float]
    ) -> None:
        """`points` is the size on paper, before the quarter turns."""
        width, height = points[::-1] if self.quarter_turns % 2 else points
        page.MediaBox = pikepdf.Array([0, 0, round(width, 3), round(height, 3)])
        to_page = Matrix(round(width, 3), 0, 0, round(height, 3), 0, 0)
        is_mirrored, turns = _EXIF_MOVES[self.orientation]
        to_upright = (_MIRROR if is_mirrored else Matrix()) @ _turns(turns + self.quarter_turns)
        operators = _transformed(f"{IMAGE_KEY} Do".encode(), to_upright @ to_page)
        if self.layer:
            operators += self.layer.placed(to_page)
            _add_font(page, font)
        page.obj.Contents = compressed_stream(document, operators)


def _turns(count: int) -> Matrix:
    matrix = Matrix()
    for _ in range(count % 4):
        matrix = matrix @ _QUARTER_TURN
    return matrix


def _transformed(operators: bytes, matrix: Matrix) -> bytes:
    numbers = " ".join(f"{number:.7f}".rstrip("0").rstrip(".") for number in matrix.shorthand)
    return b"q %s cm\n%s\nQ\n" % (numbers.encode(), operators)


def _add_font(page: pikepdf.Page, font: Object) -> None:
    """Into copies of the dictionaries, which pages that get no layer may share."""
    resources = _copy(page.obj.get("/Resources"))
    resources.Font = _copy(resources.get("/Font"))
    resources.Font[FONT_KEY] = font
    page.obj.Resources = resources


def _copy(dictionary: object) -> Dictionary:
    return Dictionary(dict(dictionary.items()) if isinstance(dictionary, Dictionary) else {})
