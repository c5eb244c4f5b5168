"""The endless, shuffled and augmented order in which lines are trained on.

Sample n depends only on the seed and on n, so a resumed run continues the same stream.
"""

import functools
import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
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
from ocrtrain.network.model import quantise_pixels
from ocrtrain.runtime.workers import Task, Workers
from ocrtrain.text.alphabet import Alphabet, steps_needed
from ocrtrain.text.order import to_visual

_AUGMENTED_SHARE, _PHOTOGRAPHED_SHARE = 0.85, 0.6
_SHUFFLE, _SAMPLE, _ARRANGE = range(3)
_REMEMBERED_LINES = 20_000


class LineMaker(Protocol):
    def line(self, random: np.random.Generator) -> tuple[Pixels, str, str]:
        """A fresh line: its image, its text, which may be empty, and a name for its source."""


class Example(NamedTuple):
    sample: Sample
    text: str
    source: str
    # The same whenever this image comes with this text. None if the text cannot be wrong, as that
    # of a rendered line. Training leaves out samples with a key if their text is not their image's.
    key: str | None = None
    # Its number in the intake of the corpus, if it comes from there.
    number: int | None = None


class Part(NamedTuple):
    """This rank's share of a batch, or of a piece of one, which ends at position `end`."""

    examples: dict[int, Example]  # by position
    end: int

    def before(self, limit: int) -> list[Example]:
        return [example for position, example in self.examples.items() if position < limit]


class _Truth(NamedTuple):
    text: str
    source: str
    labels: Integers
    steps_needed: int
    # Of a line of the corpus. For the last two, see `Example`.
    light_on_dark: bool = False
    key: str | None = None
    number: int | None = None

    @staticmethod
    def of(text: str, source: str, labels: list[int]) -> "_Truth":
        return _Truth(text, source, np.array(labels, np.int64), steps_needed(labels))


@dataclass(frozen=True)
class Stream:
    network: Layer
    alphabet: Alphabet
    seed: int
    corpus: Corpus | None
    # `rendered_share` of the samples come fresh from this.
    generator: LineMaker | None = None
    rendered_share: float = 0
    # False if the generator's lines are scans, whose texts may be wrong.
    generator_renders: bool = True
    # How often each line of the corpus comes in a pass, if not once.
    repeats: Integers | None = None
    augment: bool = True
    # Real lines are made to look photographed. The renderer does that to its lines itself.
    photos: bool = False
    shuffle: bool = True
    rotate: bool = False
    # Images are as an int model sees them: rounded, and clipped at the levels of ink and paper.
    as_int: bool = False

    def parts(
        self, start: int, batching: Batching, workers: Workers, rank: int = 0, ranks: int = 1
    ) -> Iterator[Part]:
        def own(cuts: list[int]) -> list[range]:
            return [range(a + (rank - a) % ranks, b, ranks) for a, b in itertools.pairwise(cuts)]

        def begin(positions: range) -> list[Task[Example]]:
            return [workers.start_when_idle(self.example, number) for number in positions]

        # Whenever a part is handed out, one of the next window is begun. That spreads the work.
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
        # Rendered samples are spread evenly, so that passes over the real lines stay whole.
        rendered_before = int(number * self.rendered_share)
        if self.generator and (
            not self.corpus or int((number + 1) * self.rendered_share) > rendered_before
        ):
            return self._rendered(self.generator, number)
        epoch, position = divmod(number - rendered_before, len(self._one_pass))
        if self.shuffle:
            position = _order(self.seed, epoch, len(self._one_pass))[position]
        index = self._one_pass.item(position)
        truth, pixels = self._truth_of(index), self._real.pixels(index)
        if truth.light_on_dark:
            pixels = 255 - pixels
        sample = self._sample(pixels, truth, number, self.augment)
        # The audit has shown that the unchanged image has room for its text.
        sample = sample or self._sample(pixels, truth, number, augmented=False)
        if not sample:
            raise ValueError(f"{truth.source} passed the audit but has no room for its text")
        return Example(sample, truth.text, truth.source, truth.key, truth.number)

    @functools.cached_property
    def _real(self) -> Corpus:
        if not self.corpus:
            raise ValueError("a stream needs lines or a renderer")
        return self.corpus

    @functools.cached_property
    def _one_pass(self) -> Integers:
        indices = np.arange(len(self._real))
        return indices if self.repeats is None else np.repeat(indices, self.repeats)

    @functools.cached_property
    def _truth_of(self) -> Callable[[int], _Truth]:
        return functools.lru_cache(_REMEMBERED_LINES)(
            functools.partial(_real_truth, self._real, self.alphabet)
        )

    @functools.cached_property
    def _form_and_strides(self) -> tuple[InputForm, tuple[int, int]]:
        return input_form(self.network), strides(self.network)

    def _rendered(self, generator: LineMaker, number: int) -> Example:
        random, augmented = self._random(_SAMPLE, number), self.augment and not self.photos
        for _ in range(100):
            pixels, text, font = generator.line(random)
            if (labels := self.alphabet.encode(to_visual(text))) is not None:
                truth = _Truth.of(text, font, labels)
                if sample := self._sample(pixels, truth, number, augmented):
                    key = None if self.generator_renders else f"{font}\n{text}"
                    return Example(sample, text, font, key)
        raise DataError(
            "Rendered lines have too few steps for their text: the network pools too hard, or is "
            "too low. Use a --net_spec with less pooling across, such as Mp3,2."
        )

    def _sample(self, pixels: Pixels, truth: _Truth, number: int, augmented: bool) -> Sample | None:
        form, (down, across) = self._form_and_strides
        # Python's generator is far quicker to seed than numpy's.
        chance = Random(self.seed << 64 | number)
        if augmented:
            from ocrtrain.images.augmentation import augment, augment_as_photo  # need numba

            if self.photos and chance.random() < _PHOTOGRAPHED_SHARE:
                pixels = augment_as_photo(to_grey(pixels), self._random(_SAMPLE, number))
            elif chance.random() < _AUGMENTED_SHARE:
                height, seed = form.scaled_height(len(pixels)), chance.getrandbits(32)
                pixels = augment(pixels if form.colour else to_grey(pixels), height, seed)
        if self.rotate and chance.random() < 0.5:
            pixels = pixels[::-1, ::-1]
        image = prepare(pixels, form)
        # An empty text needs a step too: the kernels cannot take a line that has none.
        if image.shape[1] // across < max(1, truth.steps_needed) or len(image) < down:
            return None
        image = quantise_pixels(image) if self.as_int else image
        return Sample(image, chance.getrandbits(31), truth.labels)

    def _random(self, purpose: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose, number])


def _real_truth(corpus: Corpus, alphabet: Alphabet, index: int) -> _Truth:
    line, row = corpus.line(index), corpus.table[index]
    return _Truth.of(line.text, line.source, alphabet.encode(line.visual()) or [])._replace(
        light_on_dark=bool(row["light_on_dark"]),
        key=f"{row['digest']:x}-{row['text_hash']:x}",
        number=int(row["number"]),
    )


@functools.lru_cache(maxsize=4)
def _order(seed: int, epoch: int, count: int) -> Integers:
    return np.random.default_rng([seed, _SHUFFLE, epoch]).permutation(count)
