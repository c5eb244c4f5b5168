"""Names for the kinds of array that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# float32 everywhere but in the gradient checks, which run the reference in float64.
Floats = NDArray[Any]
Integers = NDArray[Any]
# (height, width) grey or (height, width, 3) colour; 0 is black.
Pixels = NDArray[np.uint8]
Weights = dict[str, Floats]
