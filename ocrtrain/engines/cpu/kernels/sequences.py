"""The order in which an LSTM kernel visits the cells of a grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Integers
from ocrtrain.compiled.jit import kernel

# Sequences that advance together. A group's activations stay in the cache from first step to last.
GROUP_SIZE = 24


class Plan(NamedTuple):
    """Rows are laid out group by group and, within a group, step by step.

    Longer sequences come first, so those that are still running at a step are always the first
    rows of the step before, and nothing is padded.
    """

    sources: Integers  # for each row, the row of the input that it reads
    steps: Integers  # step s is rows steps[s] to steps[s + 1]
    groups: Integers  # group g is steps groups[g] to groups[g + 1]


def plan_sequences(cells: Sequence[Integers]) -> tuple[Plan, list[Integers]]:
    """The plan for running along every row of every line, and the cells of the result."""
    lengths = np.repeat([line.shape[1] for line in cells], [line.shape[0] for line in cells])
    starts = np.cumsum(lengths) - lengths
    order = np.argsort(-lengths, kind="stable")
    inputs = np.concatenate([line.ravel() for line in cells])
    sources, outputs = np.empty_like(inputs), np.empty_like(inputs)
    groups = np.concatenate([[0], np.cumsum(lengths[order[::GROUP_SIZE]])])
    steps = np.zeros(groups[-1] + 1, np.int64)
    _lay_out(starts[order], lengths[order], inputs, sources, outputs, steps)
    lines = np.split(outputs, np.cumsum([line.size for line in cells])[:-1])
    return Plan(sources, steps, groups), [
        rows.reshape(line.shape) for rows, line in zip(lines, cells, strict=True)
    ]


@kernel
def _lay_out(
    starts: Integers,
    lengths: Integers,
    inputs: Integers,
    sources: Integers,
    outputs: Integers,
    steps: Integers,
) -> None:
    row = step = 0
    for first in range(0, len(lengths), GROUP_SIZE):
        for t in range(lengths[first]):
            for sequence in range(first, min(first + GROUP_SIZE, len(lengths))):
                if t < lengths[sequence]:
                    sources[row] = inputs[starts[sequence] + t]
                    outputs[starts[sequence] + t] = row
                    row += 1
            step += 1
            steps[step] = row
