"""Draws codes as a phone would see them, to test a model on images that ocrtrain has not made.

    python scripts/photograph_codes.py FOLDER FONT_FILE [--count 1000] [--seed 0]

It writes pairs for [A-Z]{2}-[0-9]{4}-[A-Z0-9]{6}, 20 to 34 pixels high: dim, skewed, shaken and
noisy. It imports nothing of ocrtrain's, and draws with FreeType where ocrtrain uses HarfBuzz.
"""

import argparse
import io
import math
import random
from pathlib import Path
from string import ascii_uppercase, digits

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

FONT_SIZE = 64


def code(chance: random.Random) -> str:
    parts = (ascii_uppercase, 2), (digits, 4), (ascii_uppercase + digits, 6)
    return "-".join("".join(chance.choices(allowed, k=count)) for allowed, count in parts)


def label(text: str, font: ImageFont.FreeTypeFont, chance: random.Random) -> Image.Image:
    """White on black, turned by up to 2 degrees and sheared, with a margin of 6 to 20 pixels."""
    image = Image.new("L", (16 * FONT_SIZE, 3 * FONT_SIZE))
    ImageDraw.Draw(image).text((2 * FONT_SIZE, FONT_SIZE), text, 255, font)
    shear = (1, chance.uniform(-0.15, 0.15), 0, 0, 1, 0)
    image = image.transform(image.size, Image.Transform.AFFINE, shear, Image.Resampling.BICUBIC)
    image = image.rotate(chance.uniform(-2, 2), Image.Resampling.BICUBIC)
    margins = tuple(chance.randint(6, 20) for _ in range(4))
    return ImageOps.expand(image.crop(image.getbbox()), margins)


def shaken(image: Image.Image, chance: random.Random) -> Image.Image:
    """Smeared by up to a sixth of the font's size, in any direction, and out of focus."""
    length, angle = chance.uniform(0, FONT_SIZE / 6), chance.uniform(0, math.pi)
    places = np.outer(np.linspace(-length / 2, length / 2, 9), (math.cos(angle), math.sin(angle)))
    copies = [ImageChops.offset(image, round(x), round(y)) for x, y in places]
    smeared = Image.fromarray(np.mean(copies, axis=0).astype(np.uint8))
    return smeared.filter(ImageFilter.GaussianBlur(chance.uniform(0, 2)))


def exposed(image: Image.Image, chance: random.Random) -> Image.Image:
    """Paper at 70 to 200 grey levels, unevenly lit, with noise of 2 to 9 levels, as a JPEG."""
    height = chance.randint(20, 34)
    small = image.resize((round(image.width * height / image.height), height), Image.Resampling.BOX)
    paper, darkness = chance.uniform(70, 200), chance.uniform(0.5, 0.9)
    light = np.linspace(chance.uniform(0.7, 1.2), chance.uniform(0.7, 1.2), small.width)
    greys = paper * light * (1 - darkness * np.asarray(small) / 255)
    noise = np.random.default_rng(chance.getrandbits(32))
    greys += noise.normal(0, chance.uniform(2, 9), greys.shape)
    jpeg, quality = io.BytesIO(), chance.randint(40, 90)
    Image.fromarray(greys.clip(0, 255).astype(np.uint8)).save(jpeg, "JPEG", quality=quality)
    return Image.open(jpeg)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("font", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, font = random.Random(options.seed), ImageFont.truetype(options.font, FONT_SIZE)
    options.folder.mkdir(parents=True)
    for number in range(options.count):
        text, base = code(chance), options.folder / f"{number:05}"
        exposed(shaken(label(text, font, chance), chance), chance).save(f"{base}.png")
        base.with_suffix(".gt.txt").write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    main()
