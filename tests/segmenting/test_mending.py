import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ocrtrain.layout.cropping import line_image, straightened, tesseract_box
from ocrtrain.layout.page import Box, Flow, Page, Region, RegionKind, TextLine
from ocrtrain.segmenting.mending import mend
from tests.segmenting.sheets import ARABIC, Sheet, assert_lines_are, installed, segmented
from tests.support import SANS, random_model


def as_found(sheet, boxes):
    """The page of a line finder that has found these boxes."""
    lines = tuple(TextLine(outline=Box(*box).corners(), ascent=17, descent=5) for box in boxes)
    return Page(size=sheet.image.size, regions=(Region(lines=lines),) if lines else ())


def kinds(page):
    return [region.kind for region in page.regions]


def journal():
    sheet = Sheet(height=640)
    sheet.line(60, (215, "The Morning Paper of Printing"), size=30)
    sheet.column(50, 437, 110, 14)
    sheet.column(463, 850, 110, 14)
    sheet.column(50, 850, 560, 2)
    return sheet


def test_columns_come_between_the_heading_and_the_text_below_them():
    sheet = journal()
    page = segmented(sheet.pixels)
    assert_lines_are(page, sheet.boxes)
    assert kinds(page) == [RegionKind.HEADING, *[RegionKind.TEXT] * 3]


def test_rows_that_the_finder_joined_across_columns_or_missed_are_mended():
    sheet = journal()
    across = [Box.union(pair) for pair in zip(sheet.boxes[1:9], sheet.boxes[15:23], strict=True)]
    assert_lines_are(mend(as_found(sheet, across), sheet.pixels), sheet.boxes)
    assert_lines_are(mend(as_found(sheet, []), sheet.pixels), sheet.boxes)


def test_a_mode_for_one_column_is_obeyed():
    assert len(segmented(journal().pixels, psm=6).lines) == 1 + 14 + 2


def test_the_articles_of_a_newspaper_follow_their_headlines():
    sheet = Sheet(1200, 800)
    for top, headline in (70, "Council votes for a bridge"), (440, "Storm closes the harbour"):
        sheet.line(top, (110, headline), size=44)
        sheet.column(40, 390, top + 50, 10)
        sheet.column(420, 770, top + 50, 10)
    sheet.column(800, 1150, 50, 24)
    assert_lines_are(segmented(sheet.pixels), sheet.boxes)


def test_a_speck_in_the_gutter_does_not_end_the_columns():
    sheet = journal()
    sheet.draw.ellipse((444, 280, 457, 289), 20)
    assert_lines_are(segmented(sheet.pixels), sheet.boxes, tolerance=22)


def test_an_ellipsis_is_text_and_leaders_are_not():
    sheet = Sheet()
    sheet.column(50, 850, 60, 5)
    sheet.line(210, (50, "and then it was morning...."))
    sheet.line(240, (50, "Of paper"), (810, "114"))
    for x in range(170, 790, 10):
        sheet.draw.rectangle((x, 237, x + 2, 239), 20)
    page = segmented(sheet.pixels)
    assert_lines_are(page, sheet.boxes)
    assert sum(group.width for group in page.lines[-1].word_groups) < 160


def test_a_rule_parts_columns_that_are_only_a_space_apart():
    sheet = Sheet()
    sheet.column(50, 444, 60, 12)
    sheet.column(457, 850, 60, 12)
    sheet.draw.line((450, 40, 450, 400), 120)
    assert_lines_are(segmented(sheet.pixels), sheet.boxes)


def test_the_entries_of_a_catalogue_are_read_across():
    sheet = Sheet(height=700)
    for row in range(18):
        title = " ".join(sheet.chance.choices(sheet.words, k=2 + row % 4))
        if row % 4:
            sheet.line(
                50 + 35 * row, (50, f"{170 + row}."), (130, title), (800, f"{150 + 25 * row}")
            )
        else:
            sheet.line(50 + 35 * row, (330, "Karl Spitz in Freiburg"))
    page = segmented(sheet.pixels)
    assert_lines_are(page, sheet.boxes)
    assert page.lines[1].word_groups[-1].left == pytest.approx(800, abs=4)


@pytest.mark.parametrize("left", [30, 742])
def test_notes_in_the_margin_come_after_the_text(left):
    sheet = Sheet()
    sheet.column(170, 730, 60, 16)
    sheet.column(left, left + 128, 130, 4, size=16, pitch=21)
    sheet.column(left, left + 128, 400, 2, size=16, pitch=21)
    page = segmented(sheet.pixels)
    assert_lines_are(page, sheet.boxes)
    assert kinds(page) == [RegionKind.TEXT, RegionKind.NOTE, RegionKind.NOTE]


