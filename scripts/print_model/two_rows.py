"""Words in boxes that hold a second row of text, which `tesseract` makes on most tight pages."""

import itertools
from collections.abc import Iterator

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.images.loose_boxes import with_second_row
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.recognition.words import InkProfile, word_spans
from print_model.mixture import Mixture

_LINES_AT_ONCE, _BOXES_OF_LINE, _LEAST_WORDS = 200, 3, 4
# The chances that a box has one word, two and three.
_WORD_COUNTS = 0.6, 0.28, 0.12


def two_row_boxes(
    mixture: Mixture, recogniser: Recogniser, seed: int
) -> Iterator[tuple[Pixels, str]]:
    """Without end. They are cut from the mixture's lines, at the spaces that the model reads."""
    random = np.random.default_rng(seed)
    while True:
        drawn = (mixture.stored_line(random) for _ in range(_LINES_AT_ONCE))
        lines = [line for line in drawn if len(line.text.split()) >= _LEAST_WORDS]
        readings = recogniser.read(line.pixels.copy for line in lines)
        for line, reading in zip(lines, readings, strict=True):
            words, spans = (
                line.text.split(),
                word_spans(reading.words(), InkProfile.of(line.pixels)),
            )
            if [len(word) for word in words] != [len(span.characters) for span in spans]:
                continue
            cuts = [n for n, span in enumerate(spans) if span.stands_apart] + [len(spans)]
            for first in itertools.islice(random.permutation(len(cuts) - 1), _BOXES_OF_LINE):
                count = 1 + random.choice(len(_WORD_COUNTS), p=_WORD_COUNTS)
                start, end = cuts[first], cuts[min(first + count, len(cuts) - 1)]
                columns = spans[start].left, spans[end - 1].right
                if columns[1] - columns[0] > len(line.pixels) / 2:
                    yield with_second_row(line.pixels, columns, random), " ".join(words[start:end])
