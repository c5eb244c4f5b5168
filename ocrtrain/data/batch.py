"""What an engine is given to work on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ocrtrain.arrays import Floats, Integers


@dataclass(frozen=True)
class Sample:
    # (height, width, depth), prepared. Ink is near -1 and paper near 1.
    image: Floats
    # Seeds the noise that convolutions see beyond this line's edges.
    noise_seed: int
    # The codes to be read, without nulls. Needed only for gradients.
    labels: Integers = field(default_factory=lambda: np.zeros(0, np.int64))


# Lines keep their own widths. Nothing is padded, so no line can affect another's result.
Batch = Sequence[Sample]
