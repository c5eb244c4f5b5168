"""Whether a model's reading of a line is worth anything."""

from collections.abc import Iterable

from ocrtrain.recognition.decoding import Reading

# Below this mean confidence, a reading is mostly that of an ornament or of a badly cut line.
_LEGIBLE = 0.7
# A speck is read as a few characters at most, with less than this confidence.
_SPECK_LENGTH, _SPECK_CONFIDENCE = 12, 0.55
# An ornamented initial is mostly misread, and then with less than this confidence.
_INITIAL_CONFIDENCE = 0.8
# A character that is read with this confidence is as likely to be a speck or an error as not.
_BREAK_EVEN = 0.6


def characters_read(reading: Reading) -> float:
    """About how many characters it has right, less those that it has wrong."""
    letters = (character for character in reading.characters if character.text != " ")
    return sum(letter.confidence - _BREAK_EVEN for letter in letters) / (1 - _BREAK_EVEN)


def is_legible(reading: Reading) -> bool:
    """Whether it can stand in for the line's truth in training."""
    return reading.confidence >= _LEGIBLE


def doubt_in(readings: Iterable[Reading]) -> float:
    """The percentage of the characters that are expected to be wrong, in the legible lines."""
    expected = characters = 0.0
    for reading in filter(is_legible, readings):
        expected += (1 - reading.confidence) * len(reading.characters)
        characters += len(reading.characters)
    return 100 * expected / characters if characters else 100


def is_speck(reading: Reading) -> bool:
    return len(reading.text) <= _SPECK_LENGTH and reading.confidence < _SPECK_CONFIDENCE


def is_initial(reading: Reading) -> bool:
    """Whether it can be taken for the reading of a drop capital."""
    return reading.text.isalpha() and reading.confidence >= _INITIAL_CONFIDENCE
