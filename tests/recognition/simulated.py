"""The outputs that a network would give for a text, without a network."""

import numpy as np

from ocrtrain.book.lines import BookLine
from ocrtrain.book.reading import read_lines
from ocrtrain.language.book_language import OtherText
from ocrtrain.recognition.book_reader import BookReader
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.runtime.progress import StageReporter
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.order import to_visual
from tests.support import random_model


def outputs_for(alphabet, text, rivals=None):
    """`rivals` gives, by position, another character and its probability."""
    rows = []
    for position, character in enumerate(text):
        other, share = (rivals or {}).get(position, (character, 0))
        for code, rival in zip(alphabet.encode(character), alphabet.encode(other), strict=True):
            row, gap = np.full((2, alphabet.classes), 1e-6, np.float32)
            row[code] += 1 - share
            row[rival] += share
            gap[alphabet.null] = 1
            rows += [row, gap]
    return LineOutputs.of(np.array(rows), alphabet.null, 4)


def read_as(readings, rivals=None, truths=None, characters=""):
    """A book whose lines a model reads so. `rivals` and `truths` go by line number."""
    model = random_model(characters="".join(set("".join(readings) + characters + " ")))
    outputs = [
        (outputs_for(model.alphabet, to_visual(text), (rivals or {}).get(number)),)
        for number, text in enumerate(readings)
    ]
    typed = [(truths or {}).get(number) for number in range(len(readings))]
    lines = [BookLine(str(number), None, truth, bool(truth)) for number, truth in enumerate(typed)]
    with Workers(1) as workers:
        reader = BookReader([model], workers)
    reader.outputs = lambda _: iter(outputs)
    return read_lines(lines, reader, OtherText(), StageReporter(), "")
