from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from ocrtrain.layout.page import Flow
from ocrtrain.scans.pages import Scan
from ocrtrain.segmenting.finder import line_finder
from ocrtrain.tesseract.runner import Tesseract
from tests.scans.making import OTHER_TEXTS, printed
from tests.support import program, random_model


@pytest.fixture(autouse=True)
def no_installed_language(tmp_path, monkeypatch):
    program("tesseract")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))


def test_lines_are_found_in_several_threads_and_have_no_text():
    scans = [Scan(np.asarray(page), 300) for page in (printed(), printed(OTHER_TEXTS))]
    with line_finder() as finder, ThreadPoolExecutor(2) as pool:
        first, second = pool.map(finder.find, scans, "ab")
    assert (len(first.lines), len(second.lines)) == (3, 2)
    assert (first.size, first.resolution) == ((760, 250), 300)
    for row, line in enumerate(first.lines):
        assert line.text == ""
        assert line.baseline[:, 1] == pytest.approx(78 + 50 * row, abs=1.5)
        assert line.word_groups == (line.box,)


def test_the_lines_of_a_fine_colour_scan_are_in_its_own_pixels():
    large = printed().convert("RGB").resize((3801, 1251))
    with line_finder() as finder:
        page = finder.find(Scan(np.asarray(large), 1500), "page")
    baselines = [line.baseline[0, 1] for line in page.lines]
    assert (page.size, baselines) == (large.size, pytest.approx([390, 640, 890], abs=6))


def test_finders_with_one_memory_search_again_only_for_other_pixels_or_settings(monkeypatch):
    names, read, memory = [], Tesseract.read, {}
    monkeypatch.setattr(Tesseract, "read", lambda *given: names.append(given[2]) or read(*given))
    usual, other = (Scan(np.asarray(page), 300) for page in (printed(), printed(OTHER_TEXTS)))
    sauvola = replace(random_model(), components={"config": b"thresholding_method 2\n"})
    searches = {
        "first": (usual, {}),
        "again": (usual, {"like": random_model()}),
        "pixels": (other, {}),
        "psm": (usual, {"psm": 6}),
        "config": (usual, {"like": sauvola}),
    }
    for name, (scan, options) in searches.items():
        with line_finder(memory=memory, **options) as finder:
            assert len(finder.find(scan, name).lines) == (2 if scan is other else 3)
    assert names == ["first", "pixels", "psm", "config"]


def test_a_right_to_left_model_sets_the_flow():
    with line_finder(like=random_model(characters="אבג")) as finder:
        page = finder.find(Scan(np.asarray(printed()), 300), "page")
    assert [line.flow for line in page.lines] == [Flow.LEFTWARDS] * 3


def test_vertical_lines_have_an_angle():
    turned = printed().transpose(Image.Transpose.ROTATE_270)
    with line_finder(psm=5) as finder:
        page = finder.find(Scan(np.asarray(turned), 300), "page")
    assert [(line.angle, line.flow) for line in page.lines] == [(-90, Flow.DOWNWARDS)] * 3
