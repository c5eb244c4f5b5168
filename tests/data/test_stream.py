import numpy as np

from ocrtrain.data.stream import Stream
from ocrtrain.network.layers import strides
from tests.support import random_model


class Rules:
    """Upright rules with no text. Most are narrower than one step of the network."""

    def line(self, random):
        return random.integers(0, 256, (240, random.integers(1, 60)), np.uint8), "", "a rule"


def test_a_line_with_no_text_still_has_a_step():
    model = random_model()
    stream = Stream(
        network=model.network,
        alphabet=model.alphabet,
        seed=0,
        corpus=None,
        generator=Rules(),
        augment=False,
    )
    widths = [example.sample.image.shape[1] for example in stream.examples(range(30))]
    assert min(widths) >= strides(model.network)[1]
