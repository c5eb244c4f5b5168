import numpy as np
import pytest
from PIL import Image

from ocrtrain.formats.tesseract.box import parse_box_lines
from tests.support import font, official, refusal, run, run_json, stock


def text2image(folder, text, *flags, font="DejaVu Serif"):
    (folder / "text").write_text(text, "utf-8")
    files = "--text", folder / "text", "--outputbase", folder / "p"
    return run("stock", "text2image", *files, f"--font={font}", *flags)


def boxes(folder):
    return parse_box_lines((folder / "p.box").read_text("utf-8"), "p.box")


def test_stock_turns_the_pages_into_lines(tmp_path):
    text2image(tmp_path, "The first line of text\nAnd here is a second one\n", "--ysize", 600)
    stock("tesseract", tmp_path / "p.tif", tmp_path / "p", "--psm", 6, "lstm.train")
    for source in ("p.box", "p.lstmf"):
        result = run_json("eval", "--model", official("eng"), "--eval_listfile", tmp_path / source)
        assert result["lines"] == 2
        assert result["cer"] < 5


def test_vertical_lines_run_down_from_the_right_and_stock_turns_them_back(tmp_path):
    text = "The first line of text\nAnd here is a second one\nThen comes the third of them\n"
    flags = "--writing_mode", "vertical", "--xsize", 600, "--ysize", 1400
    text2image(tmp_path, text, *flags, "--degrade_image=false")
    first, second, _ = boxes(tmp_path)
    assert (first.right, first.top) == (500, 1300)
    assert second.right < first.left
    with Image.open(tmp_path / "p.tif") as page:
        assert page.size == (600, 1400)
        ink = ~np.array(page)[::-1]
    assert sum(ink[b.bottom : b.top, b.left : b.right].sum() for b in boxes(tmp_path)) == ink.sum()
    stock("tesseract", tmp_path / "p.tif", tmp_path / "p", "--psm", 5, "lstm.train")
    result = run_json("eval", "--model", official("eng"), "--eval_listfile", tmp_path / "p.lstmf")
    assert (result["lines"], result["cer"]) == (3, 0)


def test_upright_latin_is_drawn_wide_and_labelled_as_typed(tmp_path):
    lengths = []
    for mode in ("vertical", "vertical-upright"):
        text2image(tmp_path, "猫iiii", "--writing_mode", mode, font=font("Noto Sans CJK JP"))
        (line,) = boxes(tmp_path)
        assert line.text == "猫iiii"
        lengths.append(line.top - line.bottom)
    assert lengths[1] > 1.5 * lengths[0]


def test_a_text_without_spaces_gains_none(tmp_path):
    text = "名前はまだ無い" * 9
    text2image(tmp_path, text, "--xsize", 1400, font=font("Noto Sans CJK JP"))
    assert len(boxes(tmp_path)) > 1
    assert "".join(line.text for line in boxes(tmp_path)) == text


@pytest.mark.parametrize(
    ("flag", "noticed"),
    [
        ("--tlog_level=2", True),
        ("--glyph_resized_size=32", True),
        ("--strip_unrenderable_words=false", True),
        ("--strip_unrenderable_words", False),
        ("--ligatures", True),
        ("--ligatures=false", False),
        ("--exposure=0", False),
    ],
)
def test_a_flag_that_is_not_obeyed_gets_a_notice(flag, noticed, tmp_path):
    said = text2image(tmp_path, "a", "--ysize", 400, flag).stderr
    assert (f"{flag.partition('=')[0]} has no effect" in said) == noticed
    assert said.count("has no effect") == noticed


def test_the_fonts_that_can_draw_a_text_are_listed(tmp_path):
    wanted = font("Lohit Devanagari")
    text2image(tmp_path, "हिन्दी", "--find_fonts", "--render_per_font=false")
    listed = (tmp_path / "p.fontlist.txt").read_text("utf-8")
    assert wanted in listed
    assert "DejaVu" not in listed


def test_the_text_is_never_replaced_and_corrected_boxes_are_kept(tmp_path):
    (tmp_path / "p.box").write_text("corrected")
    flags = "--text", tmp_path / "p.box", "--outputbase", tmp_path / "p", "--font", "DejaVu Sans"
    assert "it is an input" in refusal("stock", "text2image", *flags, status=2)
    assert "p.box.bak" in text2image(tmp_path, "a", "--ysize", 400).stderr
    assert (tmp_path / "p.box.bak").read_text() == "corrected"
    assert "bak" not in text2image(tmp_path, "a", "--ysize", 400).stderr
