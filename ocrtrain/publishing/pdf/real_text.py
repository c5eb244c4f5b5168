"""Tells which of the lines that were read on a PDF's page are real text there already."""

import math

import numpy as np

from ocrtrain.layout.page import Page, TextLine
from ocrtrain.scans.pdf_survey import PageSurvey, VisibleText

# A page is a scan if images cover this share of it. Its visible text is then a stamp or a footer.
_LEAST_SCAN_SHARE = 0.5


def lines_needing_a_layer(page: Page, survey: PageSurvey) -> list[TextLine]:
    """There are none on a page that is mainly real text."""
    if survey.visible_text is None:
        return page.lines
    upright = VisibleText(*(np.rot90(each, page.quarter_turns) for each in survey.visible_text))
    scanned = [line for line in page.lines if not _is_real_text(line, page, upright)]
    is_mostly_scanned = 2 * _length(scanned) > _length(page.lines)
    is_scan = survey.image_share >= _LEAST_SCAN_SHARE or (survey.image_share and is_mostly_scanned)
    return scanned if is_scan else []


def _is_real_text(line: TextLine, page: Page, drawings: VisibleText) -> bool:
    """Then most of its contrast goes with the text. A line under a watermark keeps its own."""
    scale = len(drawings.with_text) / page.size[1]
    left, top, right, bottom = (max(0, edge * scale) for edge in line.box)
    window = np.s_[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
    with_text, without_text = (each[window] for each in drawings)
    return bool(with_text.size and without_text.std() < with_text.std() / 2)


def _length(lines: list[TextLine]) -> int:
    return sum(len(line.text) for line in lines)
