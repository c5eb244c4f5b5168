"""One-page PDFs of image files. Compressed data is copied, and nothing is encoded with loss."""

import io
from typing import BinaryIO, NamedTuple

import img2pdf
import numpy as np
from pikepdf import Dictionary, Name, Pdf, Stream
from PIL import ExifTags, Image, TiffImagePlugin

from ocrtrain.arrays import Pixels
from ocrtrain.images.loading import opened_image, read_header
from ocrtrain.runtime.files import read_bytes, reading
from ocrtrain.scans.pages import PageRef

# The image's name among the page's resources. It is the one that img2pdf gives.
IMAGE_KEY = "/Im0"

_Tag = ExifTags.Base
# By format, the kinds of pixels that viewers show as we read them.
_COPIED_MODES = {
    "JPEG": ("L", "RGB", "CMYK"),
    "MPO": ("L", "RGB"),
    "JPEG2000": ("L", "RGB"),
    "PNG": ("1", "L", "P", "RGB"),
}
# EXIF's orientations from this one on exchange width and height.
_FIRST_SIDEWAYS = 5
_BLACK_IS_ZERO = 1


class ImagePage(NamedTuple):
    pdf: bytes
    # EXIF's number for how the image in the PDF must be turned or mirrored. 1 is not at all.
    orientation: int
    # The width and height once that is done, and the pixels per inch along them, if stated.
    size: tuple[int, int]
    resolution: tuple[float, float] | None


def image_page(scan: PageRef) -> ImagePage:
    with reading(scan.path) as file, opened_image(file, scan.source) as image:
        if scan.number:
            image.seek(scan.number)
        orientation = _orientation(image, scan)
        is_sideways = orientation >= _FIRST_SIDEWAYS
        across, down = map(float, image.info.get("dpi", (0, 0)))
        resolution = (down, across) if is_sideways else (across, down)
        pdf = _copied(image, file, scan)
        # Pillow gives a TIFF's size as it is shown, and that of any other image as it is stored.
        width, height = image.size[::-1] if is_sideways and image.format != "TIFF" else image.size
    if pdf is None:
        page = page_of_pixels(scan.load().pixels)
    else:
        page = ImagePage(pdf, orientation, (width, height), None)
    return page._replace(resolution=resolution if across > 0 and down > 0 else None)


def page_of_pixels(pixels: Pixels) -> ImagePage:
    """Black and white is encoded in CCITT Group 4, and anything else as in a PNG."""
    file = io.BytesIO()
    if pixels.ndim == 2 and not np.any((pixels > 0) & (pixels < 255)):
        one_strip = {_Tag.RowsPerStrip: len(pixels)}
        # Group 4 is made for ink that is 1, on paper that is 0.
        Image.fromarray(pixels == 0).save(file, "TIFF", compression="group4", tiffinfo=one_strip)
        with TiffImagePlugin.TiffImageFile(io.BytesIO(file.getvalue())) as tiff:
            pdf = _group_4_pdf(tiff, file, ink_is_one=True)
    else:
        Image.fromarray(pixels).save(file, "PNG")
        pdf = _converted(file.getvalue())
    return ImagePage(pdf, 1, (pixels.shape[1], pixels.shape[0]), None)


def _orientation(image: Image.Image, scan: PageRef) -> int:
    if image.format == "PNG":  # Asked for its EXIF, Pillow would decode all of it.
        return read_header(read_bytes(scan.path), scan.source, 0).orientation
    stated = image.getexif().get(_Tag.Orientation)
    return stated if isinstance(stated, int) and 1 <= stated <= 8 else 1


def _copied(image: Image.Image, file: BinaryIO, scan: PageRef) -> bytes | None:
    """A PDF with the image's own data, or None if a PDF cannot hold that."""
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        tags = image.tag_v2
        is_one_group_4_strip = (
            image.info.get("compression") == "group4"
            and len(tags.get(_Tag.StripOffsets, ())) == len(tags.get(_Tag.StripByteCounts, ())) == 1
            and tags.get(_Tag.FillOrder, 1) == 1
        )
        ink_is_one = tags.get(_Tag.PhotometricInterpretation) != _BLACK_IS_ZERO
        return _group_4_pdf(image, file, ink_is_one=ink_is_one) if is_one_group_4_strip else None
    modes = _COPIED_MODES.get(image.format or "", ())
    if scan.number or image.mode not in modes or image.has_transparency_data:
        return None
    try:
        return _converted(read_bytes(scan.path))
    except Exception:  # img2pdf raises many kinds, and plain Exception, for what it cannot copy.
        return None


def _converted(image_file: bytes) -> bytes:
    pdf: bytes = img2pdf.convert(
        image_file,
        rotation=img2pdf.Rotation.none,
        first_frame_only=True,
        # The page gets its true size later. This keeps img2pdf from refusing a false one.
        layout_fun=lambda *_: (72, 72, 72, 72),
        # The other engine would compress the data again as it saves.
        engine=img2pdf.Engine.internal,
    )
    return pdf


def _group_4_pdf(tiff: TiffImagePlugin.TiffImageFile, file: BinaryIO, *, ink_is_one: bool) -> bytes:
    """img2pdf can copy Group 4 too, but only from all pages of a TIFF at once, in memory."""
    tags = tiff.tag_v2
    width, height = tags[_Tag.ImageWidth], tags[_Tag.ImageLength]
    file.seek(tags[_Tag.StripOffsets][0])
    with Pdf.new() as document:
        image = Stream(
            document,
            file.read(tags[_Tag.StripByteCounts][0]),
            Type=Name.XObject,
            Subtype=Name.Image,
            Width=width,
            Height=height,
            ColorSpace=Name.DeviceGray,
            BitsPerComponent=1,
            Filter=Name.CCITTFaxDecode,
            DecodeParms=Dictionary(K=-1, Columns=width, Rows=height, BlackIs1=not ink_is_one),
        )
        document.add_blank_page().Resources = Dictionary(XObject=Dictionary({IMAGE_KEY: image}))
        document.save(pdf := io.BytesIO())
    return pdf.getvalue()


def blank_page() -> bytes:
    with Pdf.new() as document:
        document.add_blank_page()
        document.save(pdf := io.BytesIO())
    return pdf.getvalue()
