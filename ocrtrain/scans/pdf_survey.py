"""What a PDF's page shows, as far as that matters for giving it a layer of text.

Text can be hidden in many ways, so the page is drawn with and without it, and the two compared.
"""

import enum
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw

from ocrtrain.arrays import Pixels
from ocrtrain.images.loading import to_grey
from ocrtrain.scans import pdf
from ocrtrain.scans.pages import PageRef

# Pixels along the longer side of the drawings. The smallest legible type still shows in them.
_DRAWN_SIDE = 1000


class HiddenText(enum.Enum):
    """Which of a page's text does not show."""

    NONE = enum.auto()
    # The text that is drawn without paint, or with transparent paint.
    UNPAINTED = enum.auto()
    # The unpainted text, and also all text that is drawn before the page's last image.
    UNDER_IMAGES = enum.auto()
    ALL = enum.auto()


class VisibleText(NamedTuple):
    """The page in grey, as a viewer turns it."""

    with_text: Pixels
    without_text: Pixels


class PageSurvey(NamedTuple):
    # The part of the page that is shown: left, bottom, right and top, in the page's own units.
    box: tuple[float, float, float, float]
    # In degrees, clockwise.
    rotation: int
    # The area of all its images, as a share of its own.
    image_share: float
    hidden_text: HiddenText
    visible_text: VisibleText | None


def survey_page(scan: PageRef) -> PageSurvey:
    with pdf.opened_page(scan.path, scan.number, scan.source) as page:
        left, bottom, right, top = box = page.get_bbox()
        image_area = sum(picture.area for picture in pdf.pictures_on(page))
        image_share = image_area / max((right - left) * (top - bottom), 1e-9)
        return PageSurvey(box, page.get_rotation(), image_share, *_survey_text(page))


def _survey_text(page: Any) -> tuple[HiddenText, VisibleText | None]:
    objects = list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE]))
    texts = [each for each in objects if each.type == raw.FPDF_PAGEOBJ_TEXT]
    if not texts:
        return HiddenText.NONE, None
    if all(map(_is_in_invisible_mode, texts)):
        return HiddenText.ALL, None
    images = [place for place, each in enumerate(objects) if each.type == raw.FPDF_PAGEOBJ_IMAGE]
    before_last_image = objects[: max(images, default=0)]
    early_texts = [each for each in before_last_image if each.type == raw.FPDF_PAGEOBJ_TEXT]
    with_text = _drawn_without(page, [])
    are_covered = bool(early_texts) and np.array_equal(with_text, _drawn_without(page, early_texts))
    without_text = _drawn_without(page, texts)
    if np.array_equal(with_text, without_text):
        return HiddenText.ALL, None
    hidden = HiddenText.UNDER_IMAGES if are_covered else HiddenText.UNPAINTED
    return hidden, VisibleText(with_text, without_text)


def _is_in_invisible_mode(text: Any) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _drawn_without(page: Any, objects: list[Any]) -> Pixels:
    """Draws the page without `objects`. They stay hidden in this copy of the page, in memory."""
    for each in objects:
        raw.FPDFPageObj_SetIsActive(each, False)
    size = np.array(page.get_size())
    width, height = np.ceil(size * _DRAWN_SIDE / size.max())
    return to_grey(pdf.draw(page, int(width), int(height)))
