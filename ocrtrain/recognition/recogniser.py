"""Runs a network on line images as `tesseract --psm 13` does, but in batches."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.data.audit import input_form
from ocrtrain.data.batch import Sample
from ocrtrain.engines.choose import cpu_engine
from ocrtrain.engines.interface import Engine
from ocrtrain.formats.models import load_model
from ocrtrain.images.preparation import normalise_contrast, scale_and_prepare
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


class _Attempt(NamedTuple):
    outputs: LineOutputs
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
            yield from self._chunk_finished(chunk, finish)

    def _chunk_finished(
        self, lines: list[_Scaled], finish: Callable[[LineOutputs], Result]
    ) -> list[Result]:
        results: dict[int, Result] = {}
        doubtful: dict[int, _Attempt] = {}

        def after_first(number: int, attempt: _Attempt) -> None:
            if attempt.confidence < _INVERT_BELOW:
                doubtful[number] = attempt
            else:
                results[number] = finish(attempt.outputs)

        def after_second(number: int, attempt: _Attempt) -> None:
            better = max(doubtful[number], attempt, key=lambda each: each.confidence)
            results[number] = finish(better.outputs)

        self._run(dict(enumerate(lines)), after_first)
        self._run({n: self._inverted(lines[n]) for n in sorted(doubtful)}, after_second)
        return [results[number] for number in range(len(lines))]

    def _load(self, image: Callable[[], Pixels]) -> _Scaled:
        pixels = image()
        scaled, prepared = scale_and_prepare(pixels, self._form)
        return _Scaled(scaled, pixels.shape[1], self._sample(prepared))

    def _inverted(self, line: _Scaled) -> _Scaled:
        return line._replace(sample=self._sample(normalise_contrast(255 - line.pixels, self._form)))

    def _sample(self, image: Floats) -> Sample | None:
        if image.shape[0] < self._strides[0] or image.shape[1] < self._strides[1]:
            return None
        return Sample(
            quantise_pixels(image) if self._model.is_int else image, self._model.noise_seed
        )

    def _run(self, lines: dict[int, _Scaled], then: Callable[[int, _Attempt], None]) -> None:
        """`then` is called for each line, on the thread that has read it."""
        samples = {key: line.sample for key, line in lines.items() if line.sample}
        keys = list(samples)

        def hand_on(key: int, probabilities: Floats) -> None:
            step_width = self._strides[1] * lines[key].original_width / lines[key].pixels.shape[1]
            outputs = LineOutputs.of(probabilities, self._model.alphabet.null, step_width)
            then(key, _Attempt(outputs, _confidence(outputs)))

        for key in lines.keys() - samples:
            hand_on(key, np.zeros((0, self._model.alphabet.classes), np.float32))
        self._engine.probabilities(
            list(samples.values()), self._rounded, lambda index, found: hand_on(keys[index], found)
        )


def _confidence(outputs: LineOutputs) -> float:
    """Tesseract's measure: the mean over the steps at which something is read, in 127ths."""
    best = outputs.chances[outputs.codes[:, 0] != outputs.codes[:, -1], 0]
    return float(np.floor(127 * best).mean() / 127) if len(best) else 0
