"""Finds the lines whose transcription a model confidently contradicts."""

import functools
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.data.corpus import Corpus
from ocrtrain.engines.choose import float_operations
from ocrtrain.network.model import Model
from ocrtrain.recognition.recogniser import Reading, Recogniser
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.rates import differences
from ocrtrain.text.alphabet import Alphabet, steps_needed
from ocrtrain.text.normalise import tesseract_normed
from ocrtrain.text.order import to_visual

_MOST_TESTS_PER_LINE = 8
# The evidence against a text that cannot even fit into the image.
_OVERWHELMING = 100.0
# Spaces, quotes and dashes are more often a matter of convention than a slip.
_CONVENTION_WEIGHT = 0.3


class Suspect(NamedTuple):
    line: int  # in the corpus
    source: str
    truth: str
    reading: str
    # The log of how much likelier the model finds its reading, where the two differ most.
    evidence: float


def find_suspects(model: Model, corpus: Corpus, workers: Workers) -> list[Suspect]:
    """Likeliest wrong transcription first."""
    images = (functools.partial(corpus.pixels, index) for index in range(len(corpus)))
    results = Recogniser(model, workers).read_with_outputs(images)
    suspects = [
        Suspect(
            index,
            line.source,
            line.text,
            reading.text,
            _evidence(line.text, reading, output, model.alphabet),
        )
        for index, (line, (reading, output)) in enumerate(zip(corpus, results, strict=True))
        if reading.text != line.text
    ]
    return sorted((s for s in suspects if s.evidence > 0), key=lambda suspect: -suspect.evidence)


def _evidence(truth: str, reading: Reading, output: Floats, alphabet: Alphabet) -> float:
    """Each difference is tested alone, so that many small doubts do not outweigh one clear slip."""

    def loss(text: str) -> float | None:
        labels = alphabet.encode(to_visual(text))
        if labels is None:
            return None  # The model cannot contradict a character that it does not know.
        if not len(output) or steps_needed(labels) > len(output):
            return np.inf
        return float_operations().ctc(output.copy(), np.array(labels, np.int64), alphabet.null)

    own, strongest = loss(reading.text), 0.0
    if own is None or own == np.inf:
        return 0
    pieces = list(differences(truth, reading.text))
    read = [piece for _, piece in pieces]
    for index in [i for i, (a, b) in enumerate(pieces) if a != b][:_MOST_TESTS_PER_LINE]:
        if (
            other := loss("".join([*read[:index], pieces[index][0], *read[index + 1 :]]))
        ) is not None:
            folded = {tesseract_normed(piece).replace(" ", "") for piece in pieces[index]}
            weight = _CONVENTION_WEIGHT if len(folded) == 1 else 1
            strongest = max(strongest, weight * min(other - own, _OVERWHELMING))
    # Where the model is unsure of the rest of the line too, the image is probably just hard.
    return strongest * reading.confidence**4
