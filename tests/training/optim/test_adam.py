import numpy as np

from ocrtrain.training.optim import adam

STEP = adam.AdamStep(gradient_weight=0.5, momentum=0.85, beta=0.99, size=0.1, averaging=0.25)


def test_the_kernel_makes_the_same_update():
    expected = np.random.default_rng(0).standard_normal((5, 17, 30), np.float32)
    expected[3] **= 2
    expected[2:, 0] = 0
    found = expected.copy()
    adam.update(adam.AdamBlock(*expected[:4]), expected[4], STEP)
    adam.update_compiled(adam.AdamBlock(*found[:4]), found[4], STEP)
    np.testing.assert_allclose(found, expected, atol=1e-5, equal_nan=False)
