import os
import subprocess
import sys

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
from ocrtrain.compiled.simd import FEATURES, padded
from ocrtrain.compiled.words import HALVES_MULTIPLICATIONS
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from tests.support import ROOT


def in_vectors(matrix):
    extra = padded(matrix.shape[1]) - matrix.shape[1]
    return np.pad(matrix, ((0, 0), (0, extra))).astype(np.float32, order="C")


def rounded_product(a, b):
    scratch = Scratch()
    scratch.arena.memory[:100_000] = np.nan
    left, c = scratch.empty(*a.shape), scratch.empty(len(a), padded(b.shape[1]))
    left[:] = a
    round_columns(panels := empty_word_panels(*b.shape), in_vectors(b), is_left=False)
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
    assert np.all(np.abs(product(a, b) - a @ b) <= 2e-4 * lengths)


@pytest.mark.parametrize("product", [rounded_product, rounded_outer_products])
def test_equal_vectors_do_not_overflow_and_zero_and_nan_stay_so(product):
    a = np.ones((4, 3000))
    a[1], a[2, 7], a[3, 1:] = 0, np.nan, 0
    found = product(a, np.ones((3000, 1)))[:, 0]
    assert found == pytest.approx([3000, 0, np.nan, 1], rel=4e-3, nan_ok=True)


@pytest.mark.parametrize("product", [rounded_product, rounded_outer_products])
def test_rows_and_columns_of_a_single_item_do_not_overflow(product):
    a = np.vstack([np.eye(8), -np.eye(8)])
    assert product(a, a.T) == pytest.approx(a @ a.T, abs=1e-5)


@pytest.mark.skipif("+avx2" not in FEATURES, reason="x86 with AVX2")
def test_the_tile_of_other_processors_is_right_too(tmp_path):
    settings = {
        "NUMBA_CPU_NAME": "skylake" if HALVES_MULTIPLICATIONS else "haswell",
        "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    command = [sys.executable, "-m", "pytest", __file__, "-k", "not other_processors"]
    subprocess.run(command, env=os.environ | settings, cwd=ROOT, check=True, timeout=120)
