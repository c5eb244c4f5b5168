import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from ocrtrain.scoring.pages import PageEvaluation, score_page
from tests.scans.making import OTHER_TEXTS, TEXTS
from tests.support import random_texts

PAGE = ["12", *TEXTS, *OTHER_TEXTS, "The"]
SOME_LINES = st.lists(st.text("ab c", max_size=30), max_size=6)


def errors(reading, truth=PAGE):
    score = score_page(truth, reading)
    return score.misread, score.missed, score.invented


def changed(old, new):
    return "\n".join(PAGE).replace(old, new).split("\n")


@given(st.permutations(PAGE))
def test_the_order_of_lines_is_free_even_for_a_catchword(reading):
    assert errors(reading) == (0, 0, 0)
    assert score_page(PAGE, reading).word_edits == 0


def test_two_columns_that_were_read_across_and_a_refrain():
    left, right = [*TEXTS[:2], "tra la la la"], [OTHER_TEXTS[0], "tra la la la", OTHER_TEXTS[1]]
    assert errors([f"{a} {b}" for a, b in zip(left, right, strict=True)], left + right) == (0, 0, 0)


@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        (changed("second", "secoud"), (1, 0, 0)),
        (changed("second", "secnd"), (1, 0, 0)),
        (changed("a second line", "asecondline"), (2, 0, 0)),
        (changed("second", "sec ond"), (1, 0, 0)),
        (changed("second ", ""), (0, 7, 0)),
        (changed(TEXTS[1], ""), (0, len(TEXTS[1]) + 1, 0)),
        (PAGE[1:], (0, 3, 0)),
        (changed("closely", "closely |"), (0, 0, 2)),
        ([*PAGE[:2], "a e", *PAGE[2:]], (0, 0, 4)),
        ([*PAGE, TEXTS[0]], (0, 0, len(TEXTS[0]) + 1)),
        (["~~ ** ~~", *changed("leaf", "loaf")[:3], *changed("leaf", "loaf")[4:]], (1, 36, 9)),
        ([], (0, len(" ".join(PAGE)), 0)),
    ],
)
def test_each_kind_of_error(reading, expected):
    assert errors(reading) == expected


def test_a_missed_line_of_an_unspaced_script():
    lines = [
        "今天天气很好我们一起去公园散步",
        "他们在学校里学习中国历史和文化",
        "这本书是我朋友送给我的礼物",
    ]
    assert errors([lines[0].replace("今", "令"), lines[2]], lines) == (1, 16, 0)


def test_conventions_for_one_sign_are_no_errors_but_other_letters_are():
    assert errors(["l'e\u0301té ge-", "ſo"], ["l’été  ge⸗", "", "so"]) == (1, 0, 0)


@given(SOME_LINES, SOME_LINES)
def test_no_count_is_negative_and_the_sum_lies_between_its_bounds(truth, reading):
    score = score_page(truth, reading)
    true, read = (" ".join(" ".join(lines).split()) for lines in (truth, reading))
    assert min(score) >= 0
    assert abs(len(true) - len(read)) <= score.edits <= Levenshtein.distance(true, read)


def test_shuffling_changes_nothing_when_every_tenth_letter_is_wrong():
    chance = random.Random(0)
    lines = [*TEXTS, *OTHER_TEXTS]
    reading = ["".join("#" if chance.random() < 0.1 else c for c in line) for line in lines]
    assert sum(errors(chance.sample(reading, 5), lines)) == "".join(reading).count("#")


def test_a_truth_in_one_long_row():
    lines = random_texts("abcdefgh", 100, words=8)
    assert errors([*lines[:40], *lines[41:]], [" ".join(lines)]) == (0, len(lines[40]) + 1, 0)


def test_rates_weigh_pages_by_their_length():
    scores = {"a": score_page(["x" * 90], ["x" * 89 + "y"]), "b": score_page(["z" * 10], [])}
    result = PageEvaluation(scores)
    assert (result.cer, result.misread, result.missed, result.invented) == (11, 1, 10, 0)
    assert (result.pages, result.wer) == (2, 100)
