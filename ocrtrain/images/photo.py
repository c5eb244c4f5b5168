"""Makes a line look as if a hand-held camera had taken it. Lengths are in ems unless named."""

import io

import numpy as np
from PIL import Image, ImageFilter

from ocrtrain.arrays import Floats, Pixels

_LEAST_EM, _MOST_EM = 12, 34
_SHAKEN_COPIES = 5
_BRIGHTEST = 300
_WIDEST_JPEG = 65_000


def photograph(coverage: Pixels, em: float, room: float, random: np.random.Generator) -> Pixels:
    """`coverage` runs from 0 for the ground to 255 for ink, with `em` pixels to the em.

    Margins of up to `room` are added.
    """
    small = min(em, _LEAST_EM * (_MOST_EM / _LEAST_EM) ** random.random())
    image = Image.fromarray(_shaken(coverage, em * random.uniform(0, 0.2), random))
    sizes = [max(2, round(side * small / em)) for side in image.size]
    image = _seen_askew(image.resize((sizes[0], sizes[1])), small, room, random)
    image = image.filter(ImageFilter.GaussianBlur(small * random.uniform(0, 0.05)))
    # The power makes strokes fatter or thinner.
    ink = np.asarray(image, np.float32)
    ink = (ink / max(ink.max(), 128)) ** np.float32(2 ** random.uniform(-0.5, 0.5))
    pixels = _exposed(ink, small, random)
    return compressed(pixels, int(random.integers(25, 90))) if random.random() < 0.5 else pixels


def compressed(pixels: Pixels, quality: int) -> Pixels:
    """With JPEG's losses."""
    if pixels.shape[1] > _WIDEST_JPEG:
        return pixels
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))


def _shaken(coverage: Pixels, pixels: float, random: np.random.Generator) -> Pixels:
    if random.random() < 0.4:
        return coverage
    angle = random.normal(0, 0.8)
    path = np.outer(np.linspace(0, pixels, _SHAKEN_COPIES), (np.sin(angle), np.cos(angle)))
    shifts = np.rint(path - path.min(axis=0)).astype(int)
    total = np.zeros(coverage.shape + shifts.max(axis=0), np.uint16)
    for down, across in shifts:
        total[down : down + coverage.shape[0], across : across + coverage.shape[1]] += coverage
    return (total // _SHAKEN_COPIES).astype(np.uint8)


def _seen_askew(
    image: Image.Image, em: float, room: float, random: np.random.Generator
) -> Image.Image:
    """Turned, sheared and foreshortened, in a frame that holds all of it."""
    width, height = image.size
    rise = np.clip(random.normal(0, 0.03) * width, -1.2 * room * em, 1.2 * room * em)
    nearer, lean = random.normal(0, 0.045), random.normal(0, 0.1) * height
    sides = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    x, y = sides.T
    corners = np.column_stack([x * width + y * lean, y * height * (1 + 2 * x * nearer) + x * rise])
    # Most codes are cropped closely.
    margins = em * room * (0.7 * random.random() ** 3 + random.uniform(0, 0.3, (2, 2)))
    margins[:, 0] *= random.uniform(0.5, 2.5, 2)
    corners += margins[0] - corners.min(axis=0)
    size = np.ceil(corners.max(axis=0) + margins[1]).astype(int)
    # The eight numbers that take each corner back to where it was.
    sources = (sides + 0.5) * (width, height)
    equations = [
        row
        for (x, y), (u, v) in zip(corners, sources, strict=True)
        for row in ((x, y, 1, 0, 0, 0, -u * x, -u * y), (0, 0, 0, x, y, 1, -v * x, -v * y))
    ]
    numbers = np.linalg.lstsq(np.array(equations), sources.ravel())[0].tolist()
    return image.transform(
        (int(size[0]), int(size[1])),
        Image.Transform.PERSPECTIVE,
        numbers,
        Image.Resampling.BILINEAR,
    )


def _exposed(ink: Floats, em: float, random: np.random.Generator) -> Pixels:
    """Ground, light, glare and the sensor's noise, each in proportion to the contrast."""
    uniform, shape = random.uniform, (ink.shape[0], ink.shape[1])
    harshness = 1 if random.random() < 0.6 else uniform(0, 0.5)
    bright = uniform(50, 250)
    dark = bright * uniform(0.03, 0.7)
    contrast = bright - dark
    ground, stroke = (dark, bright) if random.random() < 0.12 else (bright, dark)
    scene = ground + (stroke - ground) * ink
    if random.random() < 0.5:  # grain, or the streaks of wood and brushed metal
        grain = em * uniform(0.08, 0.6)
        streak = grain * 2 ** uniform(0, 4)
        scene += harshness * contrast * uniform(0, 0.12) * _clouds(shape, grain, streak, random)
    light = uniform(-1, 1) * np.linspace(-0.5, 0.5, shape[1], dtype=np.float32)
    clouds = _clouds(shape, em * uniform(1, 4), em * uniform(1.5, 8), random)
    if random.random() < 0.15:  # a shadow with an edge
        clouds = np.tanh(5 * clouds)
    scene *= np.exp(harshness * (light + uniform(0, 0.2) * clouds))
    if random.random() < 0.25:
        down, across = (
            np.exp(-np.square((np.arange(side, dtype="f4") - uniform(0, side)) / (em * reach)))
            for side, reach in zip(shape, (uniform(0.5, 3), uniform(0.5, 4)), strict=True)
        )
        glare = np.outer(harshness * uniform(0.2, 0.65) * down, across)
        scene += (min(255, 2 * bright) - scene) * glare
    scene += contrast * uniform(0, 0.4) ** 2 * random.standard_normal(shape, np.float32)
    # A camera lets the brightest parts burn out only a little.
    scene *= min(1, _BRIGHTEST / scene.max())
    pixels: Pixels = scene.clip(0, 255).astype(np.uint8)
    return pixels


def _clouds(
    shape: tuple[int, int], high: float, wide: float, random: np.random.Generator
) -> Floats:
    """Smooth noise, with features of this many pixels."""
    coarse = random.standard_normal((int(shape[0] / high) + 2, int(shape[1] / wide) + 2), "f4")
    return np.asarray(Image.fromarray(coarse).resize(shape[::-1], Image.Resampling.BILINEAR))
