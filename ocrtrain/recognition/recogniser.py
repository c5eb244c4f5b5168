"""Runs a network on line images as `tesseract --psm 13` does, but in batches."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.data.audit import input_form
from ocrtrain.data.batch import Sample
from ocrtrain.engines.choose import cpu_engine
from ocrtrain.engines.interface import Engine
from ocrtrain.formats.models import load_model
from ocrtrain.images.preparation import normalise_contrast, scale_for
from ocrtrain.network.layers import require_runnable, strides
from ocrtrain.network.model import Model, quantise_pixels
from ocrtrain.recognition.decoding import Decoder, Reading, reading_of
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.recognition.tesseract_decoder import TesseractDecoder as ChosenDecoder
from ocrtrain.runtime.files import PathLike
from ocrtrain.runtime.workers import Result, Workers
from ocrtrain.tesseract.installed import find_model

# Below this mean confidence Tesseract tries the line again, inverted.
_INVERT_BELOW = 0.7
# Output probabilities that are held at once, which bounds memory with a large alphabet.
_CHUNK_VALUES = 20_000_000


class _Scaled(NamedTuple):
    pixels: Pixels
    original_width: int
    sample: Sample | None  # None if it is too small to give one step


class _Attempt(NamedTuple, Generic[Result]):
    result: Result
    confidence: float


def runnable_model(model: Model | PathLike, traineddata: PathLike | None = None) -> Model:
    """Both may name an installed language."""
    traineddata = traineddata and find_model(traineddata)
    loaded = model if isinstance(model, Model) else load_model(find_model(model), traineddata)
    require_runnable(loaded.network, "The model" if isinstance(model, Model) else model)
    return loaded


class Recogniser:
    def __init__(
        self,
        model: Model,
        workers: Workers,
        engine: Engine | None = None,
        minstd: bool = False,
        *,
        rounded: bool = False,
    ) -> None:
        """An `engine` that is given must already hold the model's weights.

        `rounded` is faster, but may settle a near tie otherwise than `tesseract` does.
        """
        require_runnable(model.network, "The model")
        self._model, self._workers, self._rounded = model, workers, rounded
        self._engine = engine or cpu_engine(model, workers, minstd=minstd)
        self._form, self._strides = input_form(model.network), strides(model.network)
        self.decoder: Decoder = ChosenDecoder(model.alphabet)

    def read(self, images: Iterable[Callable[[], Pixels]]) -> Iterator[Reading]:
        """As `tesseract` reads them, but with no dictionary."""
        return self._finished(images, lambda outputs: reading_of(outputs, self.decoder))

    def outputs(self, images: Iterable[Callable[[], Pixels]]) -> Iterator[LineOutputs]:
        return self._finished(images, lambda outputs: outputs)

    def _finished(
        self, images: Iterable[Callable[[], Pixels]], finish: Callable[[LineOutputs], Result]
    ) -> Iterator[Result]:
        """Images are loaded by the workers, a little ahead of their turn."""
        size = max(
            1, min(48 * self._workers.count, _CHUNK_VALUES // (400 * self._model.alphabet.classes))
        )
        scaled = self._workers.ahead(self._load, images, depth=size)
        while chunk := list(itertools.islice(scaled, size)):
            tried = self._run(dict(enumerate(chunk)), finish)
            inverted = {
                i: line._replace(sample=self._sample(255 - line.pixels))
                for i, line in enumerate(chunk)
                if tried[i].confidence < _INVERT_BELOW
            }
            for i, other in self._run(inverted, finish).items():
                tried[i] = max(tried[i], other, key=lambda attempt: attempt.confidence)
            yield from (tried[i].result for i in range(len(chunk)))

    def _load(self, image: Callable[[], Pixels]) -> _Scaled:
        pixels = image()
        scaled = scale_for(pixels, self._form)
        return _Scaled(scaled, pixels.shape[1], self._sample(scaled))

    def _sample(self, scaled: Pixels) -> Sample | None:
        image = normalise_contrast(scaled, self._form)
        if image.shape[0] < self._strides[0] or image.shape[1] < self._strides[1]:
            return None
        return Sample(
            quantise_pixels(image) if self._model.is_int else image, self._model.noise_seed
        )

    def _run(
        self, lines: dict[int, _Scaled], finish: Callable[[LineOutputs], Result]
    ) -> dict[int, _Attempt[Result]]:
        samples = {key: line.sample for key, line in lines.items() if line.sample}
        keys, attempts = list(samples), {}

        def keep(key: int, probabilities: Floats) -> None:
            step_width = self._strides[1] * lines[key].original_width / lines[key].pixels.shape[1]
            outputs = LineOutputs.of(probabilities, self._model.alphabet.null, step_width)
            attempts[key] = _Attempt(finish(outputs), _confidence(outputs))

        for key in lines.keys() - samples:
            keep(key, np.zeros((0, self._model.alphabet.classes), np.float32))
        self._engine.probabilities(
            list(samples.values()), self._rounded, lambda index, found: keep(keys[index], found)
        )
        return attempts


def _confidence(outputs: LineOutputs) -> float:
    """Tesseract's measure: the mean over the steps at which something is read, in 127ths."""
    best = outputs.chances[outputs.codes[:, 0] != outputs.codes[:, -1], 0]
    return float(np.floor(127 * best).mean() / 127) if len(best) else 0
