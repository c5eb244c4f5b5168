"""Coordinates that contradict each other or the ink never give a label another line's image."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import ocrtrain
from ocrtrain.images import straightening
from ocrtrain.images.cutting import median_colour
from tests.data import sheets
from tests.data.sheets import (
    BASELINES,
    BOXES,
    TEXTS,
    assert_upright,
    baseline,
    coords,
    corners,
    load,
    page_xml,
    reading,
    save,
    sheet,
    write,
)
from tests.data.test_page_texts import placed
from tests.support import SANS, font

WORDS = list(placed(TEXTS[0], r"\S+"))


def line_with_words(form, box, words):
    if form == "PAGE":
        parts = (f"<Word>{coords(corners(b))}{reading(word)}</Word>" for word, b in words)
        return page_xml([coords(corners(box)) + "".join(parts) + reading(TEXTS[0])])
    if form == "hOCR":
        parts = (f"<span class=ocrx_word title='{sheets.bbox(b)}'>{w}</span>" for w, b in words)
        return sheets.hocr_page([" ".join(parts)], [box])
    if form == "ABBYY":
        character = '<charParams l="{}" t="{}" r="{}" b="{}">{}</charParams>'
        parts = ("".join(character.format(*b, c) for c in f"{word} ") for word, b in words)
        return sheets.abbyy_xml(sheets.abbyy_page(["".join(parts)], [box]))
    parts = (f'<String CONTENT="{word}" {sheets.alto_place(b)}/>' for word, b in words)
    return sheets.alto_xml(["<SP/>".join(parts)], [box])


@pytest.mark.parametrize("form", ["PAGE", "ALTO", "hOCR", "ABBYY"])
@pytest.mark.parametrize("box", [(112, 12, 260, 52), (15, 12, 165, 52), (0, 0, 0, 0)])
def test_a_line_covers_its_words(form, box, tmp_path):
    save(sheet(), tmp_path / "p.png")
    assert_upright(load(write(tmp_path / "p.xml", line_with_words(form, box, WORDS))), TEXTS[:1])


def test_a_word_in_another_row_leaves_its_line_out(tmp_path):
    save(sheet(), tmp_path / "p.png")
    words = [*WORDS, *placed("by", "by", row=1)]
    write(tmp_path / "p.xml", line_with_words("ALTO", BOXES[0], words))
    assert load(tmp_path).reasons == ["word outside its line"]


ROWS = ["a big fox ran by", "walking in a fog", "he is so careful", "nine jam pots to"]
ROW_BOXES = [(10, 10 + 50 * row, 290, 50 + 50 * row) for row in range(4)]
SIZE = (300, 210)


def described(form, texts, boxes):
    if form == "hOCR":
        return sheets.hocr_page(texts, boxes)
    if form == "ALTO":
        return sheets.alto_xml([f'<String CONTENT="{text}"/>' for text in texts], boxes)
    lines = [coords(corners(box)) + reading(text) for text, box in zip(texts, boxes, strict=True)]
    return page_xml(lines, size=SIZE)


@pytest.mark.parametrize("form", ["hOCR", "ALTO", "PAGE"])
@pytest.mark.parametrize("origin", ["top", "bottom"])
@pytest.mark.parametrize("order", [1, -1])
def test_the_spaces_tell_where_the_origin_is_if_the_boxes_fit_both_ways(
    form, origin, order, tmp_path
):
    save(sheets.drawn(ROWS, SIZE), tmp_path / "p.png")
    boxes = ROW_BOXES if origin == "top" else ROW_BOXES[::-1]
    write(tmp_path / "p.xml", described(form, ROWS[::order], boxes[::order]))
    assert_upright(load(tmp_path), ROWS[::order])


def test_baselines_alone_may_count_from_the_foot_too(tmp_path):
    save(sheets.drawn(ROWS, SIZE), tmp_path / "p.png")
    lines = [
        baseline([(20, y), (20 + sheets.FONT.getlength(text), y)]) + reading(text)
        for text, y in zip(ROWS, (170, 120, 70, 20), strict=True)
    ]
    assert_upright(load(write(tmp_path / "p.xml", page_xml(lines, size=SIZE))), ROWS)


def test_a_box_file_that_counts_from_the_top(tmp_path):
    save(sheet(), tmp_path / "p.png")
    rows = (f"WordStr {' '.join(map(str, b))} 0 #{t}\n" for t, b in zip(TEXTS, BOXES, strict=True))
    assert_upright(load(write(tmp_path / "p.box", "".join(rows))))


def test_lines_stored_bottom_up_that_fit_both_ways_are_left_out(tmp_path):
    words = [row.replace(" ", "") for row in ROWS]
    save(sheets.drawn(words, SIZE), tmp_path / "p.png")
    write(tmp_path / "p.hocr", described("hOCR", words, ROW_BOXES[::-1]))
    [rejection] = load(tmp_path).corpus.rejected
    assert "from the top of the page or from the foot" in rejection.detail


def test_a_layout_of_another_page_is_left_out(tmp_path):
    save(sheets.drawn(["wonderful gardens"] * 8, (300, 420)), tmp_path / "p.png")
    boxes = [(15, 12 + 50 * row, 290, 32 + 50 * row) for row in range(8)]
    write(tmp_path / "p.hocr", described("hOCR", ROWS * 2, boxes))
    assert load(tmp_path).reasons == ["lines that do not fit their page"]


@pytest.mark.parametrize(
    ("outline", "points"),
    [(BOXES[0], BASELINES[1]), (BOXES[1], BASELINES[0]), ((15, 12, 110, 52), BASELINES[0])],
    ids=["a line above", "a line below", "half as long"],
)
def test_an_outline_that_misses_its_baseline_is_left_out(outline, points, tmp_path):
    save(sheet(), tmp_path / "p.png")
    write(
        tmp_path / "p.xml", page_xml([coords(corners(outline)) + baseline(points) + reading("a")])
    )
    assert load(tmp_path).reasons == ["outline misses its baseline"]


@pytest.mark.parametrize(
    "points", [[(20, 68), (134, 68)], [(20, 90), (290, 90)]], ids=["on top", "too long"]
)
def test_a_baseline_may_run_on_top_or_over_bare_paper(points, tmp_path):
    save(sheet(), tmp_path / "p.png")
    line = coords(corners(BOXES[1])) + baseline(points) + reading(TEXTS[1])
    assert_upright(load(write(tmp_path / "p.xml", page_xml([line]))), TEXTS[1:])


@pytest.mark.parametrize("outlined", [True, False])
@pytest.mark.parametrize(
    "points",
    [
        [(20, 40), (232, 40), (120, 25)],
        [(20, 40), (120, 40), (232, 40), (230, 28), (120, 30), (19, 28)],
        [(100, 28), (20, 40), (232, 40)],
        [(20, 40), (140, 40), (100, 25), (160, 40), (232, 40)],
        [(20, 40), (232, 40), (234, 15)],
        [(20, 40), (232, 40), (20, 40)],
    ],
)
def test_a_baseline_that_doubles_back_bends_nothing(points, outlined, tmp_path):
    save(sheet(), tmp_path / "p.png")
    line = coords(corners(BOXES[0])) * outlined + baseline(points) + reading(TEXTS[0])
    assert_upright(load(write(tmp_path / "p.xml", page_xml([line]))), TEXTS[:1])


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(("pitch", "degrees"), [(31, 0), (50, 0), (40, 2)])
@pytest.mark.parametrize("label", [ROWS[1], " ".join(ROWS[:3]), "No"])
def test_an_image_of_several_rows_is_left_out(count, pitch, degrees, label):
    block = Image.fromarray(sheets.drawn(ROWS[:count], (300, 160), pitch))
    line = ocrtrain.Line(np.array(block.rotate(degrees, fillcolor=255)), label, "a")
    assert load([line]).reasons == ["several lines in the image"]


def test_an_outline_around_several_rows_is_left_out(tmp_path):
    save(sheet(), tmp_path / "p.png")
    write(tmp_path / "p.xml", page_xml([coords(corners((15, 12, 260, 102))) + reading(TEXTS[0])]))
    assert load(tmp_path).reasons == ["several lines in the image"]


def test_scraps_underlining_and_dots_are_no_rows():
    scraps = sheets.drawn(ROWS[:3], (300, 160), 31)[33:95]
    underlined = sheets.drawn(ROWS[:1])
    underlined[[50, 51, 56, 57], 20:260] = 0
    letters = Image.new("1", (90, 12))
    ImageDraw.Draw(letters).text((1, 0), "BEST BEFORE 08", 1, ImageFont.truetype(SANS, 9))
    dotted = np.where(np.kron(letters, np.pad(np.ones((6, 6)), 1)), 0, 255).astype(np.uint8)
    lines = [ocrtrain.Line(pixels, ROWS[1], "a") for pixels in (scraps, underlined, dotted)]
    assert load(lines).reasons == []


def test_the_parts_of_chinese_characters_are_no_rows(tmp_path):
    flags = {"pattern": ["[言品晶森]{2,3}"], "font": [font("Noto Sans CJK SC")], "lines": 20}
    ocrtrain.render(tmp_path / "lines", **flags)
    assert load(tmp_path / "lines").reasons == []


@pytest.mark.parametrize("degrees", [0, 3, -100])
def test_the_compiled_straightening_gives_the_bytes_of_numpys(degrees):
    chance = np.random.default_rng(0)
    framed = chance.integers(0, 256, (40, 90), np.uint8)
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    arguments = framed, along, np.arange(-50.0, 100), chance.uniform(0, 9, 150), np.arange(-9.0, 90)
    expected = straightening.resample_with_numpy(*arguments)
    np.testing.assert_array_equal(straightening.resample_with_loops(*arguments), expected)


@pytest.mark.parametrize("shape", [(1,), (2,), (7,), (500,), (8, 3)])
def test_the_median_by_counting_is_numpys(shape):
    colours = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    np.testing.assert_array_equal(median_colour(colours), np.median(colours, axis=0).astype(int))
