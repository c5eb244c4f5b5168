"""From lines to what is trained on: pieces, votes, labels and the yardstick."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import ocrtrain
from ocrtrain.adapting.alignment import AlignedLine, Doubt
from ocrtrain.adapting.book import BookLine
from ocrtrain.adapting.finishing import finished
from ocrtrain.adapting.guessing import Guess, vote
from ocrtrain.adapting.labelling import choose_lessons
from ocrtrain.adapting.lessons import Lesson, Lessons
from ocrtrain.adapting.progress import Progress
from ocrtrain.adapting.segments import segments, union
from ocrtrain.adapting.trials import Trials
from ocrtrain.adapting.vocabulary import Vocabulary
from ocrtrain.adapting.yardstick import Yardstick, held_back_truth
from ocrtrain.formats.tesseract.dictionaries import WORDS, list_from_dawg
from ocrtrain.pages.crops import crop_box
from ocrtrain.pages.findings import Box, FoundLine, Word
from ocrtrain.pages.folder import Status
from ocrtrain.pages.index import Place
from ocrtrain.pages.scans import list_pages
from tests.pages.making import TEXTS, printed
from tests.support import official, random_model


def found(text, lefts=None, confidence=0.9):
    """Words 40 wide and 20 high."""
    lefts = lefts or range(10, 1000, 50)
    words = [
        Word(w, Box(x, 10, x + 40, 30), confidence)
        for w, x in zip(text.split(), lefts, strict=False)
    ]
    box = union(word.box for word in words)
    return FoundLine(text, box, tuple(words), baseline=(25, 25), ascent=15, descent=5)


def place_of(line):
    return Place(line, crop_box(line, line.box, (2000, 100)))


def test_a_label_is_split_only_at_gaps_that_the_draft_shares():
    parts = segments(
        "die Urſach iſt/ daß ihrer", found("die Urfach ift / daßihrer", [0, 50, 100, 150, 260])
    )
    assert [(part.text, part.box.left, part.box.right, part.starts_group) for part in parts] == [
        ("die", 0, 40, True),
        ("Urſach", 50, 90, False),
        ("iſt/", 100, 190, False),
        ("daß ihrer", 260, 300, True),
    ]


def test_a_line_of_two_directions_is_not_cut_inside_its_reversed_run():
    parts = segments("אב one two גד", found("אב one two גד", [150, 50, 100, 0]))
    assert [part.text for part in parts] == ["אב", "one two", "גד"]


_TEXTS = st.lists(st.text("abſ,", min_size=1, max_size=4), min_size=1, max_size=6).map(" ".join)


@given(label=_TEXTS, draft=_TEXTS)
def test_the_segments_add_up_to_the_label(label, draft):
    assert " ".join(part.text for part in segments(label, found(draft))) == label


def test_a_piece_shows_the_words_of_its_text():
    place = place_of(found("a b c d"))
    image = np.full((28, 198), 255, np.uint8)
    for number in range(4):
        image[8:20, 4 + 50 * number : 44 + 50 * number] = 10 * number
    lessons, texts = Lessons([Lesson("x", lambda: image, "a b c d", place)]), set()
    for seed in range(60):
        pixels, text, _ = lessons.line(np.random.default_rng(seed))
        shown = [
            int(np.median(pixels[10:18, x : x + 40])) for x in range(4, pixels.shape[1] - 40, 50)
        ]
        assert (
            sum("abcd"[min(3, v // 10)] != w for v, w in zip(shown, text.split(), strict=True)) == 0
        )
        texts.add(text)
    assert {"a b c d", "a b", "d"} < texts


@pytest.mark.parametrize(
    ("readings", "suggestions", "expected"),
    [
        (["tbe old cat", "the o1d cat", "the old cot"], [], ("the old cat", 1)),
        (["xq cat", "zq cat", "yq cat"], [], ("xq cat", 0.6)),
        (["ſaire ſont", "ſaire ſont"], ["faire font"], ("faire ſont", 1)),
        (["ſaire, oldcat", "ſaire, oldcat"], ["faire. old cat"], ("ſaire, old cat", 1)),
    ],
)
def test_readings_vote_word_by_word_and_a_real_word_wins(readings, suggestions, expected):
    vocabulary = Vocabulary(["the old cat", "faire sont font"])
    assert vote(readings, vocabulary, suggestions) == expected


def line(name, truth=None, first="some words", confidence=0.9, doubtful=None):
    status = Status.TYPED if truth else Status.DRAFT
    return BookLine(name, None, status, truth, place_of(found(first, None, confidence)), doubtful)


def test_each_kind_of_line_teaches_its_own_thing():
    faint = AlignedLine("a faint hy-", Doubt.UNCLEAR_HYPHEN)
    noted = AlignedLine("the text", Doubt.EXTRA_INK)
    cases = {
        line("true", truth="the truth"): (None, "the truth"),
        line("sure"): (Guess("sure words", 0.9, 0.95), "sure words"),
        line("unsure"): (Guess("unsure", 0.1, 0.95), None),
        line("speck", first="; e", confidence=0.2): (Guess("c", 0, 0.3), ""),
        line("page number", first="17"): (Guess("l", 0, 0.3), None),
        line("faint", doubtful=faint): (Guess("a faint hy", 1, 0.99), "a faint hy-"),
        line("noted", doubtful=noted): (Guess("the text A note", 1, 0.99), "the text A note"),
    }
    guesses = {each.name: guess for each, (guess, _) in cases.items() if guess}
    taught = {lesson.name: lesson.text for lesson in choose_lessons(list(cases), guesses)}
    assert taught == {each.name: text for each, (_, text) in cases.items() if text is not None}


def test_a_few_true_lines_are_not_drowned_by_guesses():
    book = [line("true", truth="a"), *(line(str(number)) for number in range(300))]
    lessons = choose_lessons(book, {each.name: Guess("a", 1, 1) for each in book[1:]})
    assert lessons[0].weight / sum(lesson.weight for lesson in lessons) == pytest.approx(0.4)


@pytest.mark.parametrize(("true", "held"), [(19, 0), (50, 10), (300, 20), (1000, 50), (9000, 100)])
def test_how_many_true_lines_are_held_back(true, held):
    assert len(held_back_truth([line(str(number), truth="a") for number in range(true)])) == held


def test_one_more_slip_is_not_worse_but_one_in_every_line_is():
    texts = {str(number): "abcdefghij" for number in range(10)}
    yardstick = Yardstick(texts, texts | {"0": "abcdefghi", "1": "bcdefghij"}, is_truth=True)
    assert yardstick.cer(yardstick.before) == 2
    assert not yardstick.is_worse(texts | dict.fromkeys("234", "abcdefghi"))
    assert yardstick.is_worse(dict.fromkeys(texts, "abcdefghi"))
    assert replace(yardstick, is_truth=False).cer(texts) is None


def test_the_dictionary_gets_no_halves_of_words():
    book = [line("1", truth="bc abc cab, ca-"), line("2", truth="bb ac")]
    model = finished(random_model(), book, None, {})
    assert set(list_from_dawg(model.components[WORDS], model.alphabet.symbols, "")) == {
        "abc",
        "cab",
        "ac",
    }


@pytest.mark.parametrize("darkest", [1, 0.2])
def test_local_thresholding_is_chosen_for_a_page_in_shadow(darkest, tmp_path):
    page = np.array(printed(TEXTS * 3)) * np.linspace(1, darkest, 550)[:, None]
    Image.fromarray(page.astype(np.uint8)).save(path := tmp_path / "page.png")
    eng = ocrtrain.load_model(official("eng"))
    trials = Trials(list_pages(path), None, 3, 1, Progress(None, threading.Event()))
    settings = trials.best_settings(eng)
    assert settings == ({"thresholding_method": "2"} if darkest < 1 else {})
    if settings:
        (tmp_path / "page.gt.txt").write_text("\n".join(TEXTS * 3))
        before, after = (
            ocrtrain.evaluate_pages(m, tmp_path) for m in (eng, finished(eng, [], None, settings))
        )
        assert after.missed + 10 < before.missed
