"""Memory for the arrays of one pass, reused so that the system need not supply fresh pages."""

import math
import threading

from ocrtrain.arrays import Floats
from ocrtrain.compiled.matmul import aligned_empty


class Scratch(threading.local):
    def __init__(self) -> None:
        self._memory = aligned_empty(0)
        self._used = 0

    def reset(self) -> None:
        """Take every array back, and grow to what the last pass needed."""
        if self._used > self._memory.size:
            self._memory = aligned_empty(self._used + self._used // 4)
        self._used = 0

    def empty(self, *shape: int) -> Floats:
        start, count = self._used, math.prod(shape)
        self._used += -(-count // 16) * 16  # Keeps every array on a cache line.
        if self._used > self._memory.size:
            return aligned_empty(*shape)
        return self._memory[start : start + count].reshape(shape)
