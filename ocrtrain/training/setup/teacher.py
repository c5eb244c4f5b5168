"""`--teacher`: another model reads the lines that have no text, and its readings are learnt.

Text is all that passes between the two, so their strides, heights and alphabets may differ. The
teacher reads each line as it is, and the student sees it augmented.
"""

import contextlib
import functools
import logging
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Pixels
from ocrtrain.data.audit import unknown_characters
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import Corpus, load_corpus
from ocrtrain.data.sources import Intake, Source
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.images.loading import too_wide
from ocrtrain.network.model import Model
from ocrtrain.recognition.legibility import is_legible
from ocrtrain.recognition.recogniser import Recogniser
from ocrtrain.runtime.workers import Workers
from ocrtrain.scoring.evaluation import Evaluation, score_lines
from ocrtrain.text.normalise import CharacterMap, name_characters, normalise

# The teacher is tried on so many of the true lines. It is refused above this CER, or if a character
# that occurs so often in the texts or the readings has at most this share of that in the others.
_MOST_LINES_COMPARED, _MOST_CER = 200, 30
_FREQUENT, _RARELY = 10, 0.1

log = logging.getLogger(__name__)


def load_taught_corpus(
    source: Source,
    teacher: Model,
    workers: Workers,
    character_map: CharacterMap | None,
    cache: ImageCache,
    accept_engine_output: bool,
    on_page: Callable[[int, int], None] | None,
) -> Corpus:
    intake = Intake(
        source,
        workers,
        accept_engine_output=accept_engine_output,
        with_untranscribed=True,
        on_page=on_page,
    )
    numbers = [number for number in range(len(intake)) if not normalise(intake[number].text)]
    images = (functools.partial(_pixels, intake, number, cache) for number in numbers)
    unsure = set()
    for number, reading in zip(numbers, Recogniser(teacher, workers).read(images), strict=True):
        if is_legible(reading):
            intake.supplied[number] = reading.text
        else:
            unsure.add(intake[number].source)
    corpus = load_corpus(intake, workers, character_map, cache)
    rejected = [
        each._replace(reason="the teacher is unsure of its text")
        if each.source in unsure and each.reason == "empty text"
        else each
        for each in corpus.rejected
    ]
    if numbers:
        _describe(corpus)
    else:
        log.warning("--teacher has no effect: every line has its text. Add images that have none.")
    return replace(corpus, rejected=rejected)


def is_taught(corpus: Corpus) -> NDArray[np.bool_]:
    """For each line, whether its text is a teacher's reading, and so no truth."""
    return np.isin(corpus.table["number"], list(corpus.intake.supplied))


def _pixels(intake: Intake, number: int, cache: ImageCache) -> Pixels:
    """An image that cannot be read gives no text. Loading the corpus then names its fault."""
    with contextlib.suppress(OcrtrainError):
        pixels = cache.pixels((intake, number), intake[number].pixels)
        if not too_wide(pixels.shape[1], len(pixels)):
            return pixels
    return np.full((64, 1), 255, np.uint8)


def _describe(corpus: Corpus) -> None:
    taught = int(is_taught(corpus).sum())
    log.info(
        "%s lines have the teacher's reading as their text, and %s have their own.",
        f"{taught:,}",
        f"{len(corpus) - taught:,}",
    )


def require_agreement(teacher: Model, name: object, corpus: Corpus, workers: Workers) -> None:
    """Refuses a teacher that reads by other conventions than the true texts follow.

    The student would be taught two texts for the same print, and write either at random.
    """
    true = corpus.without(is_taught(corpus))
    if len(true) in (0, len(corpus)):
        return

    def refusal(cause: str, details: str = "") -> DataError:
        return DataError(
            f"{name}: the teacher's readings would contradict the true texts, since {cause}. "
            "Fine-tune it on the true lines first, or make the two agree with --char_map." + details
        )

    # A character map can put characters into the readings that the teacher itself lacks.
    in_readings = (corpus.characters - true.characters).keys()
    if unknown := unknown_characters(true, teacher.alphabet) - in_readings:
        raise refusal("it cannot write these characters", name_characters(unknown, 10))
    sample = range(0, len(true), math.ceil(len(true) / _MOST_LINES_COMPARED))
    scores = score_lines(Recogniser(teacher, workers), teacher.alphabet, true, sample)
    if (cer := Evaluation(scores, []).cer) > _MOST_CER:
        raise refusal(f"it misreads {cer:.0f} % of their characters")
    written = Counter("".join(score.truth for score in scores))
    read = Counter("".join(score.reading for score in scores))
    if one_sided := {
        character
        for character, count in (written | read).items()
        if count >= _FREQUENT and min(written[character], read[character]) <= _RARELY * count
    }:
        cause = "only one of the two makes use of these characters"
        raise refusal(cause, name_characters(one_sided, 10))
