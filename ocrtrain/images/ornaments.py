"""Makes rows of printers' flowers out of scraps of a line, as a kaleidoscope does."""

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.images.loading import to_grey

_SCRAPS, _MOST_FLOWERS = (1, 4), 14


def ornament_from(line: Pixels, random: np.random.Generator) -> Pixels:
    """It has the ink and the paper of the line, which must be dark on light."""
    grey = to_grey(line)
    side = max(1, min(round(random.uniform(0.5, 0.9) * len(grey)), grey.shape[1]))

    def scrap() -> Pixels:
        top, left = (random.integers(length - side + 1) for length in grey.shape)
        return np.rot90(grey[top : top + side, left : left + side], int(random.integers(4)))

    quarter = np.minimum.reduce([scrap() for _ in range(random.integers(*_SCRAPS))])
    half = np.vstack([quarter, quarter[::-1] if random.random() < 0.6 else scrap()])
    return np.tile(np.hstack([half, half[:, ::-1]]), random.integers(1, _MOST_FLOWERS + 1))
