"""A character map applies to the reading as to the truth."""

import pytest

import ocrtrain
from ocrtrain.text.normalise import CharacterMap
from tests.support import pairs, run_json


@pytest.fixture
def read_without_error(learnt, lines):
    images = pairs(lines)[0]
    for image, reading in zip(images, ocrtrain.recognize(learnt.model, images), strict=True):
        image.with_suffix(".gt.txt").write_text(reading.text)
    return lines


def test_a_right_reading_is_no_error_and_no_suspect(learnt, read_without_error, tmp_path):
    (tmp_path / "map").write_text("a b\nk\n0 oo\n")
    result = ocrtrain.evaluate(learnt.model, read_without_error, char_map=tmp_path / "map")
    assert (result.cer, result.wer, result.bcer, result.bwer) == (0, 0, 0, 0)
    flags = "--model", learnt.traineddata, "--char_map", tmp_path / "map"
    assert run_json("check", read_without_error, *flags)["suspects"] == []
    (text := read_without_error / "0000003.gt.txt").write_text("33" + text.read_text())
    (suspect,) = run_json("check", read_without_error, *flags)["suspects"]
    assert suspect["truth"] == "33" + suspect["reading"]


def test_what_the_map_itself_writes_is_not_mapped_again():
    assert CharacterMap({"u": "v", "v": "u", "ſ": "s"}).apply_to_reading("uvſ") == "uvs"
