"""What the writers of a file for each page have in common."""

import abc
import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from lxml import etree

from ocrtrain.errors import DataError, FileAccessError, FormatError
from ocrtrain.layout.page import Flow, Page, Points, Region, TextLine
from ocrtrain.publishing.characters import storable
from ocrtrain.publishing.lines import LineAxes, is_right_to_left, tidied
from ocrtrain.publishing.page_files.images import page_image
from ocrtrain.publishing.writer import BookWriter
from ocrtrain.scans.pages import PageRef


class PageInBook(NamedTuple):
    # Tidied, with the name of its image. All lines of a region are turned alike.
    page: Page
    scan: PageRef
    # Its place among the pages that are written, from 1.
    number: int
    was_read: bool


class PageFileWriter(BookWriter):
    def _begin(self) -> None:
        self._path.mkdir(exist_ok=True)
        self._model_name = storable(self._options.model_name)
        self._numbers = itertools.count(1)

    def _add(self, page: Page | None, scan: PageRef) -> None:
        if page is None:
            shown = self._unread(scan)
        else:
            name = page_image(scan, page.quarter_turns, self._path)
            shown = replace(page, image_name=storable(name), regions=tuple(_regions(tidied(page))))
        self._describe(PageInBook(shown, scan, next(self._numbers), was_read=page is not None))

    def _finish(self) -> None:
        """Each page has been written as it came."""

    @abc.abstractmethod
    def _describe(self, page: PageInBook) -> None: ...

    def _unread(self, scan: PageRef) -> Page:
        """With its image if that can be decoded, so that an editor can still transcribe it."""
        with contextlib.suppress(DataError, FormatError, FileAccessError):
            height, width = scan.load().pixels.shape[:2]
            return Page(size=(width, height), image_name=storable(page_image(scan, 0, self._path)))
        return Page(size=(0, 0))

    def _save(self, root: etree._Element, name: str, doctype: str | None = None) -> None:
        data = etree.tostring(
            root, encoding="UTF-8", xml_declaration=True, pretty_print=True, doctype=doctype
        )
        (self._path / name).write_bytes(data)


def _regions(page: Page) -> Iterator[Region]:
    """ALTO and PAGE give the turn of a whole region, and not that of a line."""
    for region in page.regions:
        for _, lines in itertools.groupby(region.lines, glyph_rotation):
            yield Region(lines=tuple(lines), kind=region.kind)


def glyph_rotation(line: TextLine) -> int:
    """In degrees, counterclockwise. In a line that is written downwards, glyphs stand upright."""
    return 0 if line.flow is Flow.DOWNWARDS else 90 * LineAxes.of(line).quarter_turns


def reading_direction(line: TextLine) -> Flow:
    """With its glyphs upright."""
    if line.flow is Flow.DOWNWARDS:
        return Flow.DOWNWARDS
    return Flow.LEFTWARDS if is_right_to_left(line) else Flow.RIGHTWARDS


def points_text(points: Points, page: Page, between: str = ",") -> str:
    """Whole pixels within the page, as in "10,20 30,20"."""
    inside = np.clip(np.round(points), 0, page.size).astype(int)
    return " ".join(f"{x}{between}{y}" for x, y in inside.tolist())


def confidence_text(confidence: float) -> str:
    return f"{min(max(confidence, 0), 1):.3f}"


def add_element(
    parent: etree._Element, tag: str, text: str | None = None, /, **attributes: object
) -> etree._Element:
    """In its parent's namespace. An attribute that is None is left out."""
    stated = {name: str(value) for name, value in attributes.items() if value is not None}
    element = etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), stated)
    element.text = text
    return element
