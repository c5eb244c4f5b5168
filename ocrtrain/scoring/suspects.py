"""Finds the lines whose transcription a model confidently contradicts."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ocrtrain.data.corpus import Corpus
from ocrtrain.data.line import LineRef
from ocrtrain.network.model import Model
from ocrtrain.recognition.decoding import Reading, reading_of
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.evaluation import as_truth_is_written
from ocrtrain.scoring.rates import differences
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import CharacterMap, tesseract_normed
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
    """The lines whose transcription may be wrong, the likeliest first."""
    images = (functools.partial(corpus.pixels, index) for index in range(len(corpus)))
    recogniser = Recogniser(model, workers)
    suspects = []
    for index, (line, output) in enumerate(zip(corpus, recogniser.outputs(images), strict=True)):
        reading = reading_of(output, recogniser.decoder)
        text = as_truth_is_written(reading.text, line, corpus.character_map)
        if text != line.text:
            evidence = _evidence(line, reading, output, model.alphabet, corpus.character_map)
            suspects.append(Suspect(index, line.source, line.text, text, evidence))
    return sorted((s for s in suspects if s.evidence > 0), key=lambda suspect: -suspect.evidence)


def _evidence(
    line: LineRef,
    reading: Reading,
    output: LineOutputs,
    alphabet: Alphabet,
    character_map: CharacterMap | None,
) -> float:
    """Each difference is tested alone, so that many small doubts do not outweigh one clear slip."""

    def loss(text: str) -> float | None:
        labels = alphabet.encode(to_visual(text, line.level))
        if labels is None:
            return None  # The model cannot contradict a character that it does not know.
        return -output.log_likelihood(labels)

    unmapped = as_truth_is_written(reading.text, line, character_map=None)
    own, strongest = loss(unmapped), 0.0
    if own is None or own == np.inf:
        return 0
    pieces = character_map.pieces_of_reading(unmapped) if character_map else [(unmapped, unmapped)]
    for pair, corrected in itertools.islice(_corrections(line.text, pieces), _MOST_TESTS_PER_LINE):
        if (other := loss(corrected)) is not None:
            folded = {tesseract_normed(piece).replace(" ", "") for piece in pair}
            weight = _CONVENTION_WEIGHT if len(folded) == 1 else 1
            strongest = max(strongest, weight * min(other - own, _OVERWHELMING))
    # Where the model is unsure of the rest of the line too, the image is probably just hard.
    return strongest * reading.confidence**4


def _corrections(
    truth: str, pieces: list[tuple[str, str]]
) -> Iterator[tuple[tuple[str, str], str]]:
    """Each difference from the mapped reading, and the model's own text with just that put right.

    `pieces` are those of the reading, as they were read and as they are mapped.
    """
    end = 0
    for true, found in differences(truth, "".join(mapped for _, mapped in pieces)):
        start, end = end, end + len(found)
        if true == found:
            continue
        before, after, position = "", "", 0
        for read, mapped in pieces:
            if position + len(mapped) <= start:
                before += read
            elif position >= end:
                after += read
            else:
                before += mapped[: max(0, start - position)]
                after += mapped[end - position :]
            position += len(mapped)
        yield (true, found), before + true + after
