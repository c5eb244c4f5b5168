import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrtrain.data.truth import true_lines, true_pages
from ocrtrain.errors import DataError
from ocrtrain.labelling.alignment import Reference, UnrelatedTextError, align
from ocrtrain.text.normalise import normalise
from tests.labelling.alignment.books import (
    HEBREW,
    aligned,
    labels,
    misread,
    prose,
    share_and_cer,
    typeset,
)
from tests.support import real_data

TEXT = prose(1)
LINES = typeset(TEXT)
# A line that starts and ends with a whole word, well inside the first page.
WHOLE = next(at for at in range(4, 18) if "-" not in LINES[at - 1] + LINES[at])
seeds = st.integers(0, 10**6)


def replaced(lines, at, *new):
    return [*lines[:at], *new, *lines[at + 1 :]]


@settings(max_examples=6)
@given(seed=seeds, width=st.integers(25, 80))
def test_perfect_drafts_get_exactly_their_lines(seed, width):
    lines = typeset(text := prose(seed, 200), width)
    assert labels(lines, text)[:-1] == lines[:-1]


@pytest.mark.parametrize(("rate", "least_share"), [(0.05, 0.93), (0.15, 0.85), (0.3, 0.55)])
def test_poor_drafts_get_right_labels(rate, least_share):
    lines = typeset(text := prose(2, 1500))
    share, cer = share_and_cer(labels(misread(lines, rate), text), lines)
    assert share >= least_share
    assert cer < 0.005


@settings(max_examples=6)
@given(seed=seeds)
def test_other_chapters_and_missing_pages_do_no_harm(seed):
    first, unscanned, untyped, last = (prose(seed + part, 200) for part in range(4))
    text = " ".join([prose(seed + 4, 2000), last, unscanned, first, prose(seed + 5, 2000)])
    pages = [typeset(part) for part in (first, untyped, last)]
    drafts = [
        [(f"{page}.{at}", draft) for at, draft in enumerate(misread(lines, 0.08, seed))]
        for page, lines in enumerate(pages)
    ]
    alignment = align(drafts, Reference([text]))
    found = [[alignment.labelled.get(name) for name, _ in page] for page in drafts]
    share, cer = share_and_cer(found[0] + found[2], pages[0] + pages[2])
    assert share > 0.8
    assert cer < 0.005
    assert not any(found[1])
    assert "The text seems to lack 1 page of the scans." in alignment.notices()


@settings(max_examples=3)
@given(seed=seeds)
def test_the_order_of_lines_hardly_matters(seed):
    lines = random.Random(seed).sample(LINES, len(LINES))
    share, cer = share_and_cer(labels(misread(lines, 0.05, seed), TEXT), lines)
    assert share > 0.8
    assert cer < 0.005


@settings(max_examples=3)
@given(seed=st.integers(2, 10**6))
def test_another_text_with_the_same_words_and_a_quotation_is_refused(seed):
    text = f"{prose(seed, 3000)} {LINES[WHOLE]} {prose(seed + 1, 100)}"
    with pytest.raises(UnrelatedTextError, match="not found in this text"):
        aligned(misread(LINES, 0.05, seed), text)


@settings(max_examples=40)
@given(
    text=st.text("ab ,-\n[]_ſ\u0364中א1", max_size=80),
    cuts=st.lists(st.integers(0, 80), max_size=5),
)
def test_any_text_gives_clean_labels_or_a_clear_error(text, cuts):
    edges = [0, *sorted(cuts), 80]
    drafts = [text[start:end] for start, end in pairwise(edges)]
    try:
        alignment = aligned(drafts, text)
    except DataError:
        return
    assert len(alignment.lines) == len(drafts)
    assert all(label == normalise(label) for label in alignment.labelled.values())
    assert alignment.notices()


def test_no_lines_are_no_error():
    assert align([[]], Reference([TEXT])).labelled == {}


def test_heads_numbers_and_junk_get_no_label_and_part_no_lines():
    furniture = ["THE HISTORY OF A MILL", "17", "", "| ; ~", "B ij", "x" * 5000]
    drafts = [*LINES[:20], *furniture, *LINES[20:]]
    assert labels(drafts, TEXT) == [*LINES[:20], *[None] * len(furniture), *LINES[20:]]


def test_a_catchword_takes_nothing_from_the_line_that_repeats_it():
    catchword = LINES[WHOLE].split()[0]
    found = labels([*LINES[:WHOLE], catchword, *LINES[WHOLE:]], TEXT)
    assert found.pop(WHOLE) in (catchword, None)
    assert found == LINES


def test_a_line_that_tesseract_split_gets_both_parts():
    words = LINES[WHOLE].split()
    drafts = replaced(LINES, WHOLE, " ".join(words[:3]), " ".join(words[3:]))
    assert labels(drafts, TEXT) == drafts


