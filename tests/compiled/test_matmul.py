import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ocrtrain.compiled.matmul import (
    STAGING_SHAPE,
    add_outer_products,
    empty_panels,
    multiply,
    pack,
    round_panels,
)
from ocrtrain.compiled.simd import padded


@given(st.integers(1, 220), st.integers(1, 70), st.integers(1, 200))
def test_products_of_any_size_equal_numpy(rows, depth, columns):
    chance = np.random.default_rng(0)
    a = chance.standard_normal((rows, depth), np.float32)
    b = chance.standard_normal((depth, columns), np.float32)
    c = np.full((rows, padded(columns)), np.nan, np.float32)
    multiply(c, a, pack(b), False, False)
    multiply(c, a, pack(b), True, True)
    assert np.allclose(c[:, :columns], 2 * a @ b, atol=1e-3)
    outer = np.ones((depth, padded(columns)), np.float32)
    add_outer_products(outer, a, c, np.empty(STAGING_SHAPE, np.float32))
    assert np.allclose(outer, 1 + a.T @ c, rtol=1e-4, atol=1e-2)


@given(st.integers(1, 30), st.integers(1, 35), st.integers(1, 100))
def test_rounded_weights_keep_eight_bits(rows, pairs, columns):
    chance = np.random.default_rng(0)
    a = chance.standard_normal((rows, 2 * pairs), np.float32)
    b = chance.standard_normal((2 * pairs, columns), np.float32)
    b[chance.random(b.shape) < 0.1] = 0
    c = np.full((rows, padded(columns)), np.nan, np.float32)
    round_panels(rounded := empty_panels(pairs, columns), pack(b))
    multiply(c, a, rounded, False, False)
    assert np.all(np.abs(c[:, :columns] - a @ b) <= np.abs(a) @ np.abs(b) / 256 + 1e-6)
