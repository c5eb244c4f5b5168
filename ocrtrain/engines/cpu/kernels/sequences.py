"""The order in which an LSTM kernel visits the cells of a grid."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Integers
from ocrtrain.compiled.arena import Arena, integers
from ocrtrain.compiled.jit import shared_kernel
from ocrtrain.compiled.layouts import Indices, Table

# Sequences that advance together. A group's activations stay in the cache from first step to last.
GROUP_SIZE = 24


class Plan(NamedTuple):
    """Rows are laid out group by group and, within a group, step by step.

    Longer sequences come first, so those that are still running at a step are always the first
    rows of the step before, and nothing is padded.
    """

    sources: Indices  # for each row, the row of the input that it reads
    steps: Indices  # step s is rows steps[s] to steps[s + 1]
    groups: Indices  # group g is steps groups[g] to groups[g + 1]


def plan_sequences(cells: Sequence[Integers], arena: Arena) -> tuple[Plan, list[Integers]]:
    """The plan for running along every row of every line, and the cells of the result."""
    ends = list(itertools.accumulate(line.size for line in cells))
    spans = [slice(end - line.size, end) for line, end in zip(cells, ends, strict=True)]
    lines = [(span.start, *line.shape) for span, line in zip(spans, cells, strict=True)]
    lines.sort(key=lambda line: -line[2])
    rows, count = np.concatenate(cells, axis=None), sum(len(line) for line in cells)
    plan = Plan(
        sources=np.empty(len(rows), np.int64),
        steps=np.empty(len(rows) + 1, np.int64),  # as many as there could be
        groups=np.empty(-(-count // GROUP_SIZE) + 1, np.int64),
    )
    lay_out(np.array(lines), rows, False, plan, arena)
    return plan, [rows[span].reshape(line.shape) for span, line in zip(spans, cells, strict=True)]


@shared_kernel
def lay_out(lines: Table, rows: Indices, leftwards: bool, plan: Plan, arena: Arena) -> None:
    """Fill `plan`.

    `rows` holds, for the cells of all lines end to end, the row that each has in the input, and
    afterwards in the result. `lines` is (lines, 3): start there, height, width; widest first.
    """
    mark, count = arena.used[0], 0
    for i in range(len(lines)):
        count += lines[i, 1]
    starts, lengths = integers(arena, (count,)), integers(arena, (count,))
    sequence = 0
    for i in range(len(lines)):
        start, height, width = lines[i, 0], lines[i, 1], lines[i, 2]
        for y in range(height):
            starts[sequence], lengths[sequence] = start + y * width, width
            sequence += 1
    row = step = plan.steps[0] = plan.groups[0] = 0
    for first in range(0, count, GROUP_SIZE):
        for t in range(lengths[first]):
            for sequence in range(first, min(first + GROUP_SIZE, count)):
                if t < lengths[sequence]:
                    cell = starts[sequence] + (lengths[sequence] - 1 - t if leftwards else t)
                    plan.sources[row], rows[cell] = rows[cell], row
                    row += 1
            step += 1
            plan.steps[step] = row
        plan.groups[first // GROUP_SIZE + 1] = step
    arena.used[0] = mark
