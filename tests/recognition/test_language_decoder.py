import itertools
import math

import numpy as np
import pytest

from ocrtrain.language.book_language import BookLanguage, CountedLine
from ocrtrain.recognition.decoding import reading_of
from ocrtrain.recognition.language_decoder import LanguageDecoder
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.text.alphabet import SPECIAL_SYMBOLS
from ocrtrain.text.recoding import alphabet_for, compressing
from tests.recognition.simulated import outputs_for, read_as

LATIN = alphabet_for("abcdefghijklmnopqrstuvwxyz0123456789 -")
BOOK = ["the ferry left the harbour in 1650", "and the harbour lay behind the ferry"] * 4


def read(text, rivals=None, alphabet=LATIN, book=BOOK, after=""):
    lines = [*book, text, after]
    decoder = LanguageDecoder(alphabet, BookLanguage(list(map(CountedLine.certain, lines))))
    return reading_of(outputs_for(alphabet, text, rivals), decoder.for_line(len(book)))


def test_the_book_settles_a_doubtful_letter():
    reading = read("the harhour", {7: ("b", 0.2)})
    assert reading.text == "the harbour"
    assert 0.5 < reading.characters[7].confidence < 0.99 < reading.characters[5].confidence
    assert [character.left for character in reading.characters] == list(range(0, 88, 8))


def test_a_clear_misprint_stays():
    assert read("the harhour", {7: ("b", 0.001)}).text == "the harhour"


def test_a_doubtful_digit_is_not_taken_from_other_numbers():
    assert read("in 1658", {6: ("0", 0.45)}).text == "in 1658"


def test_the_next_line_helps_with_a_broken_word():
    assert read("a fcr-", {3: ("e", 0.3)}, after="ry").text == "a fer-"


def test_characters_of_several_codes():
    alphabet = compressing([*SPECIAL_SYMBOLS, *"한국말글"])
    assert len(alphabet.encode("국")) == 3
    reading = read("한글말", {1: ("국", 0.4)}, alphabet, ["한국말"] * 6)
    assert reading.text == "한국말"


def test_a_line_without_steps_is_empty():
    decoder = LanguageDecoder(LATIN, BookLanguage([CountedLine.certain("")]))
    nothing = LineOutputs.of(np.zeros((0, LATIN.classes), np.float32), LATIN.null, 1)
    assert reading_of(nothing, decoder.for_line(0)).text == ""


@pytest.mark.parametrize("text", ["", "a", "ab", "aa", "aba", "aaa"])
def test_the_likelihood_is_the_sum_over_all_paths(text):
    alphabet = alphabet_for("ab")
    chances = np.random.default_rng(1).dirichlet(np.ones(alphabet.classes), 4).astype(np.float32)
    labels, total = alphabet.encode(text), 0
    for path in itertools.product(range(alphabet.classes), repeat=4):
        if [code for code, _ in itertools.groupby(path) if code != alphabet.null] == labels:
            total += chances[range(4), path].prod()
    found = LineOutputs.of(chances, alphabet.null, 1).log_likelihood(labels)
    assert math.exp(found) == pytest.approx(total, rel=1e-5)


@pytest.mark.parametrize(("other_doubt", "read"), [(0, "thc old house"), (0.3, "the old house")])
def test_a_misprint_stays_in_a_book_that_the_network_reads_surely(other_doubt, read):
    rivals = {0: {2: ("e", 0.3)}} | {number: {5: ("i", other_doubt)} for number in range(1, 40)}
    book = read_as(["thc old house", *["the old house"] * 39], rivals, characters="i")
    assert book.lines[0].draft.text == read