def test_page_numbers_and_catchwords_are_kept_and_dirt_is_not():
    sheet = Sheet(height=640)
    sheet.line(70, (440, "7"))
    sheet.column(120, 780, 130, 10)
    sheet.line(430, (730, "and"))
    sheet.draw.rectangle((0, 0, 45, 640), 10)
    sheet.draw.rectangle((0, 610, 900, 640), 10)
    sheet.draw.line((120, 90, 780, 90), 20, 2)
    for x, y in [(100, 150), (805, 212), (300, 500), (830, 40), (500, 428)]:
        sheet.draw.ellipse((x, y, x + 3, y + 3), 20)
    assert_lines_are(segmented(sheet.pixels), sheet.boxes)


def test_a_page_number_between_dashes_is_kept():
    sheet = Sheet()
    sheet.line(50, (410, "— 3 —"))
    sheet.column(50, 850, 100, 8)
    assert_lines_are(segmented(sheet.pixels), sheet.boxes)


def test_a_picture_gives_no_lines():
    sheet = Sheet(height=640)
    sheet.column(60, 840, 60, 4)
    sheet.column(420, 840, 180, 10)
    sheet.column(60, 840, 480, 3)
    for _ in range(260):
        x, y = sheet.chance.randint(90, 350), sheet.chance.randint(200, 410)
        ends = (x + sheet.chance.randint(-30, 30), y + sheet.chance.randint(-30, 30))
        sheet.draw.line((x, y, *ends), 20, 2)
    assert_lines_are(segmented(sheet.pixels), sheet.boxes)


def test_text_in_a_shadow_is_found():
    sheet = Sheet()
    sheet.column(50, 850, 60, 12)
    light = np.interp(np.arange(900), (450, 900), (1, 0.3))
    assert_lines_are(segmented((sheet.pixels * light).astype(np.uint8)), sheet.boxes)


def test_light_print_on_a_dark_ground_is_found():
    sheet = journal()
    assert_lines_are(segmented(255 - sheet.pixels), sheet.boxes)


def test_rows_that_touch_are_parted():
    sheet = Sheet(height=400)
    sheet.column(50, 850, 60, 12, pitch=21)
    assert_lines_are(segmented(sheet.pixels), sheet.boxes, tolerance=6)


def test_a_drop_capital_comes_just_before_the_rest_of_its_word():
    sheet = Sheet()
    sheet.column(50, 850, 60, 3)
    sheet.line(230, (48, "W"), size=105)
    sheet.column(165, 850, 170, 3)
    sheet.column(50, 850, 260, 4)
    page = segmented(sheet.pixels)
    assert_lines_are(page, sheet.boxes)
    assert [number for number, line in enumerate(page.lines) if line.is_drop_capital] == [3]


@pytest.mark.parametrize("size", [40, 70, 130])
def test_a_headline_is_one_line(size):
    sheet = Sheet(1000)
    sheet.line(150, (50, "Big type here"), size=size)
    sheet.column(50, 950, 240, 10)
    page = segmented(sheet.pixels)
    assert_lines_are(page, sheet.boxes, tolerance=10)
    assert kinds(page) == [RegionKind.HEADING, RegionKind.TEXT]


def test_a_caption_up_the_side_of_the_page_is_kept():
    sheet, caption = Sheet(), Sheet(560, 50)
    sheet.column(150, 850, 60, 16)
    caption.line(32, (20, "The binder gathered the leaves in the morning"))
    sheet.image.paste(caption.image.transpose(Image.Transpose.ROTATE_90), (30, 20))
    page = segmented(sheet.pixels)
    assert [abs(line.angle) for line in page.lines] == [0] * 16 + [90]


@pytest.mark.parametrize("degrees", [0, 3])
def test_baselines_follow_a_warped_and_skewed_page(degrees):
    sheet = Sheet()
    sheet.column(50, 850, 100, 12)

    def sag(x):
        return 22 * (np.maximum(x - 450, 0) / 400) ** 2 + (x - 450) * np.tan(np.radians(degrees))

    bent = np.column_stack([np.roll(sheet.pixels[:, x], round(sag(x))) for x in range(900)])
    lines = segmented(bent).lines
    assert len(lines) == 12
    for row, line in enumerate(lines):
        x, y = line.baseline.T
        assert y == pytest.approx(100 + 30 * row + sag(x), abs=3)
        assert (line.ascent, line.descent) == pytest.approx((17, 5), abs=3)


