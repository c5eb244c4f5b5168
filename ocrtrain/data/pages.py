"""Lines from whole pages: PAGE or ALTO files, and images with box files."""

import logging
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.arrays import Pixels
from ocrtrain.data.line import LineRef, Rejection
from ocrtrain.data.readers.interface import BoxPage
from ocrtrain.data.spool import Spool
from ocrtrain.errors import DataError
from ocrtrain.formats.layout import Layout
from ocrtrain.images.cutting import cut_box, cut_outline
from ocrtrain.images.loading import as_png, decode
from ocrtrain.runtime.files import read_bytes

_NO_PLACE = "no usable outline", "its coordinates are missing, malformed or off the page"

log = logging.getLogger(__name__)


def layout_lines(
    layout: Layout, path: Path, image: Path, spool: Spool
) -> Iterator[LineRef | Rejection]:
    page = decode(read_bytes(image), image, page=0)
    scale = _scale(layout, page, path, image)
    if not layout.lines:
        yield Rejection(str(path), "page without lines")
    for line in layout.lines:
        source = f"{path}#{line.name}"
        pixels = cut_outline(page, line.outline * scale, line.baseline * scale)
        if pixels is None:
            yield Rejection(source, *_NO_PLACE)
        else:
            yield LineRef(
                spool.keep(as_png(pixels, source)), line.text, source, path.stem, path.stem
            )


def _scale(layout: Layout, page: Pixels, path: Path, image: Path) -> tuple[float, float]:
    (width, height), found = layout.size, f"{page.shape[1]} x {page.shape[0]}"
    if min(width, height) < 1:
        if layout.in_pixels:
            return 1, 1
        raise DataError(
            f"{path}: its unit is not pixels and it gives no page size. Export it in pixels."
        )
    across, down = page.shape[1] / width, page.shape[0] / height
    if abs(across / down - 1) > 0.02:
        raise DataError(
            f"{path}: it describes a page of {width:g} x {height:g}, but {image} is {found}. "
            "Supply the image that was transcribed."
        )
    if layout.in_pixels and abs(across - 1) > 0.002:
        log.warning("%s: coordinates are scaled from %g x %g to %s.", path, width, height, found)
    return across, down


def box_lines(
    boxes: BoxPage, path: Path, image: Path, spool: Spool
) -> Iterator[LineRef | Rejection]:
    if not boxes.lines:
        yield Rejection(str(path), "page without lines")
        return
    page = decode(read_bytes(image), f"{image}, page {boxes.frame + 1}", page=boxes.frame)
    for number, box in boxes.lines.items():
        source = f"{path}#{number}"
        pixels = cut_box(page, box.left, len(page) - box.top, box.right, len(page) - box.bottom)
        if not pixels.size:
            yield Rejection(source, *_NO_PLACE)
            continue
        picture, key = spool.keep(as_png(pixels, source)), f"{path.stem}#{boxes.frame}"
        yield LineRef(picture, box.text, source, group=path.stem, page=key).from_visual()
