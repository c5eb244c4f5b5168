import math
import random

import pytest

from ocrtrain.language.book_language import BookLanguage, CountedLine, OtherText


def language(*lines, **more):
    return BookLanguage([CountedLine.certain(line) for line in lines], OtherText(**more))


def log_chance(model, text, line):
    return model.log_chance(text, model.surroundings(line))


def random_lines(chance, count):
    texts = ["".join(chance.choices("ab c", k=chance.randint(8, 20))) for _ in range(count)]
    return [CountedLine(text, [chance.uniform(0.2, 1) for _ in text]) for text in texts]


@pytest.mark.parametrize("seed", range(5))
def test_a_line_has_no_say_in_its_own_reading(seed):
    lines = random_lines(random.Random(seed), 12)
    other = CountedLine("cc abba ac", [0.9] * 10)
    with_own, with_other = BookLanguage(lines), BookLanguage([*lines[:5], other, *lines[6:]])
    for text in (lines[5].text, other.text):
        assert log_chance(with_own, text, 5) == pytest.approx(log_chance(with_other, text, 5))


def test_the_chances_of_all_characters_add_up_to_one():
    model = BookLanguage(random_lines(random.Random(0), 12))
    start = log_chance(model, "ab a", 3)
    # Two more tokens share the rest: one for all unknown characters, and the hyphen's.
    total = sum(math.exp(log_chance(model, f"ab a{c}", 3) - start) for c in "ab c??")
    assert total == pytest.approx(1)


def test_a_broken_word_counts_as_the_whole_word():
    model = language("into the har-", "bour they went", "xxxx")
    assert log_chance(model, "harbour", 2) > log_chance(model, "har bour", 2) + 3


def test_a_broken_word_is_joined_from_right_to_left_too():
    model = language("אבג דהו־", "זחט יכל", "מממ")
    whole, parted = ("דהוזחט"[::-1], "דהו זחט"[::-1])
    assert log_chance(model, whole, 2) > log_chance(model, parted, 2) + 2


def test_lines_without_spaces_run_on():
    model = language("天地玄黄宇", "宙洪荒日月", "盈")
    assert log_chance(model, "宇宙", 2) > log_chance(model, "宇洪", 2) + 0.5


def test_numbers_do_not_vote_on_digits():
    model = language(*["in 1650 and"] * 9, "x")
    assert log_chance(model, "in 1650", 9) == log_chance(model, "in 1789", 9)


@pytest.mark.parametrize("more", [{"text": "a quince tree"}, {"dictionary": ["quince"] * 3}])
def test_a_text_and_a_dictionary_count(more):
    model = language("some other words", "x", **more)
    assert log_chance(model, "quince", 1) > log_chance(model, "qiunce", 1) + 0.5
