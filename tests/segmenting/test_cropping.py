import numpy as np
import pytest

from ocrtrain.layout.cropping import line_image, straightened, tesseract_box
from ocrtrain.layout.page import Box, TextLine


def line_in(box, baseline, **fields):
    return TextLine(
        outline=box.corners(), baseline=np.array(baseline, float), ascent=20, descent=6, **fields
    )


def view_of(page, line):
    crop = tesseract_box(line, line.box, page.shape[::-1])
    return straightened(line_image(page, line, crop), line, crop)


def test_a_word_without_ascenders_gets_the_height_of_the_type_within_the_page():
    line = line_in(Box(2, 30, 400, 70), [(2, 50), (400, 62)])
    assert tesseract_box(line, Box(2, 40, 40, 51), (500, 500)) == Box(0, 27, 44, 61)


def test_a_bent_line_comes_out_level():
    page, knots = np.full((200, 500), 230, np.uint8), [(50, 80), (250, 80), (450, 110)]
    for x in range(50, 450):
        y = round(np.interp(x, *np.transpose(knots)))
        page[y - 10 : y, x] = 0 if x % 10 < 4 else 230
    view = view_of(page, line_in(Box(50, 70, 444, 110), knots))
    assert np.count_nonzero((view.pixels < 128).any(axis=1)) <= 12
    assert len(view.pixels) <= 36


@pytest.mark.parametrize(
    ("angle", "box", "baseline"),
    [
        (0, Box(50, 40, 150, 66), [(50, 60), (150, 60)]),
        (-90, Box(44, 30, 70, 150), [(50, 30), (50, 150)]),
        (90, Box(44, 30, 70, 150), [(64, 150), (64, 30)]),
    ],
)
def test_a_column_leads_back_to_its_place_on_the_page(angle, box, baseline):
    page = np.full((200, 200), 255, np.uint8)
    page[52:60, 52:60] = 0
    view = view_of(page, line_in(box, baseline, angle=angle))
    columns = np.flatnonzero((view.pixels < 128).any(axis=0))
    assert sorted(map(view.on_page, (columns[0], columns[-1] + 1))) == pytest.approx([52, 60])
