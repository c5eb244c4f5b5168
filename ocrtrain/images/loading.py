"""From image files to grey or colour pixels, however they were saved."""

import contextlib
import hashlib
import io
import struct
import warnings
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
from isal import isal_zlib
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.images.ink import is_blank, is_light_on_dark

# An image file's bytes, or pixels that have no file of their own.
Picture = bytes | Pixels

IMAGE_SUFFIXES = (
    *(".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".jp2"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".jpx", ".jpf", ".j2k", ".j2c"),
)
MAX_LINE_PIXELS = 20_000_000
MAX_PAGE_PIXELS = 150_000_000
MAX_ASPECT_RATIO = 400

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "PPM", "WEBP", "JPEG2000")
_PNG = b"\x89PNG\r\n\x1a\n"
_DIFFERENCE_FROM_ABOVE = 2
_SIGNATURES = (
    _PNG,
    b"\xff\xd8\xff",
    b"II*\0",
    b"MM\0*",
    b"GIF8",
    b"RIFF",
    b"\0\0\0\x0cjP",
    b"\xff\x4f\xff\x51",
)
_TIFF_SAMPLE_FORMAT, _TIFF_SIGNED = 339, 2
_TIFF_SUBFILE_TYPE, _TIFF_REDUCED = 254, 1
_TIFF_PHOTOMETRIC, _TIFF_WHITE_IS_ZERO = 262, 0

# Our own limits apply instead, with a message that names the file.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# Pillow opens a 16-bit TIFF in which white is zero only if it is little-endian. This adds the
# other byte order to its table.
TiffImagePlugin.OPEN_INFO.setdefault(
    (b"MM", _TIFF_WHITE_IS_ZERO, (1,), 1, (16,), ()), ("I;16B", "I;16B")
)


class ImageFacts(NamedTuple):
    """All that an audit needs to know of an image."""

    width: int
    height: int
    digest: int
    blank: bool
    light_on_dark: bool


class Header(NamedTuple):
    """What a scan's file says of its pixels."""

    # EXIF's number for how they are turned or mirrored, which `decode` obeys. 1 is not at all.
    orientation: int
    # In pixels per inch, across and down.
    resolution: tuple[float, float] | None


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
    with opened_image(io.BytesIO(picture), name) as image:
        if page:
            image.seek(page)
        elif page is None and has_several_pages(image):
            raise DataError(f"{name}: a line image has several pages. Save one file per line.")
        if image.width * image.height > limit:
            raise DataError(
                f"{name}: {image.width} x {image.height} is over the limit of {limit:,} "
                "pixels. Crop it or scale it down."
            )
        ImageOps.exif_transpose(image, in_place=True)
        return from_pillow(image)


def read_header(data: bytes, name: object, page: int) -> Header:
    with opened_image(io.BytesIO(data), name) as image:
        if page:
            image.seek(page)
        across, down = map(float, image.info.get("dpi", (0, 0)))
        # Programs that do not know the resolution write 1 or 72.
        known = all(10 < dpi < 10_000 and round(dpi) != 72 for dpi in (across, down))
        # To look for EXIF at its end, Pillow would decode the whole of a PNG.
        tagged = image.format != "PNG" or b"eXIf" in data or "Raw profile type exif" in image.info
        orientation = image.getexif().get(ExifTags.Base.Orientation) if tagged else 1
        return Header(
            orientation=orientation
            if isinstance(orientation, int) and 1 <= orientation <= 8
            else 1,
            resolution=(across, down) if known else None,
        )


def as_stored(pixels: Pixels, orientation: int) -> Pixels:
    """Undoes what `decode` did to obey an EXIF orientation."""
    if orientation in (2, 4, 5, 7):
        pixels = pixels[:, ::-1]
    return np.rot90(pixels, {3: 2, 4: 2, 5: 1, 6: 1, 7: 3, 8: 3}.get(orientation, 0))


def as_displayed(pixels: Pixels, orientation: int) -> Pixels:
    """Undoes `as_stored`."""
    return as_stored(pixels, {6: 8, 8: 6}.get(orientation, orientation))


