"""The endless, shuffled and augmented order in which lines are trained on.

Sample n depends only on the seed and on n, so a resumed run continues the same stream.
"""

import functools
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from ocrtrain.arrays import Floats, Integers, Pixels
from ocrtrain.compiled.availability import compiled_or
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

if TYPE_CHECKING:
    from ocrtrain.images import augmentation
else:  # Without numba, no stream augments.
    augmentation = compiled_or("ocrtrain.images.augmentation", None)

_AUGMENTED_SHARE, _PHOTOGRAPHED_SHARE = 0.85, 0.6
_SHUFFLE, _SAMPLE, _ARRANGE = range(3)
_REMEMBERED_LINES = 20_000
# More would take the GIL less often, but would fill the gaps between passes less evenly.
_LINES_IN_A_TASK = 2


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
    def of(text: str, source: str, labels: list[int], **others: Any) -> "_Truth":
        return _Truth(text, source, np.array(labels, np.int64), steps_needed(labels), **others)


class _Drawn(NamedTuple):
    """A line, and all that chance has decided about it."""

    pixels: Pixels
    truth: _Truth
    # The seed for `augment`, or None.
    variation: int | None
    noise_seed: int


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

        def begin(positions: range) -> list[Task[list[Example]]]:
            starts = range(0, len(positions), _LINES_IN_A_TASK)
            runs = (positions[at : at + _LINES_IN_A_TASK] for at in starts)
            return [workers.start_when_idle(self.examples, run) for run in runs]

        # Whenever a part is handed out, one of the next window is begun. That spreads the work.
        coming = (part for cuts in batching.windows(start) for part in own(cuts))
        begun: deque[list[Task[list[Example]]]] = deque()
        for cuts in batching.windows(start):
            window = own(cuts)
            begun.extend(map(begin, itertools.islice(coming, max(0, len(window) - len(begun)))))
            tasks = [task for _ in window for task in begun.popleft()]
            pool = [example for task in tasks for example in workers.result(task)]
            # An LSTM step is fastest when all its lines are still running.
            pool.sort(key=lambda example: example.sample.image.shape[1])
            arrangement = self._random(_ARRANGE, cuts[0]).permutation(len(window))
            dealt = dict(zip((n for i in arrangement for n in window[i]), pool, strict=True))
            for positions, end in zip(window, cuts[1:], strict=True):
                if end > start:
                    begun.append(begin(next(coming)))
                    yield Part({n: dealt[n] for n in positions if n >= start}, end)

    def examples(self, numbers: Iterable[int]) -> list[Example]:
        attempts = [self._attempts(number) for number in numbers]
        examples = self._prepared([next(each) for each in attempts])
        return [
            example or self._first_with_room(others)
            for example, others in zip(examples, attempts, strict=True)
        ]

    def _first_with_room(self, attempts: Iterator[_Drawn]) -> Example:
        while not (example := self._prepared([next(attempts)])[0]):
            pass
        return example

    def _attempts(self, number: int) -> Iterator[_Drawn]:
        """One after another, until a line has room for its text. They end with an error."""
        # Rendered samples are spread evenly, so that passes over the real lines stay whole.
        rendered_before = int(number * self.rendered_share)
        if self.generator and (
            not self.corpus or int((number + 1) * self.rendered_share) > rendered_before
        ):
            return self._rendered(self.generator, number)
        return self._stored(number - rendered_before, number)

    def _stored(self, stored_before: int, number: int) -> Iterator[_Drawn]:
        epoch, position = divmod(stored_before, len(self._one_pass))
        if self.shuffle:
            position = _order(self.seed, epoch, len(self._one_pass)).item(position)
        index = self._one_pass.item(position)
        truth, pixels = self._truth_of(index), self._real.pixels(index)
        if truth.light_on_dark:
            pixels = 255 - pixels
        yield self._draw(pixels, truth, number, self.augment)
        # The audit has shown that the unchanged image has room for its text.
        yield self._draw(pixels, truth, number, augmented=False)
        raise ValueError(f"{truth.source} passed the audit but has no room for its text")

    def _rendered(self, generator: LineMaker, number: int) -> Iterator[_Drawn]:
        random, augmented = self._random(_SAMPLE, number), self.augment and not self.photos
        for _ in range(100):
            pixels, text, font = generator.line(random)
            if (labels := self.alphabet.encode(to_visual(text))) is not None:
                key = None if self.generator_renders else f"{font}\n{text}"
                yield self._draw(pixels, _Truth.of(text, font, labels, key=key), number, augmented)
        raise DataError(
            "Rendered lines have too few steps for their text: the network pools too hard, or is "
            "too low. Use a --net_spec with less pooling across, such as Mp3,2."
        )

    def _draw(self, pixels: Pixels, truth: _Truth, number: int, augmented: bool) -> _Drawn:
        # Python's generator is far quicker to seed than numpy's.
        chance, variation = Random(self.seed << 64 | number), None
        if augmented and self.photos and chance.random() < _PHOTOGRAPHED_SHARE:
            pixels = augmentation.augment_as_photo(to_grey(pixels), self._random(_SAMPLE, number))
        elif augmented and chance.random() < _AUGMENTED_SHARE:
            variation = chance.getrandbits(32)
        if self.rotate and chance.random() < 0.5:
            pixels = pixels[::-1, ::-1]
        return _Drawn(pixels, truth, variation, noise_seed=chance.getrandbits(31))

    def _prepared(self, lines: Sequence[_Drawn]) -> list[Example | None]:
        """None for a line that has no room for its text."""
        form, pixels = self._form, [line.pixels for line in lines]
        if self.augment:
            images = augmentation.augment_and_prepare(pixels, [x.variation for x in lines], form)
        else:
            images = [prepare(each, form) for each in pixels]
        return list(map(self._example, lines, images))

    def _example(self, line: _Drawn, image: Floats) -> Example | None:
        truth, (down, across) = line.truth, self._strides
        # An empty text needs a step too: the kernels cannot take a line that has none.
        if image.shape[1] // across < max(1, truth.steps_needed) or len(image) < down:
            return None
        image = quantise_pixels(image) if self.as_int else image
        sample = Sample(image, line.noise_seed, truth.labels)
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
    def _form(self) -> InputForm:
        return input_form(self.network)

    @functools.cached_property
    def _strides(self) -> tuple[int, int]:
        return strides(self.network)

    def _random(self, purpose: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose, number])


def _real_truth(corpus: Corpus, alphabet: Alphabet, index: int) -> _Truth:
    line, row = corpus.line(index), corpus.table[index]
    return _Truth.of(
        line.text,
        line.source,
        alphabet.encode(line.visual()) or [],
        light_on_dark=bool(row["light_on_dark"]),
        key=f"{int(row['digest']):x}-{int(row['text_hash']):x}",
        number=int(row["number"]),
    )


@functools.lru_cache(maxsize=4)
def _order(seed: int, epoch: int, count: int) -> Integers:
    return np.random.default_rng([seed, _SHUFFLE, epoch]).permutation(count)
