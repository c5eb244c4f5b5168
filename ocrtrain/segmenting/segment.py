"""From a scan to its lines in reading order."""

from dataclasses import replace

import numpy as np

from ocrtrain.layout.page import Page
from ocrtrain.pages.scans import Page as Scan
from ocrtrain.segmenting.finder import LineFinder
from ocrtrain.segmenting.mending import mend
from ocrtrain.segmenting.orientation import Legibility, quarter_turns_of


def segment(
    finder: LineFinder, scan: Scan, name: object, legibility: Legibility | None = None
) -> Page:
    """The page of the upright image, which is `np.rot90(scan.pixels, page.quarter_turns)`.

    Only with `legibility` is a page turned. Several threads may call this at once, and then they
    call `legibility` at once too. `name` is for error messages.
    """
    page = _find_and_mend(finder, scan, name)
    turns = quarter_turns_of(page, scan.pixels, legibility) if legibility else 0
    if not turns:
        return page
    upright = scan._replace(pixels=np.ascontiguousarray(np.rot90(scan.pixels, turns)))
    return replace(_find_and_mend(finder, upright, name), quarter_turns=turns)


def _find_and_mend(finder: LineFinder, scan: Scan, name: object) -> Page:
    return mend(finder.find(scan, name), scan.pixels, one_column=finder.expects_one_column)
