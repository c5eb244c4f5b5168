"""The order in which an LSTM kernel visits the cells of a grid."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Integers
from ocrtrain.compiled.jit import hot_kernel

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
    ends = list(itertools.accumulate(line.size for line in cells))
    spans = [slice(end - line.size, end) for line, end in zip(cells, ends, strict=True)]
    lines = [(span.start, *line.shape) for span, line in zip(spans, cells, strict=True)]
    lines.sort(key=lambda line: -line[2])
    inputs = np.concatenate(cells, axis=None)
    sequences = sum(len(line) for line in cells)
    starts, lengths = np.empty((2, sequences), np.int64)
    sources, outputs, steps = np.empty((3, len(inputs) + 1), np.int64)
    groups = np.empty(-(-sequences // GROUP_SIZE) + 1, np.int64)
    _lay_out(np.array(lines), starts, lengths, inputs, sources, outputs, steps, groups)
    return Plan(sources[:-1], steps[: groups[-1] + 1], groups), [
        outputs[span].reshape(line.shape) for span, line in zip(spans, cells, strict=True)
    ]


@hot_kernel
def _lay_out(
    lines: Integers,
    starts: Integers,
    lengths: Integers,
    inputs: Integers,
    sources: Integers,
    outputs: Integers,
    steps: Integers,
    groups: Integers,
) -> None:
    """`lines` has the start in `inputs`, the height and the width of each, widest first."""
    sequence = 0
    for i in range(len(lines)):
        for y in range(lines[i, 1]):
            starts[sequence], lengths[sequence] = lines[i, 0] + y * lines[i, 2], lines[i, 2]
            sequence += 1
    row = step = steps[0] = groups[0] = 0
    for first in range(0, len(lengths), GROUP_SIZE):
        for t in range(lengths[first]):
            for sequence in range(first, min(first + GROUP_SIZE, len(lengths))):
                if t < lengths[sequence]:
                    sources[row] = inputs[starts[sequence] + t]
                    outputs[starts[sequence] + t] = row
                    row += 1
            step += 1
            steps[step] = row
        groups[first // GROUP_SIZE + 1] = step
