import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrtrain.compiled.fixed_point import (
    add_rounded_outer_products,
    empty_word_panels,
    multiply_rounded,
    round_columns,
)
from ocrtrain.compiled.simd import padded
from ocrtrain.engines.cpu.kernels.scratch import Scratch


def in_vectors(matrix):
    extra = padded(matrix.shape[1]) - matrix.shape[1]
    return np.pad(matrix, ((0, 0), (0, extra))).astype(np.float32, order="C")


def rounded_product(a, b):
    scratch = Scratch()
    scratch.arena.memory[:100_000] = np.nan
    left, c = scratch.empty(*a.shape), scratch.empty(len(a), padded(b.shape[1]))
    left[:] = a
    round_columns(panels := empty_word_panels(*b.shape), in_vectors(b))
    multiply_rounded(c, left, panels, False, False, scratch.arena)
    multiply_rounded(c, left, panels, True, True, scratch.arena)
    return c[:, : b.shape[1]] / 2


def rounded_outer_products(a, b):
    c = np.zeros((len(a), padded(b.shape[1])), np.float32)
    add_rounded_outer_products(c, in_vectors(a.T), in_vectors(b), Scratch().arena)
    return c[:, : b.shape[1]]


@pytest.mark.parametrize("product", [rounded_product, rounded_outer_products])
@given(st.integers(1, 60), st.integers(1, 600), st.integers(1, 100))
def test_the_error_is_a_small_share_of_the_factors_lengths(product, rows, depth, columns):
    chance = np.random.default_rng(0)
    a = chance.standard_normal((rows, depth)) * 10 ** chance.uniform(-8, 3, (rows, 1))
    b = chance.standard_normal((depth, columns)) * 10 ** chance.uniform(-8, 3, columns)
    lengths = np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=0))
    assert np.all(np.abs(product(a, b) - a @ b) <= 1e-4 * lengths)


@pytest.mark.parametrize("product", [rounded_product, rounded_outer_products])
def test_equal_vectors_do_not_overflow_and_zero_and_nan_stay_so(product):
    a = np.ones((4, 3000))
    a[1], a[2, 7], a[3, 1:] = 0, np.nan, 0
    found = product(a, np.ones((3000, 1)))[:, 0]
    assert found == pytest.approx([3000, 0, np.nan, 1], rel=2e-3, nan_ok=True)
