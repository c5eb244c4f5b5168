"""Reads line images as `tesseract --psm 13` does, but in batches and with no dictionary."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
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
from ocrtrain.pages.installed import find_model
from ocrtrain.recognition.decoding import Decoder
from ocrtrain.runtime.files import PathLike
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.normalise import normalise
from ocrtrain.text.order import logical_positions

# Below this mean confidence Tesseract tries the line again, inverted.
_INVERT_BELOW = 0.7
# Output probabilities that are held at once, which bounds memory with a large alphabet.
_CHUNK_VALUES = 20_000_000


class Character(NamedTuple):
    text: str
    # From 0 to 1.
    confidence: float
    # Where the network signalled it, in pixels of the image as given. This is within a letter's
    # width of the ink, and usually narrower.
    left: int
    right: int


@dataclass(frozen=True)
class Reading:
    # Both in logical order.
    text: str
    characters: list[Character]
    confidence: float
    # Internal: the unichar ids from left to right.
    _symbols: list[int] = field(default_factory=list, repr=False)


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
        self, model: Model, workers: Workers, engine: Engine | None = None, minstd: bool = False
    ) -> None:
        """An `engine` that is given must already hold the model's weights."""
        require_runnable(model.network, "The model")
        self._model, self._workers = model, workers
        self._engine = engine or cpu_engine(model, workers, minstd=minstd)
        self._form, self._strides = input_form(model.network), strides(model.network)
        self._decoder = Decoder(model.alphabet)

    def read(self, images: Iterable[Callable[[], Pixels]]) -> Iterator[Reading]:
        return (reading for reading, _ in self.read_with_outputs(images))

    def read_with_outputs(
        self, images: Iterable[Callable[[], Pixels]]
    ) -> Iterator[tuple[Reading, Floats]]:
        """Images are loaded by the workers, a little ahead of their turn."""
        size = max(
            1, min(48 * self._workers.count, _CHUNK_VALUES // (400 * self._model.alphabet.classes))
        )
        scaled = self._workers.ahead(self._load, images, depth=size)
        while chunk := list(itertools.islice(scaled, size)):
            outputs = self._run([line.sample for line in chunk])
            doubtful = [
                i for i, output in enumerate(outputs) if self._confidence(output) < _INVERT_BELOW
            ]
            inverted = self._run([self._sample(255 - chunk[i].pixels) for i in doubtful])
            for i, output in zip(doubtful, inverted, strict=True):
                outputs[i] = max(outputs[i], output, key=self._confidence)
            pairs = zip(chunk, outputs, strict=True)
            readings = self._workers.map(lambda pair: self._reading(*pair), pairs)
            yield from zip(readings, outputs, strict=True)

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

    def _run(self, samples: Sequence[Sample | None]) -> list[Floats]:
        outputs = iter(self._engine.probabilities([sample for sample in samples if sample]))
        nothing = np.zeros((0, self._model.alphabet.classes), np.float32)
        return [next(outputs) if sample else nothing for sample in samples]

    def _confidence(self, output: Floats) -> float:
        best = output.argmax(axis=1)
        inked = np.flatnonzero(best != self._model.alphabet.null)
        return float(np.floor(127 * output[inked, best[inked]]).mean() / 127) if len(inked) else 0

    def _reading(self, line: _Scaled, output: Floats) -> Reading:
        decoded, symbols = self._decoder.decode(output), self._model.alphabet.symbols
        step = self._strides[1] * line.original_width / line.pixels.shape[1]
        visual = [
            Character(symbols[symbol], confidence, int(first * step), round((last + 1) * step))
            for symbol, first, last, confidence in decoded
        ]
        characters: list[Character] = []
        for position in logical_positions("".join(c.text[0] for c in visual)):
            # Tesseract joins words with single spaces.
            if visual[position].text != " " or (characters and characters[-1].text != " "):
                characters.append(visual[position])
        if characters and characters[-1].text == " ":
            characters.pop()
        return Reading(
            normalise("".join(character.text for character in characters)),
            characters,
            sum(c.confidence for c in characters) / len(characters) if characters else 0.0,
            [item.symbol for item in decoded],
        )
