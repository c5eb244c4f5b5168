import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ocrtrain.compiled.matmul import STAGING_SHAPE, add_outer_products, multiply, pack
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
