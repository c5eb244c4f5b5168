"""Kernels are compiled by shorter code than numba's. Each must still do what it does in Python."""

import itertools

import numpy as np
import pytest
from numba.core.runtime import _nrt_python, rtsys

from ocrtrain.compiled.jit import hot_kernel, kernel

ENDS = range(-9, 10)
GRID = np.arange(5 * 7, dtype=np.int32).reshape(5, 7)


def views(matrix, start, stop):
    return matrix[start:stop], matrix[1:, start:], matrix[-2, :stop], matrix[:stop, np.uint8(3)]


@pytest.mark.parametrize("matrix", [GRID, GRID.T, GRID[::-1, ::2]], ids="CFA")
def test_slices_are_numpys(matrix):
    compiled = kernel(views)
    for start, stop in itertools.product(ENDS, ENDS):
        pairs = zip(compiled(matrix, start, stop), views(matrix, start, stop), strict=True)
        for found, expected in pairs:
            assert (found.shape, found.tolist()) == (expected.shape, expected.tolist())


def mark(matrix, flags, row, column):
    matrix[row, column] = matrix[-1][column] + 0.75 + len(matrix[row])
    matrix[0, 1:3] = -matrix[row, ::-1][0]
    flags[column] = not flags[row]


def test_items_are_read_and_written_from_either_end():
    compiled = hot_kernel(mark)
    for place in itertools.product(range(-5, 5), range(-7, 7)):
        found, expected = ((GRID.copy(), GRID[0] % 3 == 0) for _ in range(2))
        compiled(*found, *place)
        mark(*expected, *place)
        assert all(map(np.array_equal, found, expected))


def walk(start, stop, step):
    trail = 0
    for number in range(start, stop, step):
        trail = (31 * trail + number + 10) % 1_000_003
    for number in range(start, stop):
        for inner in range(number):
            trail += inner
    return trail


def test_ranges_count_both_ways_and_may_be_empty():
    compiled = hot_kernel(walk)
    for given in itertools.product(ENDS, ENDS, (-4, -1, 1, 3)):
        assert compiled(*given) == walk(*given)


def extremes(first, second):
    return min(first, second), max(first, second), int(first)


@pytest.mark.parametrize(
    "pair", [(-3, 2), (2.9, -1), (-2.9, 7.5), (np.uint8(200), np.uint8(3)), (np.uint8(200), -1)]
)
def test_min_max_and_int_are_pythons(pair):
    assert hot_kernel(extremes)(*pair) == extremes(*(np.array(x).item() for x in pair))


def allocate(rows, columns):
    filled = np.empty(columns, np.uint8)
    filled[:] = 9
    return np.zeros((rows, columns), np.int16)[1:], np.zeros(rows), filled[-2:]


def test_new_arrays_outlive_their_kernel_and_are_freed():
    compiled = kernel(allocate)
    compiled(1, 1)
    _nrt_python.memsys_enable_stats()
    try:
        before = rtsys.get_allocation_stats()
        found = compiled(3, 4)
        assert repr(found) == repr(allocate(3, 4))
        held = rtsys.get_allocation_stats()
        del found
        after = rtsys.get_allocation_stats()
    finally:
        _nrt_python.memsys_disable_stats()
    assert (held.mi_free - before.mi_free, after.mi_free - before.mi_free) == (0, 3)
    with pytest.raises(ValueError, match="negative"):
        compiled(-3, 4)