def count_pages(file: BinaryIO, name: object) -> int:
    with opened_image(file, name) as image:
        return int(getattr(image, "n_frames", 1)) if has_several_pages(image) else 1


def has_several_pages(image: Image.Image) -> bool:
    """Scanners and image servers store smaller copies of a page after it. Those are no pages."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile) or not image.is_animated:
        return False
    is_copy = False
    # A damaged second page is reported when it is loaded.
    with contextlib.suppress(Exception):
        image.seek(1)
        is_copy = image.tag_v2.get(_TIFF_SUBFILE_TYPE) == _TIFF_REDUCED
    image.seek(0)
    return not is_copy


@contextlib.contextmanager
def opened_image(file: BinaryIO, name: object) -> Iterator[Image.Image]:
    """Whatever goes wrong while the image is opened or decoded becomes a DataError."""
    try:
        with Image.open(file, formats=FORMATS) as image:
            yield image
    except OcrtrainError:
        raise
    except Image.DecompressionBombError as error:
        raise DataError(
            f"{name}: the image is over the limit of {MAX_PAGE_PIXELS:,} pixels. Crop it or scale "
            "it down."
        ) from error
    except Exception as error:  # Pillow's decoders raise many kinds.
        cause = str(error)
        if isinstance(error, UnidentifiedImageError):
            cause = "unknown format" if file.seek(0, io.SEEK_END) else "the file is empty"
        raise DataError(
            f"{name}: the image cannot be decoded ({cause}). Save or copy it again."
        ) from error


def from_pillow(image: Image.Image) -> Pixels:
    if image.mode.startswith("I") or image.mode == "F":
        values = _deep_values(image)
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


def _deep_values(image: Image.Image) -> Floats:
    """The values of an image with more than 8 bits, with 0 for black."""
    values = np.asarray(image)
    tags = getattr(image, "tag_v2", {})
    signed = tags.get(_TIFF_SAMPLE_FORMAT) == (_TIFF_SIGNED,)
    if image.mode == "I" and image.format == "TIFF" and not signed:
        values = values.view(np.uint32)  # Pillow has no unsigned type of 32 bits.
    values = np.nan_to_num(values).astype(np.float64)
    centred = signed and values.min() < -values.max() / 2
    result: Floats = values - values.min() if centred else np.maximum(values, 0)
    # Pillow inverts such a TIFF only if it has 8 bits or fewer.
    if tags.get(_TIFF_PHOTOMETRIC) == _TIFF_WHITE_IS_ZERO:
        full_scales = (2**bits - 1 for bits in (1, 8, 10, 12, 16))
        result = next((full for full in full_scales if full >= result.max()), result.max()) - result
    return result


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
        if plain and {b"tRNS", b"eXIf"}.isdisjoint(_chunk_kinds(picture)):
            return picture
    return _encode_png(decode(picture, name))


def _chunk_kinds(png: bytes) -> Iterator[bytes]:
    start = len(_PNG)
    while start < len(png):
        yield png[start + 4 : start + 8]
        start += 12 + int.from_bytes(png[start : start + 4])


def _encode_png(pixels: Pixels) -> bytes:
    """Pillow would try every filter on every row, and zlib takes four times as long as ISA-L."""
    height, width = pixels.shape[:2]
    flat = pixels.reshape(height, -1)
    rows = np.empty((height, 1 + flat.shape[1]), np.uint8)
    rows[:, 0], rows[0, 1:] = _DIFFERENCE_FROM_ABOVE, flat[0]
    np.subtract(flat[1:], flat[:-1], out=rows[1:, 1:])
    chunks = (
        b"IHDR" + struct.pack(">IIBB3x", width, height, 8, 0 if pixels.ndim == 2 else 2),
        b"IDAT" + isal_zlib.compress(rows.data, 1),
        b"IEND",
    )
    return _PNG + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", isal_zlib.crc32(chunk))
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
    return ImageFacts(
        width=pixels.shape[1],
        height=pixels.shape[0],
        digest=int.from_bytes(digest.digest()[:8], "little"),
        blank=is_blank(pixels),
        light_on_dark=is_light_on_dark(pixels),
    )
