"""Reading lines with a model: `recognize` and `eval`."""

import functools
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.data.audit import describe_rejections, require_lines, unknown_characters
from ocrtrain.data.cache import ImageCache
from ocrtrain.data.corpus import Corpus, load_corpus
from ocrtrain.data.sources import Source
from ocrtrain.engines.noise import uses_minstd
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.files import PathLike, read_bytes, require_not_input
from ocrtrain.formats.models import load_model
from ocrtrain.images.loading import decode, from_pillow, too_wide
from ocrtrain.network.layers import require_runnable
from ocrtrain.network.model import Model
from ocrtrain.report import sections
from ocrtrain.report.page import write_page
from ocrtrain.scoring.evaluation import Evaluation, score_lines
from ocrtrain.scoring.recogniser import Reading, Recogniser
from ocrtrain.text.normalise import CharacterMap, name_characters
from ocrtrain.workers import Workers

ImageLike = PathLike | Image.Image | Pixels

log = logging.getLogger(__name__)


def runnable_model(model: Model | PathLike, traineddata: PathLike | None = None) -> Model:
    loaded = model if isinstance(model, Model) else load_model(model, traineddata)
    require_runnable(loaded.network, "The model" if isinstance(model, Model) else model)
    return loaded


def recognize(
    model: Model | PathLike, images: Iterable[ImageLike], *, threads: int | None = None
) -> list[Reading]:
    """Read line images: paths, Pillow images, or uint8 arrays. Raises if one cannot be used."""
    readings = []
    for result in read_each(runnable_model(model), images, threads):
        if isinstance(result, OcrtrainError):
            raise result
        readings.append(result)
    return readings


def read_each(
    model: Model, images: Iterable[ImageLike], threads: int | None, as_tesseract: str | None = None
) -> Iterator[Reading | OcrtrainError]:
    """One result per image, so that a bad file does not cost the readings of the others."""
    if isinstance(images, str | os.PathLike | Image.Image):
        images = [images]
    failures: dict[int, OcrtrainError] = {}

    def load(number: int, image: ImageLike) -> Pixels:
        try:
            return _pixels(image, number)
        except OcrtrainError as error:
            failures[number] = error
            return np.zeros((8, 8), np.uint8)

    with Workers(threads) as workers:
        loaders: Iterable[Callable[[], Pixels]] = (
            functools.partial(load, *item) for item in enumerate(images)
        )
        recogniser = Recogniser(model, workers, minstd=uses_minstd(as_tesseract))
        for number, reading in enumerate(recogniser.read(loaders)):
            yield failures.pop(number, reading)


def _pixels(image: ImageLike, number: int) -> Pixels:
    name = image if isinstance(image, str | os.PathLike) else f"image {number + 1}"
    if isinstance(image, Image.Image):
        pixels = decode(from_pillow(image), name)
    else:
        pixels = decode(image if isinstance(image, np.ndarray) else read_bytes(Path(image)), name)
    if problem := too_wide(pixels.shape[1], pixels.shape[0]):
        raise DataError(f"{name}: the image is too wide: {problem}. Cut it into shorter lines.")
    return pixels


def evaluate(
    model: Model | PathLike,
    eval_listfile: Source,
    *,
    char_map: PathLike | None = None,
    report: PathLike | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Score a model on lines with known text, and write an HTML `report` if one is named."""
    [result] = evaluate_all(
        [model], eval_listfile, char_map=char_map, report=report, threads=threads
    )
    return result


def evaluate_all(
    models: Sequence[Model | PathLike],
    source: Source,
    *,
    traineddata: PathLike | None = None,
    char_map: PathLike | None = None,
    report: PathLike | None = None,
    threads: int | None = None,
    max_image_mb: float | None = None,
    as_tesseract: str | None = None,
) -> list[Evaluation]:
    """The report is about the last model, with the first as its baseline."""
    minstd = uses_minstd(as_tesseract)
    loaded = [runnable_model(model, traineddata) for model in models]
    with Workers(threads) as workers:
        corpus = load_corpus(source, workers, CharacterMap.read(char_map), ImageCache(max_image_mb))
        require_lines(corpus)
        if report:
            files = [model for model in models if not isinstance(model, Model)]
            require_not_input(Path(report), [*files, *corpus.intake.inputs])
        if corpus.rejected:
            log.warning(
                "%d left out:%s", len(corpus.rejected), describe_rejections(corpus.rejected)
            )
        results = [_evaluate(model, corpus, workers, minstd) for model in loaded]
    if report:
        names = ["a model" if isinstance(model, Model) else str(model) for model in models]
        baseline = (
            {f"CER of {Path(names[0]).name}": f"{results[0].cer:.2f} %"} if len(models) > 1 else {}
        )
        options = {"model": " ".join(names), "eval_listfile": corpus.intake.name}
        write_page(Path(report), Path(names[-1]).name, [
            sections.headline(results[-1], baseline),
            sections.errors(results[-1], None),
            sections.worst_lines(results[-1], corpus),
            sections.rejections(corpus.rejected),
            sections.provenance("eval", options),
        ])  # fmt: skip
    return results


def _evaluate(model: Model, corpus: Corpus, workers: Workers, minstd: bool) -> Evaluation:
    if unknown := unknown_characters(corpus, model.alphabet):
        log.info(
            "The model lacks these characters, which count as errors:%s",
            name_characters(unknown, 10),
        )
    recogniser = Recogniser(model, workers, minstd=minstd)
    scores = score_lines(recogniser, model.alphabet, corpus, range(len(corpus)))
    return Evaluation(scores, corpus.rejected)
