"""What a PAGE, ALTO, hOCR or ABBYY file says of one page, and what their readers share."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ocrtrain.formats.xml_tree import MAX_COORDINATE
from ocrtrain.layout.page import NO_POINTS, Author, Page, Points, Region, TextLine
from ocrtrain.text.spacing import Piece


class PageDescription(NamedTuple):
    """A page, with the facts of its file that help to find its image and to judge its text."""

    page: Page
    # The page's size in the unit of its coordinates, not rounded. Zeros if the file gives none.
    stated_size: tuple[float, float]
    # None for pixels.
    units_per_inch: float | None = None
    # Its place among the pages that its file describes, from 0, and how many those are.
    number: int = 0
    pages_in_file: int = 1
    # Positions in `page.lines`, if the file does not store its lines in reading order.
    stored_order: Sequence[int] = ()
    # Its place in a multi-page TIFF, from 0, if the file says.
    frame: int | None = None
    # Whether the image's name is given once for all the pages of the file.
    shares_image_name: bool = False
    # False if `units_per_inch` is only the format's default, which many programs disregard.
    states_unit: bool = True
    # Whether the coordinates are those of the scan after an engine has turned it upright.
    was_turned: bool = False
    # What shows that the drafts are an engine's readings, such as "its words have confidences".
    engine_sign: str = ""
    # Whether the file shows that it was saved from a program in which people correct text.
    was_edited: bool = False

    @property
    def stored_lines(self) -> list[TextLine]:
        """In the order of the file, which is the order in which training numbers them."""
        lines = self.page.lines
        return [lines[position] for position in self.stored_order] or lines

    def place_in(self, file: object) -> str:
        """What messages call this page."""
        return f"{file}, page {self.number + 1}" if self.pages_in_file > 1 else str(file)

    def is_all_drafts(self) -> bool:
        drafts = [line.is_draft for line in self.page.lines if line.text.strip()]
        return bool(drafts) and all(drafts)

    def with_each_line(self, change: Callable[[TextLine], TextLine]) -> "PageDescription":
        return self._replace(page=self.page.with_each_line(change))

    def written_by(self, author: Author) -> "PageDescription":
        """The same page, with this author for all its lines."""
        return self.with_each_line(lambda line: replace(line, author=author))


def page_of(
    root: Element, lines: Mapping[Element, TextLine], size: tuple[float, float], image_name: str
) -> Page:
    """`lines` are in reading order, by their elements below `root`.

    Lines that follow one another within one parent element make a region.
    """
    parents = {child: parent for parent in root.iter() for child in parent if child in lines}
    groups = itertools.groupby(lines, lambda each: each if lines[each].is_region else parents[each])
    regions = (Region(lines=tuple(lines[each] for each in group)) for _, group in groups)
    width, height = map(round, size)
    return Page(size=(width, height), regions=tuple(regions), image_name=image_name)


def parse_points(text: str) -> Points:
    """Coordinates that are missing or malformed give no points."""
    try:
        points = np.array(list(map(float, text.replace(",", " ").split()))).reshape(-1, 2)
    except ValueError:
        return NO_POINTS
    return points if (np.abs(points) <= MAX_COORDINATE).all() else NO_POINTS


def rectangle(left: float, top: float, right: float, bottom: float) -> Points:
    if not (left < right and top < bottom):
        return NO_POINTS
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)


def piece(text: str, outline: Points) -> Piece:
    if not len(outline):
        return Piece(text, None)
    (left, top), (right, bottom) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
    return Piece(text, (left, top, right, bottom))


def printed_hyphen(text: str) -> str:
    """A soft hyphen shows at the end of a line, and nowhere else."""
    return re.sub(r"\xad(?=\s*\Z)", "-", text).replace("\xad", "")
