"""The built-in model, in stock `tesseract`."""

import unicodedata

import numpy as np
import pytest
from PIL import Image

import ocrtrain
from ocrtrain.images.loose_boxes import with_second_row
from ocrtrain.tesseract.installed import BUILT_IN_FILE
from tests.scans.making import printed
from tests.support import cer, real_data, run, tesseract_cer, tesseract_reads

PAGES = {
    "old spelling": ["Il auoit vne maiſon pres de la riuiere,", "qui eſtoit fort baſſe & obſcure."],
    "many languages": [
        "Příliš malý kůň, mały łoś i żółw,",
        "blåbærsyltetøy und süße Größen.",
    ],
    "a Greek word": [
        "The word λόγος means both speech and reason,",
        "as it did in 1871 (page 240).",
    ],
}


@pytest.mark.parametrize("kind", PAGES)
def test_it_writes_letters_as_they_are_printed(kind, tmp_path):
    printed(PAGES[kind]).save(page := tmp_path / "page.png")
    reading = tesseract_reads(BUILT_IN_FILE, [page], psm=3)
    assert cer(reading, [" ".join(PAGES[kind])]) < 3, reading


def test_it_reads_specks_as_no_text(tmp_path):
    specks = np.random.default_rng(0).random((16, 100)) > 0.02
    Image.fromarray(specks).convert("L").resize((300, 48)).save(line := tmp_path / "specks.png")
    assert tesseract_reads(BUILT_IN_FILE, [line]) == [""]


def test_it_reads_most_of_a_word_that_is_boxed_with_a_second_row(tmp_path):
    random, words = np.random.default_rng(0), ["summer", "distant", "shepherds", "quiet"] * 10
    boxes = [tmp_path / f"{number}.png" for number in range(len(words))]
    for word, box in zip(words, boxes, strict=True):
        alone, line = (
            np.asarray(printed([text]))[52:88]
            for text in (word, f"{word} and the old house stood near some river")
        )
        ink = np.flatnonzero((alone < 128).any(axis=0))
        Image.fromarray(with_second_row(line, (ink[0], ink[-1] + 1), random)).save(box)
    assert cer(tesseract_reads(BUILT_IN_FILE, boxes), words) < 10


def test_it_reads_modern_scans_as_well_as_the_official_model():
    assert tesseract_cer(BUILT_IN_FILE, real_data("lines/english-uw3/eval")) < 1.08


def test_it_is_small_and_has_no_private_or_joined_letters():
    characters = set("".join(ocrtrain.load_model(BUILT_IN_FILE).alphabet.readable.values()))
    assert BUILT_IN_FILE.stat().st_size < 6_000_000
    assert set("ſꝑ⁊ßøłőα") <= characters
    assert not [c for c in characters if unicodedata.category(c) == "Co" or c in "ﬁﬂﬀꝛ¬⸗"]


def test_it_is_installed_by_its_name(tmp_path):
    run("install", "print", "--tessdata_dir", tmp_path)
    assert (tmp_path / "print.traineddata").read_bytes() == BUILT_IN_FILE.read_bytes()
