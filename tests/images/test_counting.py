import numpy as np
import pytest

from ocrtrain.images import counting
from ocrtrain.images.cutting import median_colour, patch_of


@pytest.mark.parametrize("seed", range(30))
def test_the_compiled_surveys_equal_the_plain_ones(seed):
    chance = np.random.default_rng(seed)
    shape, (darkest, lightest) = chance.integers(2, 70, 2), np.sort(chance.integers(0, 256, 2))
    grey = chance.integers(darkest, lightest + 1, shape).astype(np.uint8)
    inside = chance.random(shape) < 0.6
    limits = int(darkest) + seed % 2, int(lightest) - seed % 3 // 2
    strips = min(1 + seed % 4, shape[1] - 1)
    for plain, compiled, more in (
        (counting.count_with_numpy, counting.count_with_loops, [inside]),
        (counting.bounds_with_numpy, counting.bounds_with_loops, limits),
        (counting.edges_with_numpy, counting.edges_with_loops, [strips, (shape[1] - 1) // strips]),
    ):
        assert np.array_equal(compiled(grey, *more), plain(grey, *more))


@pytest.mark.parametrize("depth", [(), (3,)])
def test_a_patchs_median_is_of_what_lies_inside_its_outline(depth):
    page = np.random.default_rng(0).integers(0, 256, (30, 40, *depth), np.uint8)
    patch = patch_of(page, np.array([(-5.0, 2.0), (50.0, 9.0), (4.0, 20.0)]))
    expected = np.median(patch.pixels[patch.inside], axis=0).astype(np.uint8)
    assert np.array_equal(patch.median, expected)
    assert np.array_equal(median_colour(patch.pixels[patch.inside]), expected)
