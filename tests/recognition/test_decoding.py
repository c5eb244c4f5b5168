import numpy as np
import pytest

from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.recognition.tesseract_decoder import TesseractDecoder
from ocrtrain.text.recoding import alphabet_for

ALPHABET = alphabet_for("ab")


def decoded(*steps):
    """Each step gives the chances of some letters. The null has the rest."""
    probabilities = np.zeros((len(steps), ALPHABET.classes), np.float32)
    for row, chances in zip(probabilities, steps, strict=True):
        for letter, chance in chances.items():
            row[ALPHABET.codes[ALPHABET.symbols.index(letter)]] = chance
        row[ALPHABET.null] = 1 - row.sum()
    return TesseractDecoder(ALPHABET).decode(LineOutputs.of(probabilities, ALPHABET.null, 1))


def text(*steps):
    return "".join(ALPHABET.symbols[found.symbol] for found in decoded(*steps))


def test_only_a_null_parts_two_equal_letters():
    assert text({"a": 1}, {"a": 1}, {"b": 1}) == "ab"
    assert text({"a": 1}, {}, {"a": 1}) == "aa"


def test_a_letter_spread_thinly_over_two_steps_is_read():
    assert text({}, {"a": 0.4}, {"a": 0.4}, {}) == "a"
    assert text({}, {"a": 0.4}, {}, {"a": 0.4}) == ""


def test_a_letter_is_as_sure_as_its_best_step():
    (letter,) = decoded({}, {"b": 0.7}, {"b": 0.9}, {"b": 0.6}, {})
    assert letter.confidence == pytest.approx(0.9)
