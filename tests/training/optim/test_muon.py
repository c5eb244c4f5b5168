import numpy as np
import pytest

from ocrtrain.training.optim import muon, muon_kernel

STEP = muon.MuonStep(gradient_weight=0.5, momentum=0.85, kept=0.9, size=1.0, averaging=0.25)


def test_the_singular_values_are_evened_out():
    matrix = np.random.default_rng(0).standard_normal((20, 60)) * np.geomspace(1, 0.03, 20)[:, None]
    values = np.linalg.svd(muon.orthogonalise(matrix, np.eye(20), STEP), compute_uv=False)
    assert 0.6 < values.min() < values.max() < 1.3


@pytest.mark.parametrize("shape", [(1, 4), (17, 192), (97, 100), (20, 20), (209, 28)])
@pytest.mark.parametrize("scale", [1, 0])
def test_the_kernel_makes_the_same_update(shape, scale):
    expected = np.random.default_rng(1).standard_normal((4, *shape), np.float32)
    expected[2:] *= scale
    found, identity = expected.copy(), np.eye(min(shape), dtype=np.float32)
    muon.update(identity, muon.MuonBlock(*expected[:3]), expected[3], STEP)
    muon_kernel.Updater(*shape)(muon.MuonBlock(*found[:3]), found[3], STEP)
    np.testing.assert_allclose(found, expected, atol=1e-4, equal_nan=False)
