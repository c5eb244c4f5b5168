"""Inputs of the kinds that users report, where they are at hand. Tesseract says what is upright."""

from ocrtrain.data.sources import Intake
from tests.support import official, pairs, real_data, run, tesseract_reads

KETTLE, BOATS = "green kettle on a shelf", "seven boats at anchor"
FOUR = [
    f"{KETTLE} by the door",
    f"{BOATS} in the bay",
    "a quiet market opens before dawn",
    "the miller counts his sacks of flour",
]
RIGHT_TEXTS = {
    "space-before-punctuation/in": ["Yes, two (red) hats."] * 2,
    "box-without-tabs-or-spaces/in": [BOATS, KETTLE, BOATS, "total 18 kg", "net 16 kg"],
    "exif-page/in": [KETTLE, BOATS] * 2,
    "turned-lines/in": [KETTLE, BOATS, "weight of the parcel", "No"],
    "baseline-without-polygon/in": [KETTLE],
    "prediction-taken-as-truth/in": [KETTLE],
    "inkless-line-accepted/in": [],
    "page-text-hides-box/in": [KETTLE, BOATS],
    "image-in-folder-above/in": [KETTLE],
    "image-in-folder-above/no-name": [KETTLE],
    "label-table/in": ["green kettle", "seven boats"] * 3,
    "hocr-and-abbyy/in": [KETTLE] * 2,
    "tiff-32-bit/in": ["The harbour"],
    "word-outside-line-box/in": FOUR,
    "origin-at-the-bottom/in": FOUR,
    "outline-misses-baseline/in": FOUR[:1],
    "text-on-region-only/in": [],
    "empty-hyphen/in": ["the ferry left the har-", "bour at half past nine"],
    "engine-output/in": [],
    "layout-file-names/in": FOUR,
}


def test_each_gives_upright_lines_under_the_right_texts(tmp_path):
    folders = [real_data("faults") / name for name in RIGHT_TEXTS]
    run("pack", *folders, "--output", tmp_path / "all.records")
    packed = Intake(tmp_path / "all.records")
    expected = [text for texts in RIGHT_TEXTS.values() for text in texts]
    assert [packed[number].text for number in range(len(packed))] == expected
    run("pack", tmp_path / "all.records", "--output", tmp_path / "lines")
    images, texts = pairs(tmp_path / "lines")
    assert tesseract_reads(official("eng"), images, psm=7) == texts
