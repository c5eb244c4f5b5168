"""Memory for the arrays of one pass, reused so that the system need not supply fresh pages."""

import math
import threading
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ocrtrain.arrays import Floats
from ocrtrain.compiled.arena import CACHE_LINE, Arena, ArenaFullError
from ocrtrain.compiled.matmul import aligned_empty

Result = TypeVar("Result")

# Enough for two long lines. Pages that are never touched cost nothing.
_FIRST_FLOATS = 5_000_000


class Scratch(threading.local):
    """Each thread has its own `arena`, which Python and kernels take from alike."""

    def __init__(self) -> None:
        self.arena = Arena(aligned_empty(_FIRST_FLOATS), np.zeros(1, np.int64))

    def run(self, trip: Callable[[], Result]) -> Result:
        """Take every array back and call `trip`; with more memory again, if that runs out."""
        while True:
            used = self.arena.used
            used[0] = 0
            try:
                return trip()
            except ArenaFullError:
                self.arena = Arena(aligned_empty(2 * int(used[0])), used)

    def empty(self, *shape: int) -> Floats:
        memory, used = self.arena
        start, count = used.item(), math.prod(shape)
        used[0] = end = start + (count // CACHE_LINE + 1) * CACHE_LINE
        if end > len(memory):
            raise ArenaFullError
        return memory[start : start + count].reshape(shape)
