"""The endless, shuffled and augmented order in which lines are trained on.

Sample n depends only on the seed and on n, so a resumed run continues the same stream.
"""

import functools
import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ocrtrain.arrays import Integers, Pixels
from ocrtrain.data.audit import input_form
from ocrtrain.data.batch import Sample
from ocrtrain.data.batching import Batching
from ocrtrain.data.corpus import Corpus
from ocrtrain.errors import DataError
from ocrtrain.images.loading import to_grey
from ocrtrain.images.preparation import InputForm, prepare
from ocrtrain.network.layers import Layer, strides
from ocrtrain.runtime.workers import Task, Workers
from ocrtrain.text.alphabet import Alphabet, steps_needed
from ocrtrain.text.order import to_visual

_AUGMENTED_SHARE, _PHOTOGRAPHED_SHARE = 0.85, 0.6
_SHUFFLE, _SAMPLE, _ARRANGE = range(3)


class LineMaker(Protocol):
    def line(self, random: np.random.Generator) -> tuple[Pixels, str, str]:
        """A fresh line: its image, its text, which may be empty, and a name for its source."""


class Example(NamedTuple):
    sample: Sample
    text: str
    source: str


class Part(NamedTuple):
    """A batch or a piece of one: the stream up to position `end`, or one rank's share of that."""

    examples: dict[int, Example]  # by position
    end: int

    def before(self, limit: int) -> list[Example]:
        return [example for position, example in self.examples.items() if position < limit]


@dataclass(frozen=True)
class Stream:
    network: Layer
    alphabet: Alphabet
    seed: int
    corpus: Corpus | None
    # `rendered_share` of the samples come fresh from this.
    generator: LineMaker | None = None
    rendered_share: float = 0
    # How often each line of the corpus comes in a pass, if not once.
    repeats: Integers | None = None
    augment: bool = True
    # Real lines are augmented as photos, and rendered ones are photos already.
    photos: bool = False
    shuffle: bool = True
    rotate: bool = False

    def parts(
        self, start: int, batching: Batching, workers: Workers, rank: int = 0, ranks: int = 1
    ) -> Iterator[Part]:
        def own(cuts: list[int]) -> list[range]:
            return [range(a + (rank - a) % ranks, b, ranks) for a, b in itertools.pairwise(cuts)]

        def begin(positions: range) -> list[Task[Example]]:
            return [workers.start_when_idle(self.example, number) for number in positions]

        # Each part that is handed out starts a part of the next window, so that the work is spread.
        coming = (part for cuts in batching.windows(start) for part in own(cuts))
        begun: deque[list[Task[Example]]] = deque()
        for cuts in batching.windows(start):
            window = own(cuts)
            begun.extend(map(begin, itertools.islice(coming, max(0, len(window) - len(begun)))))
            pool = [workers.result(task) for _ in window for task in begun.popleft()]
            # An LSTM step is fastest when all its lines are still running.
            pool.sort(key=lambda example: example.sample.image.shape[1])
            arrangement = self._random(_ARRANGE, cuts[0]).permutation(len(window))
            dealt = dict(zip((n for i in arrangement for n in window[i]), pool, strict=True))
            for positions, end in zip(window, cuts[1:], strict=True):
                if end > start:
                    begun.append(begin(next(coming)))
                    yield Part({n: dealt[n] for n in positions if n >= start}, end)

    def example(self, number: int) -> Example:
        random = self._random(_SAMPLE, number)
        # Rendered samples are spread evenly, so that passes over the real lines stay whole.
        rendered_before = int(number * self.rendered_share)
        if self.generator and (
            not self.corpus or int((number + 1) * self.rendered_share) > rendered_before
        ):
            return self._rendered(self.generator, random)
        if not self.corpus:
            raise ValueError("a stream needs lines or a renderer")
        count = len(self._one_pass)
        epoch, position = divmod(number - rendered_before, count)
        if self.shuffle:
            position = _order(self.seed, epoch, count)[position]
        index = int(self._one_pass[position])
        line, pixels = self.corpus.line(index), self.corpus.pixels(index)
        if self.corpus.table["light_on_dark"][index]:
            pixels = 255 - pixels
        labels = self.alphabet.encode(line.visual()) or []
        sample = self._sample(pixels, labels, random, self.augment)
        # The audit has shown that the unchanged image has room for its text.
        sample = sample or self._sample(pixels, labels, random, augmented=False)
        if not sample:
            raise ValueError(f"{line.source} passed the audit but has no room for its text")
        return Example(sample, line.text, line.source)

    @functools.cached_property
    def _one_pass(self) -> Integers:
        indices = np.arange(len(self.corpus or ()))
        return indices if self.repeats is None else np.repeat(indices, self.repeats)

    @functools.cached_property
    def _form_and_strides(self) -> tuple[InputForm, tuple[int, int]]:
        return input_form(self.network), strides(self.network)

    def _rendered(self, generator: LineMaker, random: np.random.Generator) -> Example:
        for _ in range(100):
            pixels, text, font = generator.line(random)
            labels = self.alphabet.encode(to_visual(text))
            augmented = self.augment and not self.photos
            if labels is not None and (sample := self._sample(pixels, labels, random, augmented)):
                return Example(sample, text, font)
        raise DataError(
            "Rendered lines have too few steps for their text: the network pools too hard, or is "
            "too low. Use a --net_spec with less pooling across, such as Mp3,2."
        )

    def _sample(
        self, pixels: Pixels, labels: list[int], random: np.random.Generator, augmented: bool
    ) -> Sample | None:
        form, (down, across) = self._form_and_strides
        if augmented:
            from ocrtrain.images.augmentation import augment, augment_as_photo  # need numba

            if self.photos and random.random() < _PHOTOGRAPHED_SHARE:
                pixels = augment_as_photo(to_grey(pixels), random)
            elif random.random() < _AUGMENTED_SHARE:
                height = form.scaled_height(len(pixels))
                pixels = augment(pixels if form.colour else to_grey(pixels), height, random)
        if self.rotate and random.random() < 0.5:
            pixels = pixels[::-1, ::-1]
        image = prepare(pixels, form)
        if image.shape[1] // across < steps_needed(labels) or len(image) < down:
            return None
        return Sample(image, int(random.integers(2**31)), np.array(labels, np.int64))

    def _random(self, purpose: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose, number])


@functools.lru_cache(maxsize=4)
def _order(seed: int, epoch: int, count: int) -> Integers:
    return np.random.default_rng([seed, _SHUFFLE, epoch]).permutation(count)
