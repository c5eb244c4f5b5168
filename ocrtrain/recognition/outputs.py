"""What a network has made of a line, as a value that can be kept, decoded twice, or scored."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.availability import kernel_if_possible

# Of each step's codes, so many are kept. A long book's outputs then fit in memory.
_KEPT_CODES = 6
_LEAST_CHANCE = 1e-12


class LineOutputs(NamedTuple):
    # (steps, kept): each step's likeliest codes, best first. The last column is always the null.
    codes: NDArray[np.uint16]
    # (steps, kept): their probabilities.
    chances: Floats
    # The width of a step, in pixels of the image as it was given.
    step_width: float

    @staticmethod
    def of(probabilities: Floats, null: int, step_width: float) -> "LineOutputs":
        """From all the probabilities, (steps, classes)."""
        shape = len(probabilities), min(_KEPT_CODES, probabilities.shape[1]) + 1
        codes, chances = np.empty(shape, np.uint16), np.empty(shape, np.float32)
        _keep_likeliest(probabilities, null, codes, chances)
        return LineOutputs(codes, chances, step_width)

    def log_likelihood(self, labels: list[int]) -> float:
        """Of the line saying these codes, by CTC. Minus infinity if they do not fit into it."""
        return _log_likelihood(self.codes, self.chances, np.array(labels, np.int64))


@kernel_if_possible
def _keep_likeliest(
    probabilities: Floats, null: int, codes: NDArray[np.uint16], chances: Floats
) -> None:
    last = codes.shape[1] - 2
    for t in range(len(probabilities)):
        for place in range(last + 1):
            codes[t, place], chances[t, place] = null, -1
        least_kept = chances[t, last]
        for code in range(probabilities.shape[1]):
            chance, place = probabilities[t, code], last
            if chance > least_kept:
                while place and chance > chances[t, place - 1]:
                    codes[t, place], chances[t, place] = codes[t, place - 1], chances[t, place - 1]
                    place -= 1
                codes[t, place], chances[t, place] = code, chance
                least_kept = chances[t, last]
        codes[t, last + 1], chances[t, last + 1] = null, probabilities[t, null]


@kernel_if_possible
def _log_likelihood(codes: NDArray[np.uint16], chances: Floats, labels: Integers) -> float:
    """The forward pass over the labels, with a null before, between and after them."""
    states, kept = 2 * len(labels) + 1, codes.shape[1] - 1
    paths, total = np.zeros(states), 0.0
    paths[0] = 1
    for t in range(len(codes)):
        # A code that was not kept is less likely than the last one that was.
        unlisted, largest = chances[t, kept - 1] / 2, 0.0
        for state in range(states - 1, -1, -1):
            chance, arriving = chances[t, kept], paths[state]
            if state:
                arriving += paths[state - 1]
            if state % 2:
                label, chance = labels[state // 2], unlisted
                for place in range(kept):
                    chance = chances[t, place] if codes[t, place] == label else chance
                if state > 1 and labels[state // 2 - 1] != label:
                    arriving += paths[state - 2]
            paths[state] = arriving * max(chance, _LEAST_CHANCE)
            largest = max(largest, paths[state])
        total += math.log(largest)
        for state in range(states):
            paths[state] /= largest
    ending = paths[states - 1] + (paths[states - 2] if states > 1 else 0.0)
    return total + math.log(ending) if ending > 0 else -math.inf
