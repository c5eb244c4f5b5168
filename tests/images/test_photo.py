import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import ocrtrain
from ocrtrain.images.augmentation import augment_as_photo
from tests.support import SANS, official, pairs, pixels_of, refusal, run, train_briefly

CODES = "--pattern", "[1-9]{8}", "--font", SANS, "--degradation", "photo"


def test_photos_vary_in_size_light_and_polarity_and_most_stay_legible(tmp_path):
    run("render", *CODES, "--lines", 60, "--output", tmp_path / "o")
    images = list(map(pixels_of, pairs(tmp_path / "o")[0]))
    grounds = [np.median(image) for image in images]
    light_on_dark = sum(image[len(image) // 2].mean() > image[0].mean() for image in images)
    assert min(map(len, images)) < 20 < 34 < max(map(len, images))
    assert min(grounds) < 50 < 200 < max(grounds)
    assert 2 < light_on_dark < 20
    assert 1 < ocrtrain.evaluate(official("eng"), tmp_path / "o").cer < 40


@given(st.integers(1, 70), st.integers(1, 300), st.integers(0, 255), st.integers(0, 99))
def test_any_line_can_be_photographed(height, width, darkest, seed):
    chance = np.random.default_rng(seed)
    photo = augment_as_photo(chance.integers(darkest, 256, (height, width), np.uint8), chance)
    assert photo.dtype == np.uint8
    assert photo.ndim == 2
    assert photo.size


def test_real_lines_are_augmented_as_photos_and_the_preview_shows_it(lines, tmp_path):
    for kind in ("scan", "photo"):
        flags = "--degradation", kind, "--preview", tmp_path / f"{kind}.png"
        train_briefly(lines, tmp_path / kind, *flags)
    scans, photos = (pixels_of(tmp_path / f"{kind}.png") for kind in ("scan", "photo"))
    assert min(scans.size, photos.size) > 24 * 12 * 50
    assert not np.array_equal(scans, photos)


def test_flags_that_contradict_photo_are_refused(lines, tmp_path):
    assert "--clean" in refusal("render", *CODES, "--clean", "--output", tmp_path / "o", status=2)
    flags = "--degradation", "photo", "--no_augment"
    assert "Leave out --no_augment" in train_briefly(lines, tmp_path / "m", *flags, status=2).stderr
    assert "scan" in train_briefly(lines, tmp_path / "m", "--degradation", "x", status=2).stderr
