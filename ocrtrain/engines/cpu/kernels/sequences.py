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


class _Sequences(NamedTuple):
    """Each row of each line, longest first."""

    starts: Integers  # where its cells begin, among those of all lines end to end
    lengths: Integers


def plan_sequences(cells: Sequence[Integers]) -> tuple[Plan, list[Integers]]:
    """The plan for running along every row of every line, and the cells of the result."""
    ends = list(itertools.accumulate(line.size for line in cells))
    spans = [slice(end - line.size, end) for line, end in zip(cells, ends, strict=True)]
    lines = [(span.start, *line.shape) for span, line in zip(spans, cells, strict=True)]
    lines.sort(key=lambda line: -line[2])
    inputs = np.concatenate(cells, axis=None)
    outputs = np.empty(len(inputs), np.int64)
    count = sum(len(line) for line in cells)
    sequences = _Sequences(starts=np.empty(count, np.int64), lengths=np.empty(count, np.int64))
    plan = Plan(
        sources=np.empty(len(inputs), np.int64),
        steps=np.empty(len(inputs) + 1, np.int64),  # as many as there could be
        groups=np.empty(-(-count // GROUP_SIZE) + 1, np.int64),
    )
    _lay_out(np.array(lines), inputs, sequences, plan, outputs)
    result = [outputs[span].reshape(line.shape) for span, line in zip(spans, cells, strict=True)]
    return Plan(plan.sources, plan.steps[: plan.groups[-1] + 1], plan.groups), result


@hot_kernel
def _lay_out(
    lines: Integers, inputs: Integers, sequences: _Sequences, plan: Plan, outputs: Integers
) -> None:
    """Fill the last three arguments.

    `inputs` and `outputs` hold, for the cells of all lines end to end, the row that each has in
    the input and in the result. `lines` is (lines, 3): start there, height, width; widest first.
    """
    starts, lengths = sequences.starts, sequences.lengths
    sequence = 0
    for i in range(len(lines)):
        start, height, width = lines[i, 0], lines[i, 1], lines[i, 2]
        for y in range(height):
            starts[sequence], lengths[sequence] = start + y * width, width
            sequence += 1
    row = step = plan.steps[0] = plan.groups[0] = 0
    for first in range(0, len(lengths), GROUP_SIZE):
        for t in range(lengths[first]):
            for sequence in range(first, min(first + GROUP_SIZE, len(lengths))):
                if t < lengths[sequence]:
                    plan.sources[row] = inputs[starts[sequence] + t]
                    outputs[starts[sequence] + t] = row
                    row += 1
            step += 1
            plan.steps[step] = row
        plan.groups[first // GROUP_SIZE + 1] = step
