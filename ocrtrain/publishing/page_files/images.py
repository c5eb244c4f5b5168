"""The image that a page's file names, whose pixels are those that its coordinates count."""

import os
import re
from pathlib import Path

import numpy as np
from PIL import Image

from ocrtrain.images.loading import count_pages, read_header
from ocrtrain.runtime.files import read_bytes, reading
from ocrtrain.scans import pdf
from ocrtrain.scans.pages import PageRef

# hOCR has no way to escape these, and readers of any format would take a backslash for a slash.
_AWKWARD_IN_A_NAME = re.compile(r'[";\\]')


def page_image(scan: PageRef, quarter_turns: int, folder: Path) -> str:
    """Its path from `folder`. Unless the scan's own file will serve, it is written there."""
    if not quarter_turns and _is_one_upright_image(scan):
        name = _path_from(folder, scan.path)
        if name.isprintable() and not _AWKWARD_IN_A_NAME.search(name):
            return name
    loaded = scan.load()
    pixels = np.rot90(loaded.pixels, quarter_turns)
    is_black_and_white = pixels.ndim == 2 and not np.any((pixels > 0) & (pixels < 255))
    image = Image.fromarray(pixels > 0 if is_black_and_white else pixels)
    dpi = (loaded.resolution, loaded.resolution) if loaded.resolution else None
    name = f"{scan.name}.png"
    image.save(folder / name, "PNG", compress_level=2, dpi=dpi)
    return name


def _is_one_upright_image(scan: PageRef) -> bool:
    """Programs disagree on whether coordinates obey an EXIF orientation, so there must be none."""
    if scan.number or pdf.looks_like_pdf(scan.path):
        return False
    with reading(scan.path) as file:
        if count_pages(file, scan.source) > 1:
            return False
    return read_header(read_bytes(scan.path), scan.source, 0).orientation == 1


def _path_from(folder: Path, file: Path) -> str:
    # From inside a linked folder, ".." leads to the parent of the real one.
    file = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return file.as_posix()
