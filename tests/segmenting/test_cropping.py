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


def test_the_tails_of_the_line_above_are_painted_out_and_accents_are_not():
    page = np.full((100, 200), 230, np.uint8)
    page[50:60, 50:150:4] = 0
    page[25:42, 70:73] = 0
    page[42:45, 100:104] = 0
    view = view_of(page, line_in(Box(50, 42, 150, 60), [(50, 60), (150, 60)]))
    above = np.flatnonzero((view.pixels[:12] < 200).any(axis=0))
    assert [view.on_page(column) for column in above] == [100, 101, 102, 103]


def test_a_wide_gap_is_narrowed_and_the_way_back_leaps_over_it():
    page, groups = np.full((100, 600), 230, np.uint8), (Box(50, 45, 90, 60), Box(500, 45, 540, 60))
    page[45:60, 50:90:4] = page[45:60, 500:540:4] = page[57:60, 300:303] = 0
    view = view_of(page, line_in(Box.union(groups), [(50, 60), (540, 60)], word_groups=groups))
    inked = np.flatnonzero((view.pixels < 128).any(axis=0))
    assert [view.on_page(column) for column in inked] == [*range(50, 90, 4), *range(500, 540, 4)]
    assert view.pixels.shape[1] < 120
