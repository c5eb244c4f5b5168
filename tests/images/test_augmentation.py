import numpy as np
import pytest

from ocrtrain.images.augmentation import augment, augment_and_prepare
from ocrtrain.images.loading import to_grey
from ocrtrain.images.preparation import InputForm, prepare


@pytest.mark.parametrize("form", [(36, 1), (1, 48), (0, 1), (24, 3)])
def test_lines_are_prepared_together_as_they_are_one_by_one(form):
    form, chance = InputForm(*form), np.random.default_rng(0)
    shapes = [(20, 90), (72, 301), (61, 200, 3), (36, 50), (72, 99, 3)]
    lines = [chance.integers(256, size=shape, dtype=np.uint8)[:, ::-1] for shape in 2 * shapes]
    seeds = [None] * len(shapes) + list(range(len(shapes)))
    together = augment_and_prepare(lines, seeds, form)
    for pixels, seed, found in zip(lines, seeds, together, strict=True):
        source = pixels
        if seed is not None:
            height = form.scaled_height(len(pixels))
            source = augment(pixels if form.colour else to_grey(pixels), height, seed)
        assert np.array_equal(found, prepare(source, form))
