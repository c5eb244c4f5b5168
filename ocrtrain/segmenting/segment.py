"""From a scan to its lines in reading order."""

import functools
from dataclasses import replace

import numpy as np

from ocrtrain.layout.page import Page
from ocrtrain.scans.pages import Scan
from ocrtrain.segmenting.finder import LineFinder
from ocrtrain.segmenting.mending import mend
from ocrtrain.segmenting.orientation import Legibility, orientation_of

# A page needs no line finder if the ink alone gives so many lines, read with this confidence.
_PLAIN_LINES, _PLAIN_CONFIDENCE = 8, 0.9


def plain_page(scan: Scan, legibility: Legibility) -> Page | None:
    """The lines that the ink alone gives, if the page is plainly upright text. Otherwise None.

    It takes a quarter of the time of `segment`. It is for scripts that run from left to right, and
    does not tell where `tesseract` would cut the lines into groups of words.
    """
    height, width = scan.pixels.shape[:2]
    page = mend(Page(size=(width, height), regions=(), resolution=scan.resolution), scan.pixels)
    if len(page.lines) < _PLAIN_LINES:
        return None
    turns, confidence, _ = orientation_of(page, scan.pixels, legibility)
    return page if not turns and (confidence or 0) >= _PLAIN_CONFIDENCE else None


def segment(
    finder: LineFinder, scan: Scan, name: object, legibility: Legibility | None = None
) -> Page:
    """The page of the upright image, which is `np.rot90(scan.pixels, page.quarter_turns)`.

    Only with `legibility` is a page turned. Several threads may call this at once, and then they
    call `legibility` at once too. `name` is for error messages.
    """

    @functools.cache
    def page_after(turns: int) -> Page:
        turned = scan._replace(pixels=np.ascontiguousarray(np.rot90(scan.pixels, turns)))
        found = finder.find(turned, name)
        page = mend(found, turned.pixels, one_column=finder.expects_one_column)
        return replace(page, quarter_turns=turns)

    if not legibility:
        return page_after(0)
    tried, orientation = 0, orientation_of(page_after(0), scan.pixels, legibility)
    # The finder may have missed that the lines run down the page. If it saw that they do, a turn
    # would only string the characters of a vertical script together across their columns.
    if orientation.is_illegible and not orientation.runs_down:
        tried, orientation = 1, orientation_of(page_after(1), np.rot90(scan.pixels), legibility)
    return page_after((tried + orientation.quarter_turns) % 4 if orientation.is_legible else 0)
