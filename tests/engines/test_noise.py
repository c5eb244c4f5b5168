import pytest

from ocrtrain.engines.noise import EdgeNoise


def one_by_one(sample_iteration, minstd):
    """The generators as they are usually written. Tesseract throws the first value away."""
    state, values = sample_iteration * 0x10000001, []
    for _ in range(41):
        if minstd:
            value = state = (state % (2**31 - 1) or 1) * 48271 % (2**31 - 1)
        else:
            state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
            value = state >> 33
        values.append(2 * value / (2**31 - 1) - 1)
    return values[1:]


@pytest.mark.parametrize("minstd", [False, True])
@pytest.mark.parametrize("seed", [0, 6_352_704])
def test_jumping_ahead_equals_stepping(seed, minstd):
    noise = EdgeNoise(seed, minstd)
    assert [*noise.take(7), *noise.take(33)] == pytest.approx(one_by_one(seed, minstd), abs=1e-6)
