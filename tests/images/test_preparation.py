import ctypes
import ctypes.util

import numpy as np
import pytest

from ocrtrain.images import kernels, preparation, reference
from ocrtrain.images.augmentation import augment
from ocrtrain.images.preparation import InputForm, prepare
from tests.support import absent


def leptonica_scale(grey, factor):
    name = ctypes.util.find_library("lept") or ctypes.util.find_library("leptonica")
    library, pointer = ctypes.CDLL(name or absent("Leptonica")), ctypes.c_void_p
    library.pixCreate.restype = library.pixScale.restype = library.pixGetData.restype = pointer

    def bytes_of(pix):
        shape = library.pixGetHeight(pix), library.pixGetWpl(pix)
        words = ctypes.cast(library.pixGetData(pix), ctypes.POINTER(ctypes.c_uint8))
        # Pixels fill each 32-bit word from its high end.
        columns = np.arange(library.pixGetWidth(pix)) ^ 3
        return np.ctypeslib.as_array(words, (shape[0], 4 * shape[1])), columns

    source = pointer(library.pixCreate(grey.shape[1], grey.shape[0], 8))
    data, columns = bytes_of(source)
    data[:, columns] = grey
    data, columns = bytes_of(pointer(library.pixScale(source, *[ctypes.c_float(factor)] * 2)))
    return data[:, columns]


@pytest.mark.parametrize("resampling", [kernels, reference])
@pytest.mark.parametrize("target", [28, 36, 48])
def test_scaling_equals_leptonica_bit_for_bit(resampling, target, monkeypatch):
    monkeypatch.setattr(preparation, "resampling", resampling)
    chance = np.random.default_rng(0)
    for height in [*range(8, 100), 140, 144, 180, 192, 240, 288, 301, 384]:
        grey = chance.integers(0, 256, (height, 3 * height + 7), np.uint8)
        factor = np.float32(target) / np.float32(height)
        assert np.array_equal(preparation.scale(grey, factor), leptonica_scale(grey, factor)), (
            height
        )


def test_ink_becomes_minus_one_and_paper_one():
    grey = np.tile(np.array([200, 200, 60, 60], np.uint8), (36, 50))
    image = prepare(grey, InputForm(36, 1))
    assert image[0, :4, 0] == pytest.approx([1, 1, -1, -1], abs=0.02)


def test_colour_keeps_its_contrast():
    grey = np.tile(np.array([255, 153, 102, 0], np.uint8), (36, 50))
    assert prepare(grey, InputForm(36, 3))[0, :4, 1] == pytest.approx([1, 0.2, -0.2, -1])
    assert prepare(grey // 2 + 102, InputForm(36, 3)).min() == pytest.approx(-0.2)


@pytest.mark.parametrize("shape", [(1, 1), (2, 700), (300, 3), (40, 500), (40, 500, 3)])
def test_augmentation_takes_any_shape_and_follows_its_seed(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for seed in range(20):
        first, again = (augment(pixels, 36, seed) for _ in range(2))
        assert np.array_equal(first, again)
        assert np.isfinite(prepare(first, InputForm(36, 1))).all()


def test_augmented_lines_differ_but_keep_their_ink_in_place():
    pixels = np.full((40, 400), 220, np.uint8)
    pixels[10:30, 20:160] = 30
    results = [augment(pixels, 36, seed) for seed in range(20)]
    assert len({result.shape for result in results}) > 10
    for result in results:
        middle, quarter = result[len(result) // 2], result.shape[1] // 4
        assert middle[quarter] < 128 < middle[3 * quarter]
