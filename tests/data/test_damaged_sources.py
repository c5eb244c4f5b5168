"""Whatever is wrong with a file, it gives lines or one of ocrtrain's own errors."""

import contextlib
import random
import re
from collections import Counter

import pytest

from ocrtrain.errors import OcrtrainError
from tests.data import sheets
from tests.data.sheets import BASELINES, baseline, load, page_lines, reading, save, sheet, write
from tests.data.test_exports import mets_xml, zipped
from tests.data.test_page_texts import box_rows, placed, words_as

WORDS = list(placed("a, (b)", r"\S"))
SOUND = {
    "outlines.xml": sheets.page_xml(
        [page_lines()[0] + baseline(BASELINES[0]), reading("a", 1) + baseline(BASELINES[1])],
        region='orientation="90" readingDirection="top-to-bottom"',
    ),
    "words.xml": words_as("PAGE", WORDS),
    "p.xml": words_as("ALTO", WORDS),
    "a.hocr": sheets.hocr_page(page='image "p.png"; ppageno 0', line="baseline 0.1 -5") * 2,
    "p.bin.xml": sheets.abbyy_xml(sheets.abbyy_page()),
    "p.box": box_rows(["a, b", "c"], r"\S"),
    "mets.xml": mets_xml({"IMG": "p.png", "GT": "sound.xml", "OCR": "o.xml"}),
    "a.csv": 'Title\nid,file,text\n1,l.png,"a, ""b"""\n',
    "a.txt": 'l.png\ta\n["l.png"]\t"b"\n',
    "a.jsonl": '{"file_name": "l.png", "text": "a", "n": [1]}\n',
}
ODD = [
    "",
    "0",
    "-1",
    "1",
    "0.0001",
    "299",
    "999999",
    "-999999",
    "1e400",
    "nan",
    "中",
    " ",
    '"',
    "\n",
]
ROUNDS = 30


def damaged(text, chance):
    tokens = re.findall(r"[\d.]+|\w+|\W", text)
    numbers = [place for place, token in enumerate(tokens) if token[0].isdigit()]
    for _ in range(chance.randint(1, 4)):
        place = chance.choice(numbers if numbers and chance.random() < 0.7 else range(len(tokens)))
        tokens[place] = chance.choice(chance.choice([ODD, ODD, tokens]))
    return "".join(tokens)


@pytest.mark.parametrize("name", SOUND)
def test_a_damaged_description_gives_lines_or_a_clear_error(name, tmp_path):
    save(sheet(), tmp_path / "p.png")
    save(sheet(), tmp_path / "p.bin.bin.png")
    save(sheets.drawn(["a"]), tmp_path / "l.png")
    write(tmp_path / "sound.xml", sheets.page_xml())
    chance, outcomes = random.Random(0), Counter()
    sound = load(write(tmp_path / name, SOUND[name])).texts
    for _ in range(ROUNDS):
        try:
            outcomes[load(write(tmp_path / name, damaged(SOUND[name], chance))).texts == sound] += 1
        except OcrtrainError as error:
            assert name in str(error) or "p.png" in str(error)
            outcomes[False] += 1
    assert sound
    assert outcomes[False]


def test_a_damaged_zip_file_never_gives_another_text(tmp_path):
    save(sheets.drawn(["a"]), tmp_path / "in" / "a.png")
    write(tmp_path / "in" / "a.gt.txt", "the text")
    sound, chance = zipped(tmp_path / "in", tmp_path / "a.zip").read_bytes(), random.Random(0)
    for _ in range(3 * ROUNDS):
        data = bytearray(sound)
        data[chance.randrange(len(data))] = chance.randrange(256)
        (tmp_path / "a.zip").write_bytes(data)
        with contextlib.suppress(OcrtrainError):
            assert load(tmp_path / "a.zip").texts in ([], ["the text"])
