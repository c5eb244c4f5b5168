"""One reading from those of several models, for a book in more than one script."""

import functools
import math
from collections import Counter
from collections.abc import Sequence

from fontTools.unicodedata import script

from ocrtrain.recognition.decoding import Character, Reading
from ocrtrain.text.alphabet import Alphabet

# A model that reads a script which it does not know is unsure, but not evenly so. What a character
# costs in such a place is the logarithm of its confidence, down to this.
_LEAST_CONFIDENCE = 0.02
# Changing the model between two words costs this much, since words of one script come together.
_CHANGE_COST = 0.5
# What each letter costs that is not of the model's main script. Official models for other scripts
# have a few Latin letters too, and read those badly.
_FOREIGN_LETTER_COST = 0.3


@functools.cache
def main_script(alphabet: Alphabet) -> str:
    """The four-letter name of the script that most of its letters are in."""
    letters = [symbol[0] for symbol in alphabet.readable.values() if symbol[0].isalpha()]
    return str(Counter(map(script, letters or "a")).most_common(1)[0][0])


def best_of_each(readings: Sequence[Reading], alphabets: Sequence[Alphabet]) -> Reading:
    """Between two spaces that all readings have, the surest model counts."""
    if len(readings) == 1:
        return readings[0]
    lines = [reading.from_the_left() for reading in readings]
    if not all(lines):
        return max(readings, key=lambda reading: reading.confidence)
    cuts = _common_spaces(lines)
    # For each model: the least cost of a reading so far that ends with that model, and its text.
    best: list[tuple[float, list[Character]]] = [(0.0, [])] * len(lines)
    for starts, ends in zip([[0] * len(lines), *cuts], [*cuts, list(map(len, lines))], strict=True):
        cheapest = min(best, key=lambda each: each[0])
        for model, line in enumerate(lines):
            stretch = line[starts[model] : ends[model]]
            cost, before = best[model]
            if cheapest[0] + _CHANGE_COST < cost:
                cost, before = cheapest[0] + _CHANGE_COST, cheapest[1]
            best[model] = cost + _cost(stretch, alphabets[model]), before + stretch
    return Reading.of(min(best, key=lambda each: each[0])[1])


def _common_spaces(lines: Sequence[Sequence[Character]]) -> list[list[int]]:
    """For each space that all lines have at about the same place: its position in each."""
    reach = 1.2 * (lines[0][-1].right - lines[0][0].left) / len(lines[0])
    spaces = [[at for at, c in enumerate(line) if c.text == " "] for line in lines]
    common: list[list[int]] = []
    for at in spaces[0] if all(spaces) else ():
        left = lines[0][at].left
        nearest = [
            min((abs(line[other].left - left), other) for other in own)
            for line, own in zip(lines, spaces, strict=True)
        ]
        places = [place for _, place in nearest]
        is_new = not common or all(map(int.__gt__, places, common[-1]))
        if is_new and max(distance for distance, _ in nearest) <= reach:
            common.append(places)
    return common


def _cost(characters: Sequence[Character], alphabet: Alphabet) -> float:
    doubt = -sum(math.log(max(c.confidence, _LEAST_CONFIDENCE)) for c in characters)
    letters = (c.text[0] for c in characters if c.text[0].isalpha())
    return doubt + _FOREIGN_LETTER_COST * sum(script(c) != main_script(alphabet) for c in letters)
