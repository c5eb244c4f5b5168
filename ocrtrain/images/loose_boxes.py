"""Frames a line as badly as `tesseract` does now and then, which is far worse than augmentation."""

import numpy as np
from PIL import Image

from ocrtrain.arrays import Pixels


def loosely_cut(grey: Pixels, random: np.random.Generator) -> Pixels:
    """Skewed, and with part of the line above or below, so that it is smaller and off centre."""
    height, width = grey.shape
    paper = np.full_like(grey, np.percentile(grey[::3, ::7], 80))
    above, below = (
        np.roll(grey, random.integers(width), axis=1) if random.random() < 0.7 else paper
        for _ in range(2)
    )
    top, bottom = random.permutation([random.uniform(0.1, 0.5), random.uniform(0, 0.2)]) * height
    drop = random.uniform(-1, 1) * min(0.3 * height, 0.015 * width)
    size = width, round(top + height + bottom + abs(drop))
    shear = (1, 0, 0, drop / width, 1, height - top - max(0, drop))
    three = Image.fromarray(np.vstack([above, grey, below]))
    return np.asarray(
        three.transform(size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
    )
