import numpy as np
import pytest

from ocrtrain.errors import FormatError, TesseractError
from ocrtrain.layout.cropping import line_image, tesseract_box
from ocrtrain.layout.page import Box, TextLine
from ocrtrain.scans.pages import Scan
from ocrtrain.tesseract import runner as running
from ocrtrain.tesseract.output import page_from_output
from ocrtrain.tesseract.runner import Tesseract
from tests.scans.making import TEXTS, noise, printed, stand_in
from tests.support import official, random_model


def hocr(title, *words):
    spans = "".join(
        f"<span class='ocrx_word' title='bbox 1 2 3 4; x_wconf 90'>{word}</span>" for word in words
    )
    return f"<div class='ocr_page'><span class='ocr_header' title='{title}'>{spans}</span></div>"


def test_a_line_has_its_baseline_and_the_reach_of_its_type():
    title = "bbox 10 20 110 50; baseline 0.02 -6; x_size 31.5; x_descenders 7; x_ascenders 8"
    [line] = page_from_output(hocr(title, "<em>a&amp;</em>", " ", "b"), "", "p").lines
    assert (line.text, line.box, line.ascent, line.descent) == ("a& b", (10, 20, 110, 50), 24.5, 7)
    assert line.baseline.tolist() == [[10, 44], [110, 46]]
    assert [word[:3] for word in line.words] == [(text, (1, 2, 3, 4), 0.9) for text in ("a&", "b")]


@pytest.mark.parametrize(
    ("properties", "turns"),
    [
        ("baseline 0 -3", 0),
        ("textangle 90", -1),
        ("textangle 270", 1),
        ("baseline -412.5 0", 1),
        ("baseline inf -nan", 1),
        ("", 1),
    ],
)
def test_a_vertical_line_is_turned_to_start_on_the_left(properties, turns):
    [line] = page_from_output(hocr(f"bbox 0 0 43 61; {properties}", "a"), "", "p").lines
    np.testing.assert_array_equal(line_image(noise(), line, line.box), np.rot90(noise(), turns))


def test_only_spaces_that_were_read_stay_between_chinese_characters():
    line = hocr("bbox 0 0 9 9; baseline 0 0", "天", "地", "玄黄", "Li", "Bai")
    assert page_from_output(line, "x\n天地   玄黄Li Bai\n", "p").lines[0].text == "天地 玄黄Li Bai"


@pytest.mark.parametrize("data", ["<html>", hocr("bbox 0 0 9 9", "a")[:-6]])
def test_damaged_hocr(data):
    with pytest.raises(FormatError, match="p: tesseract's hOCR cannot be read"):
        page_from_output(data, "", "p")


def test_a_crop_reaches_the_ascenders_and_descenders_at_its_own_middle():
    outline, baseline = Box(0, 10, 200, 70).corners(), np.array([(0, 40), (200, 60)])
    line = TextLine(outline=outline, baseline=baseline, ascent=25, descent=8)
    assert tesseract_box(line, Box(140, 40, 160, 55), (500, 500)) == Box(136, 26, 164, 67)
    assert tesseract_box(line, line.box, (202, 72)) == Box(0, 6, 202, 72)


def test_a_page_is_read_with_its_geometry():
    with Tesseract(official("eng"), settings={"thresholding_method": "2"}) as tesseract:
        lines = tesseract.read(Scan(np.asarray(printed()), 300)).lines
    assert [line.text for line in lines] == TEXTS
    assert [line.baseline[0, 1] for line in lines] == pytest.approx([78, 128, 178], abs=1.5)
    assert [line.ascent for line in lines] == pytest.approx([23] * 3, abs=2)


def test_a_setting_that_tesseract_lacks_is_an_error():
    tesseract = Tesseract(official("eng"), settings={"no_such_setting": "1"})
    with tesseract, pytest.raises(TesseractError, match="no_such_setting"):
        tesseract.read(Scan(noise()))


def test_it_is_told_the_resolution_and_one_thread_and_only_plain_paths(tmp_path, monkeypatch):
    stand_in(
        tmp_path, monkeypatch, "sys.exit(os.environ['OMP_THREAD_LIMIT'] + ' '.join(sys.argv[1:]))"
    )
    monkeypatch.setenv("OMP_THREAD_LIMIT", "8")
    with Tesseract(random_model(), psm=6) as tesseract:
        with pytest.raises(TesseractError, match=r"^p: .*: 1ocrtrain-.* --dpi 400 .*--psm 6"):
            tesseract.read(Scan(noise(), 400), "p")
        with pytest.raises(TesseractError, match="/page --tessdata-dir "):
            tesseract.read(Scan(noise()))


def test_a_page_that_takes_too_long_is_given_up(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, "time.sleep(5)")
    monkeypatch.setattr(running, "SECONDS_PER_PAGE", 0.1)
    with Tesseract(random_model()) as tesseract, pytest.raises(TesseractError, match="not finish"):
        tesseract.read(Scan(noise()))