def test_a_short_and_a_badly_read_line_are_placed_by_their_neighbours():
    lines = [*typeset(prose(3, 60)), "go on.", "quick jumpy foxes box cry", *typeset(prose(4, 60))]
    text = " ".join([prose(3, 60), "go on. quick jumpy foxes box cry", prose(4, 60)])
    drafts = [
        line.replace("quick jumpy foxes box cry", "qn1c% j#m9q f0#e5 6o# c7y") for line in lines
    ]
    assert labels(drafts, text) == lines


def test_a_repeated_passage_is_taken_from_where_it_goes_on():
    refrain = prose(5, 30)
    text = " ".join([refrain, prose(6, 100), refrain, prose(7, 100), refrain, prose(8, 50)])
    assert labels(lines := typeset(text), text) == lines


def test_a_word_that_the_crop_lost_is_left_out_of_the_label():
    drafts = replaced(LINES, WHOLE, LINES[WHOLE].rsplit(" ", 1)[0])
    assert labels(drafts, TEXT) == drafts


@pytest.mark.parametrize("mark", [",", " ;", "/", "!)"])
def test_punctuation_that_was_misread_stays_with_its_word(mark):
    lines = replaced(LINES, WHOLE, LINES[WHOLE].rstrip(",.") + mark)
    drafts = replaced(lines, WHOLE, lines[WHOLE][:-1] + "'")
    assert labels(drafts, TEXT.replace(LINES[WHOLE], lines[WHOLE])) == lines


@pytest.mark.parametrize("read_as", ["-", "=", "z", "»"])
def test_the_hyphen_is_that_of_the_texts_compounds(read_as):
    text = f"wine⸗press {TEXT}"
    lines = typeset(text, hyphen="⸗")
    assert labels([line.replace("⸗", read_as) for line in lines], text) == lines


def test_a_persons_hyphen_wins():
    lines = typeset(TEXT, hyphen="¬")
    at = next(at for at, line in enumerate(lines) if line.endswith("¬"))
    assert labels(replaced(LINES, at, lines[at]), TEXT, typed={str(at)}) == lines


def test_a_text_with_the_prints_own_rows_keeps_each_hyphen():
    lines = [line.replace("-", "⸗") if at % 2 else line for at, line in enumerate(LINES)]
    assert labels(LINES, "\n".join(lines)) == lines


def test_a_text_with_other_rows_and_hyphens_gives_the_prints():
    assert labels(LINES, "\r\n".join(typeset(TEXT, 70))) == LINES


def test_a_printer_who_sets_no_hyphens_gets_none():
    lines = typeset(TEXT, hyphen="")
    assert labels(lines, TEXT) == lines


def test_one_hyphen_that_was_not_read_is_restored():
    at = next(at for at, line in enumerate(LINES) if line.endswith("-"))
    assert labels(replaced(LINES, at, LINES[at][:-1]), TEXT) == LINES


def test_right_to_left():
    lines = typeset(text := prose(1, alphabet=HEBREW))
    share, cer = share_and_cer(labels(misread(lines, 0.1), text), lines)
    assert share > 0.85
    assert cer < 0.005


def test_a_script_without_spaces_gets_neither_spaces_nor_hyphens():
    chance = random.Random(0)
    characters = [chr(0x4E00 + code) for code in range(500)]
    text = "".join("".join(chance.choices(characters, k=15)) + "。" for _ in range(90))
    lines = [text[at : at + 24] for at in range(0, len(text), 24)]
    wrapped = "\n".join(text[at : at + 35] for at in range(0, len(text), 35))
    found = labels([" ".join(draft) for draft in misread(lines, 0.1)], wrapped)
    share, cer = share_and_cer(found, lines)
    assert share > 0.8
    assert cer < 0.005
    assert not set("".join(filter(None, found))) & {" ", "-"}


def test_a_footnote_call_that_is_printed_makes_its_line_unsure():
    word = LINES[WHOLE].split()[2]
    noted = LINES[WHOLE].replace(f" {word} ", f" {word}[1] ", 1)
    drafts = replaced(LINES, WHOLE, noted.replace("[1]", "*"))
    assert labels(drafts, TEXT.replace(LINES[WHOLE], noted)) == replaced(LINES, WHOLE, None)


def test_a_real_book_with_its_own_hyphen():
    book = real_data("books/tragiques-french")
    lines = [line for page in true_pages(book / "train").pages[:6] for line in true_lines(page)]
    found = labels(misread(lines, 0.1), (book / "train.txt").read_text("utf-8"))
    share, cer = share_and_cer(found, lines)
    assert share > 0.75
    assert cer < 0.005
    assert any(label.endswith("¬") for label in filter(None, found))
