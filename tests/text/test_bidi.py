import unicodedata
from pathlib import Path

import pytest

from ocrtrain.text.bidi import embedding_levels, visual_order
from ocrtrain.text.order import to_logical, to_visual
from tests.support import absent

CONFORMANCE = Path("/usr/share/unicode/BidiCharacterTest.txt")


def test_unicodes_conformance_file():
    if not CONFORMANCE.exists():
        absent("the package unicode-data")
    rows = [r for r in CONFORMANCE.read_text("utf-8").splitlines() if r and not r.startswith("#")]
    assert len(rows) > 90_000
    for row in rows:
        points, base, _, levels, order = row.split(";")
        text = "".join(chr(int(point, 16)) for point in points.split())
        found = embedding_levels(text, [0, 1, None][int(base)])
        assert found == [None if word == "x" else int(word) for word in levels.split()], row
        assert visual_order(found) == list(map(int, order.split())), row


def test_digits_keep_their_order_and_brackets_are_not_mirrored():
    assert to_visual("אב (12) גד") == "דג )12( בא"


def test_brackets_around_latin_words_are_labelled_as_tesseract_prints_them():
    assert to_visual("אבג (a b) דה") == "הד (a b) גבא"
    assert to_logical("הד )a b( גבא") == "אבג (a b) דה"  # as text2image labels them


@pytest.mark.parametrize(
    "text",
    [
        "plain (text) 12",
        "שלום (abc) עולם 1,234.5 סוף.",
        "كتب في عام 1984 كتابا [جديدا]",
        "السعر ١٢٣ دينار، و 50% منه",
        "the word שלום means peace",
        "مرحبا hello world بكم جميعا",
        "می\u200cخواهم بروم",
        "كَتَبَ الوَلَدُ",
    ],
)
def test_logical_text_comes_back_from_visual(text):
    text = unicodedata.normalize("NFC", text)
    assert to_logical(to_visual(text)) == text
