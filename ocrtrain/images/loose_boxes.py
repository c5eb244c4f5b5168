"""Frames text as badly as `tesseract` does now and then, which is far worse than augmentation."""

import numpy as np
from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.images.cutting import PADDING

# Of boxes with two rows: those whose own row is the upper one, and those whose other row is only a
# scrap, as a catchword or a page number is.
_UPPER_SHARE, _SCRAP_SHARE = 0.65, 0.25


def loosely_cut(grey: Pixels, random: np.random.Generator) -> Pixels:
    """Skewed, and with part of the line above or below, so that it is smaller and off centre."""
    height, width = grey.shape
    paper = np.full_like(grey, _paper(grey))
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


def with_second_row(line: Pixels, columns: tuple[int, int], random: np.random.Generator) -> Pixels:
    """The words in these columns of a grey line, in a box that also holds the next or the last row.

    `tesseract` makes such a box where a letter touches one of another row. Its sides fit the words
    that are to be read, and cut through those of the other row.
    """
    (height, width), paper = line.shape, _paper(line)
    left, right = max(0, columns[0] - PADDING), min(width, columns[1] + PADDING)
    own = line[:, left:right]
    other = np.roll(line, round(random.uniform(0.1, 0.9) * width), axis=1)[:, left:right]
    if random.random() < _SCRAP_SHARE:
        edge = round(random.uniform(0.3, 0.7) * (right - left))
        other[:, slice(edge) if random.random() < 0.6 else slice(edge, None)] = paper
    pitch, is_upper = round(random.uniform(0.68, 1.05) * height), random.random() < _UPPER_SHARE
    upper, lower = (own, other) if is_upper else (other, own)
    both = np.minimum(
        np.pad(upper, ((0, pitch), (0, 0)), constant_values=paper),
        np.pad(lower, ((pitch, 0), (0, 0)), constant_values=paper),
    )
    cut_off = round(random.uniform(0, 0.3) * height)
    return both[: len(both) - cut_off] if is_upper else both[cut_off:]


def _paper(grey: Pixels) -> int:
    return int(np.percentile(grey[::3, ::7], 80))