def test_a_line_without_tall_letters_has_the_size_of_the_others():
    sheet = Sheet()
    sheet.column(50, 850, 60, 6)
    sheet.line(240, (50, "summer courses"))
    *_, full, short = segmented(sheet.pixels).lines
    assert (short.ascent, short.descent) == pytest.approx((full.ascent, full.descent), abs=1.5)


def test_arabic_columns_are_read_from_the_right():
    sheet = Sheet(face=SANS, words=ARABIC)
    sheet.column(470, 850, 60, 11, size=26, pitch=42)
    sheet.column(50, 430, 60, 11, size=26, pitch=42)
    page = segmented(sheet.pixels, like=random_model(characters="ابت"))
    assert_lines_are(page, sheet.boxes)
    assert {line.flow for line in page.lines} == {Flow.LEFTWARDS}


@pytest.mark.parametrize("psm", [3, 5])
def test_vertical_lines_are_read_from_the_right(psm):
    sheet = Sheet(600, 700, face=installed("Noto Serif CJK SC Regular"))
    sheet.vertical_lines(540, 50, count=11, length=20)
    page = segmented(sheet.pixels, psm=psm)
    assert_lines_are(page, sheet.boxes)
    assert {(line.angle, line.flow) for line in page.lines} == {(-90, Flow.DOWNWARDS)}


@pytest.mark.parametrize("grain", [0, 4, 12])
def test_a_blank_page_has_no_lines(grain):
    paper = np.random.default_rng(0).normal(200, grain, (700, 500)).clip(0, 255)
    assert segmented(paper.astype(np.uint8)).regions == ()


def test_print_that_shows_through_a_blank_page_is_no_text():
    sheet = journal()
    faint = (235 - (235 - sheet.pixels[:, ::-1].astype(int)) // 5).astype(np.uint8)
    assert mend(as_found(sheet, []), faint).regions == ()


def test_a_table_of_figures_is_read_by_rows():
    sheet = Sheet()
    sheet.line(50, (50, "Prices of paper"))
    for row in range(12):
        cells = [(x, str(sheet.chance.randint(10, 99))) for x in range(50, 850, 190)]
        sheet.line(110 + 36 * row, *cells)
    assert_lines_are(segmented(sheet.pixels), sheet.boxes)


def test_the_first_rows_of_widely_spaced_columns_are_no_running_head():
    sheet = Sheet()
    sheet.column(50, 430, 60, 10, pitch=50)
    sheet.column(470, 850, 60, 10, pitch=50)
    assert_lines_are(segmented(sheet.pixels), sheet.boxes)


@settings(max_examples=60)
@given(
    st.integers(1, 300), st.integers(1, 300), st.integers(0, 10**6), st.sampled_from([0, 90, -90])
)
def test_any_ink_and_any_found_line_give_lines_that_can_be_cut(width, height, seed, angle):
    sheet, chance = Sheet(width, height), np.random.default_rng(seed)
    for x, y, size in chance.integers((0, 0, 4), (width + 1, height + 1, 60), (seed % 23, 3)):
        sheet.line(
            y, (x - 50, "Wi. g—m"[: 1 + size % 7] * (1 + x % 4)), size=size, grey=int(y) % 256
        )
    line = TextLine(outline=Box(0, 0, width, height).corners(), ascent=seed % 90, angle=angle)
    page = mend(Page(size=(width, height), regions=(Region(lines=(line,)),)), sheet.pixels)
    for line in page.lines:
        assert (
            line.box.shared_area(Box(0, 0, width, height)) == line.box.width * line.box.height > 0
        )
        crop = tesseract_box(line, line.box, page.size)
        assert straightened(line_image(sheet.pixels, line, crop), line, crop).pixels.size


@pytest.mark.parametrize("has_finder", [False, True])
def test_the_small_rows_of_a_title_page_are_not_lost_to_its_large_capitals(has_finder):
    sheet = Sheet(1000, 1300)
    rows = (
        (150, "A VOYAGE", 110),
        (210, "MADE BY ORDER", 20),
        (330, "TO CHINA", 110),
        (390, "WITH AN ACCOUNT OF THE", 20),
        (500, "EMPEROR", 96),
        (570, "and of the towns, ports and villages on the way", 24),
        (610, "gathered from the papers of the ambassador", 24),
        (690, "PRINTED AT THE SIGN OF THE BELL", 20),
    )
    for y, text, size in rows:
        sheet.line(y, (150, text), size=size)
    page = segmented(sheet.pixels) if has_finder else mend(as_found(sheet, []), sheet.pixels)
    assert_lines_are(page, sheet.boxes, tolerance=10)
