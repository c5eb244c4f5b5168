"""Which way a line runs that has letters of both directions."""

import pytest

import ocrtrain
from ocrtrain.scoring.evaluation import as_truth_is_written
from tests.data import sheets
from tests.data.sheets import drawn, load, save, write

MIXED, HEBREW, ENGLISH = "קנה Linux Mint", "שלום עולם", "plain words"
LEFTWARDS, RIGHTWARDS = "Linux Mint הנק", "הנק Linux Mint"


def folder_of(texts, folder):
    for number, text in enumerate(texts):
        save(drawn([str(number)]), folder / f"{number}.png")
        write(folder / f"{number}.gt.txt", text)
    return folder


@pytest.mark.parametrize(
    ("texts", "visual"),
    [
        ([MIXED], RIGHTWARDS),
        (["\u200f" + MIXED, ENGLISH, ENGLISH], LEFTWARDS),
        (["\u200e" + MIXED, HEBREW, HEBREW], RIGHTWARDS),
        ([MIXED, HEBREW, HEBREW, ENGLISH], LEFTWARDS),
        ([MIXED, HEBREW, ENGLISH], RIGHTWARDS),
        (["שלום עולם ab", *[ENGLISH] * 3], "ab םלוע םולש"),
    ],
)
@pytest.mark.parametrize("output", ["a.records", "a.lstmf", "pairs"])
def test_a_mark_or_the_other_lines_decide_and_packing_keeps_that(texts, visual, output, tmp_path):
    corpus = load(folder_of(texts, tmp_path / "in")).corpus
    assert (corpus.line(0).visual(), corpus.changes) == (visual, {})
    ocrtrain.pack(tmp_path / "in", tmp_path / output, threads=1)
    for others in ([HEBREW] * 8, [ENGLISH] * 8):
        among = load([tmp_path / output, folder_of(others, tmp_path / "others")])
        assert among.corpus.line(0).visual() == visual


@pytest.mark.parametrize(
    "xml",
    [
        sheets.page_xml(sheets.page_lines([MIXED]), region='readingDirection="right-to-left"'),
        sheets.alto_xml([f'<String CONTENT="{MIXED}"/>'], block='BASEDIRECTION="rtl"'),
        f"<html dir=rtl>{sheets.hocr_page([MIXED])}</html>",
    ],
)
def test_a_layout_file_states_the_direction(xml, tmp_path):
    save(sheets.sheet(), tmp_path / "p.png")
    assert load(write(tmp_path / "p.xml", xml)).corpus.line(0).visual() == LEFTWARDS


def test_a_right_reading_of_such_a_line_is_no_error(tmp_path):
    line = load(folder_of([MIXED, HEBREW], tmp_path)).corpus.line(0)
    assert as_truth_is_written("Linux Mint קנה", line, character_map=None) == MIXED
