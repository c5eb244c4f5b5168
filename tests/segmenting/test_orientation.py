import numpy as np
import pytest

from ocrtrain.layout.page import Box, Page, Region, TextLine
from ocrtrain.recognition.recogniser import Recogniser, runnable_model
from ocrtrain.scans.pages import Scan
from ocrtrain.segmenting.segment import segment
from tests.segmenting.sheets import ARABIC, Sheet, assert_lines_are, installed, segmented
from tests.support import SANS, official


@pytest.fixture
def legibility_in(workers):
    def legibility_in(language, calls=None):
        recogniser = Recogniser(runnable_model(official(language)), workers)

        def legibility(images):
            if calls is not None:
                calls.append(images)
            readings = recogniser.read([lambda image=image: image for image in images])
            return np.mean([reading.confidence for reading in readings])

        return legibility

    return legibility_in


@pytest.mark.parametrize("turns", range(4))
def test_a_page_is_turned_upright(turns, legibility_in):
    sheet = Sheet(700, 450)
    sheet.column(50, 650, 60, 11)
    page = segmented(np.rot90(sheet.pixels, -turns), legibility_in("eng"))
    assert (page.quarter_turns, page.size) == (turns, (700, 450))
    assert_lines_are(page, sheet.boxes)


@pytest.mark.parametrize("turns", [0, 1, 2])
def test_an_arabic_page_is_turned_upright(turns, legibility_in):
    sheet = Sheet(700, 500, face=SANS, words=ARABIC)
    sheet.column(50, 650, 60, 10, size=26, pitch=42)
    assert segmented(np.rot90(sheet.pixels, -turns), legibility_in("ara")).quarter_turns == turns


@pytest.mark.parametrize("turns", [0, 2])
def test_vertical_writing_stays_vertical(turns, legibility_in):
    sheet = Sheet(500, 600, face=installed("Noto Serif CJK SC Regular"))
    sheet.vertical_lines(450, 50, count=9, length=17)
    page = segmented(np.rot90(sheet.pixels, turns), legibility_in("chi_sim_vert"))
    assert page.quarter_turns == turns
    assert_lines_are(page, sheet.boxes)


def test_an_upright_page_costs_the_reading_of_a_few_words(legibility_in):
    sheet, calls = Sheet(), []
    sheet.column(50, 850, 60, 16)
    segmented(sheet.pixels, legibility_in("eng", calls))
    [images] = calls
    assert sum(image.shape[1] for image in images) < 2 * 800


def test_a_page_that_is_illegible_both_ways_is_not_turned():
    sheet, answers = Sheet(), iter([0.4, 0.65])
    sheet.column(50, 850, 60, 8)
    assert segmented(sheet.pixels, lambda _: next(answers)).quarter_turns == 0


class FinderOfLevelLines:
    """It takes every page to have level lines, as `tesseract` does with some that lie sideways."""

    expects_one_column = False

    def find(self, scan, name):
        height, width = scan.pixels.shape
        line = TextLine(outline=Box(0, 0, width, height).corners(), ascent=17, descent=5)
        return Page(size=(width, height), regions=(Region(lines=(line,)),))


def test_a_page_is_tried_on_its_side_if_nothing_is_legible():
    sheet, answers = Sheet(), iter([0.1, 0.2, 0.7, 0.99])
    sheet.column(50, 850, 60, 18, pitch=24)
    page = segment(FinderOfLevelLines(), Scan(np.rot90(sheet.pixels)), "", lambda _: next(answers))
    assert page.quarter_turns == 3
    assert_lines_are(page, sheet.boxes)
