"""The text layer, as viewers find, copy and mark it."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from ocrtrain.layout.page import Box, Flow, Region, TextLine, Word
from ocrtrain.publishing.characters import search_form
from tests.publishing.books import line_at, page_of
from tests.publishing.viewers import overlap, pdfium_texts, poppler_text, searchable, selection

SIZE = (1200, 1600)


@pytest.fixture
def pdf_of(tmp_path):
    Image.new("1", SIZE, 1).save(tmp_path / "scan.png", dpi=(300, 300))
    return lambda *lines: searchable(
        tmp_path, tmp_path / "scan.png", [page_of(Region(lines=lines))]
    )


def copied(path):
    """By Poppler and by PDFium."""
    return [" ".join(text.split()) for text in (poppler_text(path), *pdfium_texts(path))]


def right_to_left(text, top):
    texts, right, boxes = text.split(), 1100, {}
    for number in range(len(texts)):
        boxes[number] = Box(right - 20 * len(texts[number]), top, right, top + 36)
        right = boxes[number].left - 20
    words = tuple(Word(t, boxes[n], 1, n < len(texts) - 1) for n, t in enumerate(texts))
    outline = Box.union(boxes.values()).corners()
    return TextLine(text=text, words=words, outline=outline, flow=Flow.LEFTWARDS)


@pytest.mark.parametrize(
    ("printed", "typed"),
    [
        ("eſt oꝛdo ẛ", "est ordo ṡ"),
        ("Maͤdchen fuͤr Oͤl", "Mädchen für Öl"),
        ("ﬁn aﬄux ﬅa \ueba6 ĳs", "fin afflux sta ss ijs"),
        ("Wein⸗Eſſig wa¬", "Wein-Essig wa-"),
        ("ﻻ ϐίος \u200fa", "لا βίος a"),
        ("cœur Maß m² 山，", "cœur Maß m² 山，"),
    ],
)
def test_the_layer_has_the_letters_that_people_type(printed, typed):
    assert search_form(printed) == typed


@pytest.mark.parametrize(
    "text",
    [
        "Die Mühle steht still.",
        "ἐν ἀρχῇ ἦν ὁ λόγος",
        "नमस्ते दुनिया",
        "the word שלום is peace",
        r"(a) \b ) Tj <c> %d",
    ],
)
def test_a_line_is_copied_as_it_was_read(pdf_of, text):
    assert copied(pdf_of(line_at(text, 100, 100))) == [text, text]


def test_control_characters_and_characters_beyond_the_basic_plane(pdf_of):
    assert poppler_text(pdf_of(line_at("eſt\0\x1b 𠮷田\fand", 100, 100))).split() == [
        *("est", "𠮷田", "and")
    ]


def test_right_to_left_text_is_copied_in_logical_order(pdf_of):
    texts = [
        "ذهب الولد، إلى المدرسة صباحاً. ثم عاد",
        "كَتَبَ (الدرس 4). في «البيت»",
        "בראשית, ברא אלהים",
    ]
    lines = [right_to_left(text, 100 + 50 * row) for row, text in enumerate(texts)]
    assert copied(pdf_of(*lines)) == [" ".join(texts)] * 2


def test_numbers_and_latin_words_are_found_in_right_to_left_text(pdf_of):
    line = right_to_left("طبع سنة 1923 في London بمطبعة الشرق", 100)
    path = pdf_of(line)
    assert copied(path) == [line.text] * 2
    for word in line.words:
        assert overlap(selection(path, word.text, SIZE), word.box) > 0.9


@pytest.mark.parametrize("flow", [Flow.RIGHTWARDS, Flow.DOWNWARDS])
def test_chinese_gets_no_spaces_between_its_characters(pdf_of, flow):
    text, step = (
        "山中有一座古老的寺庙。",
        np.array([1, 0] * 2 if flow is Flow.RIGHTWARDS else [0, 1] * 2),
    )
    boxes = [Box(*map(int, (100, 100, 130, 130) + 44 * n * step)) for n in range(len(text))]
    words = tuple(Word(letter, box, 1, False) for letter, box in zip(text, boxes, strict=True))
    path = pdf_of(TextLine(text=text, words=words, outline=Box.union(boxes).corners(), flow=flow))
    assert copied(path) == [text, text]
    assert overlap(selection(path, "古老的", SIZE), Box.union(boxes[5:8])) > 0.85


def test_words_whose_boxes_overlap_stay_apart(pdf_of):
    line = line_at("sloping italic words", 100, 100)
    words = tuple(w._replace(box=w.box._replace(right=w.box.right + 26)) for w in line.words)
    assert copied(pdf_of(replace(line, words=words))) == [line.text] * 2


def skewed(text, top, slope):
    line = line_at(text, 100, top)
    drops = [round(((word.box.left + word.box.right) / 2 - 100) * slope) for word in line.words]
    words = tuple(
        word._replace(box=word.box._replace(top=top + drop, bottom=top + 36 + drop))
        for word, drop in zip(line.words, drops, strict=True)
    )
    baseline = np.array([(100, top + 28), (1100, top + 28 + 1000 * slope)])
    return replace(line, words=words, baseline=baseline)


@pytest.mark.parametrize(("slope", "least_overlap"), [(-0.03, 0.7), (0.03, 0.7), (0.055, 0.9)])
def test_skewed_lines_keep_their_order_and_their_places(pdf_of, slope, least_overlap):
    texts = [
        "the old miller kept his sluices shut all winter",
        "but floods came down and took both wheels away",
    ]
    lines = [skewed(text, 100 + 50 * row, slope) for row, text in enumerate(texts)]
    path = pdf_of(*lines)
    assert copied(path) == [" ".join(texts)] * 2
    for word in lines[0].words:
        assert overlap(selection(path, word.text, SIZE), word.box) > least_overlap


def test_a_corrected_line_whose_words_are_stale_or_missing_is_still_found(pdf_of):
    stale = replace(line_at("the rnill stood", 100, 100), text="the mill stood")
    path = pdf_of(stale, line_at("by the brook", 100, 150, words=()))
    assert copied(path) == ["the mill stood by the brook"] * 2
    assert overlap(selection(path, "brook", SIZE), Box(240, 150, 340, 186)) > 0.9


def test_a_drop_capital_is_found_with_its_word(pdf_of):
    capital = line_at("M", 100, 100, is_drop_capital=True)
    assert copied(pdf_of(capital, line_at("iller and mill", 160, 100))) == ["Miller and mill"] * 2
