"""Runs a network on line images as `tesseract --psm 13` does, but in batches."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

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
from ocrtrain.runtime.workers import Workers
from ocrtrain.tesseract.installed import find_model

# Below this mean confidence Tesseract tries the line again, inverted.
_INVERT_BELOW = 0.7
# Output probabilities that are held at once, which bounds memory with a large alphabet.
_CHUNK_VALUES = 20_000_000


class _Scaled(NamedTuple):
    pixels: Pixels
    original_width: int
    sample: Sample | None  # None if it is too small to give one step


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
        for outputs in self._chunks(images):
            yield from self._workers.map(lambda line: reading_of(line, self.decoder), outputs)

    def outputs(self, images: Iterable[Callable[[], Pixels]]) -> Iterator[LineOutputs]:
        return itertools.chain.from_iterable(self._chunks(images))

    def _chunks(self, images: Iterable[Callable[[], Pixels]]) -> Iterator[list[LineOutputs]]:
        """Images are loaded by the workers, a little ahead of their turn."""
        size = max(
            1, min(48 * self._workers.count, _CHUNK_VALUES // (400 * self._model.alphabet.classes))
        )
        scaled = self._workers.ahead(self._load, images, depth=size)
        while chunk := list(itertools.islice(scaled, size)):
            outputs = self._run(chunk, [line.sample for line in chunk])
            doubtful = [i for i, line in enumerate(outputs) if _confidence(line) < _INVERT_BELOW]
            again = [chunk[i] for i in doubtful]
            inverted = self._run(again, [self._sample(255 - line.pixels) for line in again])
            for i, other in zip(doubtful, inverted, strict=True):
                outputs[i] = max(outputs[i], other, key=_confidence)
            yield outputs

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

    def _run(self, lines: Sequence[_Scaled], samples: Sequence[Sample | None]) -> list[LineOutputs]:
        found = iter(self._engine.probabilities(list(filter(None, samples)), self._rounded))
        nothing = np.zeros((0, self._model.alphabet.classes), np.float32)
        probabilities = [next(found) if sample else nothing for sample in samples]
        return self._workers.map(self._kept, zip(lines, probabilities, strict=True))

    def _kept(self, pair: tuple[_Scaled, Floats]) -> LineOutputs:
        line, probabilities = pair
        step_width = self._strides[1] * line.original_width / line.pixels.shape[1]
        return LineOutputs.of(probabilities, self._model.alphabet.null, step_width)


def _confidence(outputs: LineOutputs) -> float:
    """Tesseract's measure: the mean over the steps at which something is read, in 127ths."""
    best = outputs.chances[outputs.codes[:, 0] != outputs.codes[:, -1], 0]
    return float(np.floor(127 * best).mean() / 127) if len(best) else 0
