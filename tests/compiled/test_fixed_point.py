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
    exact_word_panels,
    length_in_words,
    multiply_rounded,
    multiply_words,
    put_bounded,
    put_excess,
    round_columns,
    round_rows,
    start_rows,
)
from ocrtrain.compiled.jit import hot_kernel
from ocrtrain.compiled.matmul import fill_panels
from ocrtrain.compiled.simd import FEATURES, padded
from ocrtrain.compiled.words import ITEMS_ARE_BYTES
from ocrtrain.engines.cpu.kernels.scratch import Scratch
from tests.support import ROOT


def in_vectors(matrix):
    extra = padded(matrix.shape[1]) - matrix.shape[1]
    return np.pad(matrix, ((0, 0), (0, extra))).astype(np.float32, order="C")


@hot_kernel
def put_whole_numbers(words, values):
    start_rows(words, 0.0, 1.0)
    for row in range(len(values)):
        put_bounded(words, row, 0, values, row, 1.0)
        put_excess(words, row, True)
        words[row, -1] = 1


def dirty_scratch():
    scratch = Scratch()
    scratch.arena.memory[:100_000] = np.nan
    return scratch


def times_panels(a, panels, columns):
    scratch = dirty_scratch()
    left, c = scratch.empty(*a.shape), scratch.empty(len(a), padded(columns))
    left[:] = a
    multiply_rounded(c, left, panels, False, False, scratch.arena)
    multiply_rounded(c, left, panels, True, True, scratch.arena)
    return c[:, :columns] / 2


def rounded_product(a, b):
    round_columns(panels := empty_word_panels(*b.shape), in_vectors(b), is_left=False)
    return times_panels(a, panels, b.shape[1])


def product_with_transposed_rows(a, b):
    scratch, (depth, columns) = dirty_scratch(), b.shape
    rows, words = scratch.empty(columns, depth), scratch.empty(columns, length_in_words(depth))
    rows[:] = b.T
    round_rows(words, rows, is_left=False)
    fill_panels(panels := empty_word_panels(depth, columns), words.T)
    return times_panels(a, panels, columns)


def rounded_outer_products(a, b):
    c = np.zeros((len(a), padded(b.shape[1])), np.float32)
    add_rounded_outer_products(c, in_vectors(a.T), in_vectors(b), Scratch().arena)
    return c[:, : b.shape[1]]


PRODUCTS = rounded_product, product_with_transposed_rows, rounded_outer_products


@pytest.mark.parametrize("product", PRODUCTS)
@given(st.integers(1, 60), st.integers(1, 600), st.integers(1, 100))
def test_the_error_is_a_small_share_of_the_factors_lengths(product, rows, depth, columns):
    chance = np.random.default_rng(0)
    a = chance.standard_normal((rows, depth)) * 10 ** chance.uniform(-8, 3, (rows, 1))
    b = chance.standard_normal((depth, columns)) * 10 ** chance.uniform(-8, 3, columns)
    lengths = np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=0))
    assert np.all(np.abs(product(a, b) - a @ b) <= (8e-3 if ITEMS_ARE_BYTES else 2e-4) * lengths)


@given(st.integers(1, 20), st.integers(1, 600), st.integers(1, 100))
def test_whole_numbers_up_to_127_give_exact_sums(rows, depth, columns):
    chance = np.random.default_rng(0)
    a, b = (chance.choice([-127, -5, 0, 1, 127], n) for n in ((rows, depth), (depth, columns)))
    scratch, scales = dirty_scratch(), 2 ** chance.integers(0, 4, columns)
    words, c = scratch.empty(rows, length_in_words(depth)), scratch.empty(rows, padded(columns))
    put_whole_numbers(words, in_vectors(a))
    multiply_words(c, words, exact_word_panels(b, scales), False, False)
    assert np.array_equal(c[:, :columns], a @ b * scales)


@pytest.mark.parametrize("product", PRODUCTS)
def test_equal_vectors_do_not_overflow_and_zero_and_nan_stay_so(product):
    a = np.ones((4, 3000))
    a[1], a[2, 7], a[3, 1:] = 0, np.nan, 0
    found = product(a, np.ones((3000, 1)))[:, 0]
    assert found == pytest.approx([3000, 0, np.nan, 1], rel=4e-3, nan_ok=True)


@pytest.mark.parametrize("product", PRODUCTS)
def test_rows_and_columns_of_a_single_item_do_not_overflow(product):
    a = np.vstack([np.eye(8), -np.eye(8)])
    assert product(a, a.T) == pytest.approx(a @ a.T, abs=1e-5)


@pytest.mark.skipif("+avx2" not in FEATURES, reason="x86 with AVX2")
@pytest.mark.parametrize("processor", ["skylake", "haswell"])
def test_the_tiles_of_other_processors_are_right_too(processor, tmp_path):
    settings = {
        "NUMBA_CPU_NAME": processor,
        "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    command = [sys.executable, "-m", "pytest", __file__, "-k", "not other_processors"]
    subprocess.run(command, env=os.environ | settings, cwd=ROOT, check=True, timeout=120)
