"""The settings that `adapt` gives a model for `tesseract`'s page layout."""

import random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import ocrtrain
from ocrtrain.adapting import preparing
from ocrtrain.adapting.page_trial import hoped_edits
from ocrtrain.book import segmenter
from ocrtrain.book.columns import lines_beside_others
from ocrtrain.formats.models import load_model
from ocrtrain.formats.tesseract.config import parse_config
from ocrtrain.layout.page import Box
from tests.adapting.test_self_training import PROSE
from tests.scans.making import printed
from tests.support import SERIF, cer, tesseract_reads

GUTTERS = "textord_tabfind_aligned_gap_fraction"


def config_of(result):
    return parse_config(load_model(result.traineddata).components.get("config", b""))


def lit_page(chance, path, least_light):
    texts = [" ".join(chance.sample(PROSE.split(), 6)) for _ in range(12)]
    grey = np.asarray(printed(texts))
    light = np.linspace(1, least_light, len(grey))[:, None]
    Image.fromarray((light * (40 + 0.8 * grey)).astype(np.uint8)).save(path)
    return " ".join(texts)


@pytest.mark.parametrize("has_shadow", [False, True])
def test_the_model_gets_the_thresholding_with_which_tesseract_finds_the_text(tmp_path, has_shadow):
    chance, pages = random.Random(0), [tmp_path / f"{number}.png" for number in range(3)]
    truths = [lit_page(chance, page, 0.3 if has_shadow else 1) for page in pages]
    result = ocrtrain.adapt(pages[:2], "print", tmp_path / "m", max_iterations=60, threads=2)
    assert ("thresholding_method" in config_of(result)) == has_shadow
    assert cer(tesseract_reads(result.traineddata, pages[2:], psm=3), truths[2:]) < 2


def test_a_start_model_with_settings_does_not_replace_a_trained_one_without_a_copy(tmp_path):
    lit_page(random.Random(0), page := tmp_path / "a.png", 0.3)
    first = ocrtrain.adapt(page, "print", tmp_path / "m", max_iterations=24, threads=2)
    trained = first.traineddata.read_bytes()
    second = ocrtrain.adapt(page, "print", tmp_path / "m", threads=2)
    assert (second.guessed_lines, "thresholding_method" in config_of(second)) == (0, True)
    assert [copy.read_bytes() for copy in tmp_path.glob("*.bak")] == [trained]


def table(rows, second_column, path):
    page, font = Image.new("L", (1300, 200 + 44 * len(rows)), 255), ImageFont.truetype(SERIF, 30)
    for number, row in enumerate(rows):
        for left, cell in zip((100, second_column), row, strict=True):
            ImageDraw.Draw(page).text((left, 100 + 44 * number), cell, 0, font)
    page.save(path)


def test_tesseract_reads_the_numbers_of_a_list_with_their_entries(tmp_path):
    chance, page = random.Random(0), tmp_path / "a.png"
    rows = [(f"{n}.", " ".join(chance.sample(PROSE.split(), 6))) for n in range(101, 125)]
    table(rows, 190, page)
    result = ocrtrain.adapt(page, "print", tmp_path / "m", max_iterations=24, threads=2)
    before, after = (
        cer(tesseract_reads(model, [page], psm=3), [" ".join(map(" ".join, rows))])
        for model in (result.start_model, result.traineddata)
    )
    assert after < 1 < 10 < before


def test_one_page_with_columns_keeps_tesseract_looking_for_them(tmp_path):
    chance, pages = random.Random(0), [tmp_path / "a.png", tmp_path / "b.png"]
    words = PROSE.split()
    table([(f"{n}.", " ".join(chance.sample(words, 6))) for n in range(101, 125)], 190, pages[0])
    table([[" ".join(chance.sample(words, 4)) for _ in "lr"] for _ in range(12)], 680, pages[1])
    for count, base in (2, "at once"), (1, "later"), (2, "later"):
        result = ocrtrain.adapt(
            pages[:count], "print", tmp_path / base, max_iterations=24, threads=2
        )
        assert (GUTTERS in config_of(result)) == (count == 1)


def test_lines_that_only_overlap_in_height_are_not_side_by_side():
    tight = [Box(0, 30 * row, 400, 30 * row + 70) for row in range(5)]
    assert lines_beside_others(tight) == 0
    assert lines_beside_others([*tight[:1], Box(420, 10, 500, 40)]) == 2


def test_adapt_runs_the_line_finder_on_only_some_plain_pages(tmp_path, monkeypatch):
    chance, pages = random.Random(0), [tmp_path / f"{number}.png" for number in range(4)]
    for page in pages:
        lit_page(chance, page, 1)
    searched, segment = [], segmenter.segment
    monkeypatch.setattr(preparing, "_LEAST_FOUND_PAGES", 2)
    monkeypatch.setattr(segmenter, "segment", lambda *a: searched.append(a[2]) or segment(*a))
    result = ocrtrain.adapt(pages, "print", tmp_path / "m", threads=2)
    assert len(searched) == 2
    assert len(list(result.folder.glob("*.png"))) == 4 * 12


def test_a_method_must_gain_on_the_worse_half_of_the_pages():
    rival = {"a": 50, "b": 30, "c": 10, "d": 8}
    assert hoped_edits({"a": 48}, rival) == 48
    assert hoped_edits({"a": 48, "b": 31}, rival) == 48 + 31 + 10 + 8
    assert hoped_edits({"a": 5, "b": 3, "c": 90}, rival) == 5 + 3 + 90 + 8
