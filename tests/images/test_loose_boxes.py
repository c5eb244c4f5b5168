"""The samples that keep a model from forgetting how `tesseract` cuts a page."""

import numpy as np
import pytest

from ocrtrain.images.loose_boxes import loosely_cut, with_second_row
from ocrtrain.images.ornaments import ornament_from
from tests.scans.making import noise


def test_a_box_with_a_second_row_has_all_of_its_word_and_fits_it():
    line = np.full((40, 600), 200, np.uint8)
    line[10:30, 100:180], line[10:30, 200:] = 0, 100
    random, tops = np.random.default_rng(0), set()
    for _ in range(40):
        box = with_second_row(line, (100, 180), random)
        assert box.shape[1] == 88
        assert 55 <= len(box) <= 82
        whole_rows = np.flatnonzero((box[:, 4:84] == 0).all(axis=1))
        assert len(whole_rows) == 20
        tops.add(bool(whole_rows[0] == 10))
    assert tops == {True, False}
    assert (line == 0).sum() == 20 * 80


@pytest.mark.parametrize("shape", [(1, 1), (2, 50), (50, 2), (48, 700)])
def test_a_line_of_any_shape_gives_an_image(shape):
    random, line = np.random.default_rng(0), noise(*shape)
    for _ in range(20):
        made = loosely_cut(line, random), with_second_row(line, (0, shape[1]), random)
        assert all(image.size and image.dtype == np.uint8 for image in made)
        ornament = ornament_from(line, random)
        assert ornament.size
        assert np.array_equal(ornament, ornament[:, ::-1])
