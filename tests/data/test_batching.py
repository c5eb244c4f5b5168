import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ocrtrain.data.batching import LARGEST_PART, Batching
from ocrtrain.data.corpus import load_corpus
from ocrtrain.data.line import Line
from ocrtrain.data.stream import Stream
from tests.support import random_model

BATCHINGS = st.one_of(
    st.builds(Batching, st.integers(1, 1700)),
    st.builds(Batching, st.sampled_from([1, 2, 4, 8]), st.just((768, 1536, 3072))),
)


def cuts_from(batching, start, end):
    windows = itertools.takewhile(lambda cuts: cuts[0] < end, batching.windows(start))
    return list(windows)


@given(BATCHINGS, st.integers(0, 4000))
def test_windows_are_the_same_from_any_start_and_cut_at_the_end_of_each_batch(batching, start):
    whole = cuts_from(batching, 0, 5000)
    assert cuts_from(batching, start, 5000) == [cuts for cuts in whole if cuts[-1] > start]
    assert all(a[-1] == b[0] for a, b in itertools.pairwise(whole))
    for left, right in (pair for cuts in whole for pair in itertools.pairwise(cuts)):
        assert left < right <= min(left + LARGEST_PART, batching.end_of(left))


def test_a_batch_of_64_needs_little_padding(workers):
    chance, model = np.random.default_rng(0), random_model()
    lines = [
        Line(chance.integers(0, 256, (12, width), np.uint8), "a", f"{number}")
        for number, width in enumerate(chance.integers(20, 400, 300))
    ]
    stream = Stream(model.network, model.alphabet, 0, load_corpus(lines, workers), augment=False)
    widths = np.array(
        [
            [example.sample.image.shape[1] for example in part.examples.values()]
            for part in itertools.islice(stream.parts(0, Batching(64), workers), 12)
        ]
    )
    assert 64 * widths.max(axis=1).sum() / widths.sum() < 1.1
