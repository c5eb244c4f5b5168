"""`recognize`: reads line images with a model."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.engines.noise import uses_minstd
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.formats.tesseract.config import note_overruling_settings
from ocrtrain.images.loading import decode, from_pillow, too_wide
from ocrtrain.images.rows import has_several_rows
from ocrtrain.network.model import Model
from ocrtrain.options import checked
from ocrtrain.recognition.decoding import Reading
from ocrtrain.recognition.recogniser import Recogniser, runnable_model
from ocrtrain.runtime.files import PathLike, read_bytes
from ocrtrain.runtime.workers import Workers
from ocrtrain.scans.pdf import looks_like_pdf

ImageLike = PathLike | Image.Image | Pixels

_LEAST_PAGE_SIDE = 200


@checked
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
    note_overruling_settings(model)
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
    advice = f"`recognize` takes images of single lines. Use `ocrtrain read {name} --output BASE`."
    if isinstance(image, str | os.PathLike) and looks_like_pdf(Path(image)):
        raise DataError(f"{name}: this is a PDF, and {advice}")
    if isinstance(image, Image.Image):
        pixels = decode(from_pillow(image), name)
    else:
        pixels = decode(image if isinstance(image, np.ndarray) else read_bytes(Path(image)), name)
    if problem := too_wide(pixels.shape[1], pixels.shape[0]):
        raise DataError(f"{name}: the image is too wide: {problem}. Cut it into shorter lines.")
    if min(pixels.shape[:2]) >= _LEAST_PAGE_SIDE and has_several_rows(pixels):
        raise DataError(f"{name}: this is a whole page, and {advice}")
    return pixels
