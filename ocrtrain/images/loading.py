"""From image files to grey or colour pixels, however they were saved."""

import hashlib
import io
import struct
import warnings
import zlib
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ocrtrain.arrays import Pixels
from ocrtrain.errors import DataError

# An image file's bytes, or pixels that have no file of their own.
Picture = bytes | Pixels

IMAGE_SUFFIXES = (
    *(".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".jp2"),
    *(".pbm", ".pgm", ".ppm", ".pnm"),
)
MAX_LINE_PIXELS = 20_000_000
MAX_PAGE_PIXELS = 150_000_000
MAX_ASPECT_RATIO = 400

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "PPM", "WEBP", "JPEG2000")
_PNG = b"\x89PNG\r\n\x1a\n"
_DIFFERENCE_FROM_ABOVE = 2
_SIGNATURES = (_PNG, b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"GIF8", b"RIFF", b"\0\0\0\x0cjP")

# Our own limits apply instead, with a message that names the file.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class ImageFacts(NamedTuple):
    """All that an audit needs to know of an image."""

    width: int
    height: int
    digest: int
    blank: bool
    light_on_dark: bool


def looks_like_image(start: bytes) -> bool:
    return start.startswith(_SIGNATURES)


def too_wide(width: int, height: int) -> str | None:
    if width <= MAX_ASPECT_RATIO * height:
        return None
    return f"{width} x {height}; the limit is {MAX_ASPECT_RATIO} times its height"


def decode(picture: Picture, name: object, page: int | None = None) -> Pixels:
    """The pixels of a line image or, if `page` is given, of that page of a scan."""
    if not isinstance(picture, bytes):
        if (
            picture.dtype != np.uint8
            or picture.ndim < 2
            or picture.shape[2:] not in ((), (3,))
            or not picture.size
        ):
            raise DataError(
                f"{name}: expected uint8 pixels of shape (height, width) or (height, width, 3), "
                f"found {picture.dtype} of shape {picture.shape}. Convert the array."
            )
        return picture
    limit = MAX_LINE_PIXELS if page is None else MAX_PAGE_PIXELS
    try:
        with Image.open(io.BytesIO(picture), formats=FORMATS) as image:
            if page:
                image.seek(page)
            elif page is None and image.format == "TIFF" and getattr(image, "n_frames", 1) > 1:
                raise DataError(f"{name}: a line image has several pages. Save one file per line.")
            if image.width * image.height > limit:
                raise DataError(
                    f"{name}: {image.width} x {image.height} is over the limit of {limit:,} "
                    "pixels. Crop it or scale it down."
                )
            ImageOps.exif_transpose(image, in_place=True)
            return from_pillow(image)
    except DataError:
        raise
    except Exception as error:  # Pillow's decoders raise many kinds.
        unknown = isinstance(error, UnidentifiedImageError)
        cause = "the file is empty" if not picture else "unknown format" if unknown else error
        raise DataError(
            f"{name}: the image cannot be decoded ({cause}). Save or copy it again."
        ) from error


def count_pages(data: bytes, name: object) -> int:
    decode(data, name, page=0)
    with Image.open(io.BytesIO(data), formats=FORMATS) as image:
        return int(getattr(image, "n_frames", 1)) if image.format == "TIFF" else 1


def from_pillow(image: Image.Image) -> Pixels:
    if image.mode.startswith("I") or image.mode == "F":
        values = np.maximum(np.nan_to_num(np.asarray(image, np.float64)), 0)
        if values.max() <= 1:
            values *= 255
        # Scanners put 10, 12 or 16 bits into these modes.
        result: Pixels = (values / 2 ** max(0, int(values.max()).bit_length() - 8)).astype(np.uint8)
        return result
    if image.has_transparency_data:
        image = _on_paper(image.convert("RGBA"))
    if image.mode in ("1", "L"):
        return np.asarray(image if image.mode == "L" else image.convert("L"))
    pixels = np.asarray(image.convert("RGB"))
    red = np.ascontiguousarray(pixels[..., 0])
    return red if (red == pixels[..., 1]).all() and (red == pixels[..., 2]).all() else pixels


def _on_paper(image: Image.Image) -> Image.Image:
    alpha = image.getchannel("A")
    if alpha.getextrema() == (255, 255):
        return image
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    # White ink would vanish on white paper. Its shape is then in the alpha channel alone.
    return ImageOps.invert(alpha) if np.asarray(flat).min() >= 250 else flat


def as_png(picture: Picture, name: object) -> bytes:
    """A PNG that Tesseract reads as we do. A plain 8-bit one is kept byte for byte."""
    if isinstance(picture, bytes) and picture.startswith(_PNG):
        plain = picture[24:26] in (b"\x08\x00", b"\x08\x02")
        if plain and b"tRNS" not in picture and b"eXIf" not in picture:
            return picture
    return _encode_png(decode(picture, name))


def _encode_png(pixels: Pixels) -> bytes:
    """Pillow tries every filter on every row, which was a fifth of the time of rendering."""
    height, width = pixels.shape[:2]
    flat = pixels.reshape(height, -1)
    rows = np.full((height, 1 + flat.shape[1]), _DIFFERENCE_FROM_ABOVE, np.uint8)
    rows[0, 1:], rows[1:, 1:] = flat[0], flat[1:] - flat[:-1]
    compressor = zlib.compressobj(1, strategy=zlib.Z_RLE)
    chunks = (
        b"IHDR" + struct.pack(">IIBB3x", width, height, 8, 0 if pixels.ndim == 2 else 2),
        b"IDAT" + compressor.compress(rows.data) + compressor.flush(),
        b"IEND",
    )
    return _PNG + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def to_grey(pixels: Pixels) -> Pixels:
    """With Tesseract's weights, which are not Pillow's."""
    if pixels.ndim == 2:
        return pixels
    red, green, blue = (pixels[..., channel].astype(np.float32) for channel in range(3))
    result: Pixels = (0.3 * red + 0.5 * green + 0.2 * blue + 0.5).astype(np.uint8)
    return result


def facts_of(pixels: Pixels) -> ImageFacts:
    digest = hashlib.sha256(np.ascontiguousarray(pixels).data)
    digest.update(repr(pixels.shape).encode())
    green = pixels if pixels.ndim == 2 else pixels[..., 1]
    darkest, lightest = int(green.min()), int(green.max())
    # Paper covers most of a line, and nearly all of its top and bottom edges.
    sparse = green[:, ::4]
    dark = sparse < (int(sparse.min()) + int(sparse.max())) / 2
    return ImageFacts(
        width=pixels.shape[1],
        height=pixels.shape[0],
        digest=int.from_bytes(digest.digest()[:8], "little"),
        blank=darkest == lightest and bool((pixels == pixels[0, 0]).all()),
        light_on_dark=bool(dark.mean() > 0.6 and dark[[0, -1]].mean() > 0.7),
    )
