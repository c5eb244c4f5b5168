"""Mends a line finder's page, by tracing its lines again in the ink.

A finder splits lines, joins them across columns, and misses some. So its lines are not patched one
by one. They only give the size and direction of the type, and show that doubtful ink is text.
docs/layout.md describes the steps.
"""

from dataclasses import replace

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.layout.page import Flow, Page, Region, RegionKind
from ocrtrain.segmenting.blobs import sort_blobs
from ocrtrain.segmenting.clusters import cluster
from ocrtrain.segmenting.clutter import is_text
from ocrtrain.segmenting.columns import blocks_of
from ocrtrain.segmenting.crosswise import crosswise_lines
from ocrtrain.segmenting.frame import WorkingFrame, frame_of
from ocrtrain.segmenting.gutters import find_gutters
from ocrtrain.segmenting.ink import PageInk, ink_of, is_negative, type_size
from ocrtrain.segmenting.lines import TracedPage, regions_of
from ocrtrain.segmenting.ridges import trace
from ocrtrain.segmenting.writing import SMALLEST_TYPE, Writing, writing_of

# The finder's type size is overruled if the letters say that it is wrong by more than this factor.
_SIZE_TOLERANCE = 1.45


def mend(found: Page, pixels: Pixels, *, one_column: bool = False) -> Page:
    """With `one_column`, rows are read across the whole page, and there are no notes."""
    writing = writing_of(found)
    frame, ink = _frame_and_ink(pixels, writing)
    size = frame.size
    blobs = sort_blobs(ink, size, has_capitals=writing.flow == Flow.RIGHTWARDS)
    crosswise, blobs = crosswise_lines(found, writing, ink, blobs, frame)
    last = [Region(lines=crosswise, kind=RegionKind.NOTE)] if crosswise else []
    tracks = trace(ink, blobs, size)
    if tracks is None:
        return replace(found, regions=tuple(last))

    every, runs = cluster(tracks, ink, blobs.letters, size)
    vouched = [frame.box_from_page(line.box) for line in writing.lines]
    clusters = every.take(is_text(every, ink, blobs, vouched, frame))
    if not clusters:
        return replace(found, regions=tuple(last))

    gutters = [] if one_column else find_gutters(clusters, ink.dividers, size)
    blocks = blocks_of(clusters, gutters, size, right_to_left=writing.flow == Flow.LEFTWARDS)
    page = TracedPage(frame, writing, runs, blobs.drop_capitals)
    return replace(found, regions=(*regions_of(blocks, page), *last))


def _frame_and_ink(pixels: Pixels, writing: Writing) -> tuple[WorkingFrame, PageInk]:
    frame, ink = _examined(pixels, writing.size, writing.angle)
    ratio = type_size(ink, frame.size) / frame.size
    if abs(np.log(ratio)) > np.log(_SIZE_TOLERANCE):
        return _examined(pixels, max(SMALLEST_TYPE, ratio * writing.size), writing.angle)
    return frame, ink


def _examined(pixels: Pixels, size: float, angle: float) -> tuple[WorkingFrame, PageInk]:
    frame = frame_of(pixels, size, angle)
    if is_negative(frame.grey, frame.size):
        frame = frame._replace(grey=255 - frame.grey)
    return frame, ink_of(frame.grey, frame.size)
