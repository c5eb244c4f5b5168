import numpy as np
import pytest

from ocrtrain.engines.interface import LineResult
from ocrtrain.scoring.rates import bag_error, bag_word_error
from ocrtrain.training.measures import Measures, collapse, measure

NULL, CLASSES = 4, 5


def words(codes):
    return "".join(" abc"[code] for code in codes).split()


def test_repeats_merge_unless_a_null_parts_them():
    assert collapse(np.array([NULL, 1, 1, NULL, 1, 0, 2, 2]), NULL) == [1, 1, 0, 2]


@pytest.mark.parametrize("seed", range(5))
def test_a_batch_is_measured_as_its_lines_are_one_by_one(seed):
    chance = np.random.default_rng(seed)
    labels = [chance.integers(NULL, size=chance.integers(15)) for _ in range(40)]
    results = [
        LineResult(number, chance.integers(CLASSES, size=chance.integers(1, 25)), 0.25, 0.5)
        for number in range(len(labels))
    ]
    readings, rows = measure(results, labels, NULL, CLASSES)
    for result, truth, reading, row in zip(results, labels, readings, rows, strict=True):
        assert reading == collapse(result.best_codes, NULL)
        bcer = 100 * bag_error(truth.tolist(), reading)
        bwer = 100 * bag_word_error(words(truth), words(reading))
        assert list(row) == pytest.approx(Measures(25, 50, bcer, bwer, result.loss))


def test_a_batch_may_be_empty():
    readings, rows = measure([], [], NULL, CLASSES)
    assert (readings, rows.shape) == ([], (0, len(Measures._fields)))
