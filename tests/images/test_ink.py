import numpy as np
import pytest

from ocrtrain.images.ink import is_blank, is_light_on_dark
from tests.data.sheets import drawn


def grain(deviation):
    return np.random.default_rng(0).normal(0, deviation, (50, 300))


def line(text, contrast):
    return 220 - contrast * (1 - drawn([text], (300, 50)) / 255)


def pixels(values):
    return values.clip(0, 255).astype(np.uint8)


def with_speck(values):
    values[20:22, 100:102] = 0
    return values


@pytest.mark.parametrize(
    "paper",
    [
        220 + grain(0),
        220 + grain(3),
        200 + grain(15),
        200 + np.repeat(grain(4)[:10], 5, axis=0),  # fibres
        np.linspace(120, 240, 300) + grain(3),
        with_speck(240 + grain(1)),
        np.dstack([230 + grain(3), 220 + grain(3), 180 + grain(3)]),
    ],
)
def test_paper_is_blank(paper):
    assert is_blank(pixels(paper))


@pytest.mark.parametrize(
    "inked",
    [line("faint words", 16), line("faint words", 25) + grain(6), line("1", 60), line("-", 200)],
)
def test_faint_and_scant_print_is_not(inked):
    assert not is_blank(pixels(inked))


def test_heavy_type_cropped_closely_is_not_light_on_dark():
    letter = np.zeros((30, 24), np.uint8)
    letter[8:11, 10:], letter[19:22, 10:], letter[:, 21:] = 255, 255, 255
    assert not is_light_on_dark(np.tile(letter, 5))
    assert is_light_on_dark(255 - drawn(["Illinois"])[19:40, 20:120])
