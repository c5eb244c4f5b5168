"""Recognises scans of whole pages, which must be cut into lines before they can be corrected."""

import functools
from pathlib import Path

import numpy as np
from PIL import Image

from ocrtrain.book.folder import LineFolder
from ocrtrain.book.index import Stamp, stamp
from ocrtrain.errors import DataError
from ocrtrain.images.loading import FORMATS, decode, to_grey
from ocrtrain.review.suggesting import argument_for
from ocrtrain.runtime.files import read_bytes

# An image whose long side is over this many times its short side is a line.
_MOST_PAGE_ASPECT = 3
# In pixels. Another image is a line or a word if its short side is under the first figure, and a
# page if it is over the second. Between them, the ink decides.
_LEAST_PAGE_SIDE, _MOST_LINE_SIDE = 200, 800
# A column of pixels crosses a few strokes in a line of text, and many in a page.
_LEAST_STROKES_IN_PAGE = 8


def is_whole_page(image: Path) -> bool:
    return _is_whole_page(image, stamp(image))


def require_not_pages(folder: LineFolder, model: Path | None) -> None:
    """Refuses a folder that holds scans and no line, with the command that cuts them up."""
    if folder.index.root.joinpath("pages").is_dir():
        return
    has_pages = False
    for files in folder.scan():
        if not is_whole_page(files.image):
            return
        has_pages = True
    if has_pages:
        pages = argument_for(folder.path)
    elif pdf := min(folder.path.glob("*.[pP][dD][fF]"), default=None):
        pages = argument_for(pdf)
    else:
        return
    flag = f" --model {argument_for(model)}" if model else ""
    output = argument_for(Path(f"{folder.path.resolve()}.lines"))
    raise DataError(
        f"{folder.path}: it holds whole pages, not lines. Cut them into lines with `ocrtrain draft "
        f"{pages}{flag} --output {output}`, and "
        "review that folder."
    )


@functools.lru_cache(4096)
def _is_whole_page(path: Path, _version: Stamp) -> bool:
    """An image that cannot be read counts as a line, whose row then says what is wrong with it."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            short, long = sorted(image.size)
    except Image.DecompressionBombError:
        return True
    except Exception:  # Pillow's decoders raise many kinds.
        return False
    if short < _LEAST_PAGE_SIDE or long > _MOST_PAGE_ASPECT * short:
        return False
    return short > _MOST_LINE_SIDE or _strokes_per_column(path) >= _LEAST_STROKES_IN_PAGE


def _strokes_per_column(path: Path) -> float:
    """The median over the columns of pixels that have any ink."""
    try:
        pixels = to_grey(decode(read_bytes(path), path, page=0))
    except DataError:
        return 0
    # Halving the size evens out the grain of the paper, which would count as strokes.
    grey = np.asarray(Image.fromarray(pixels).reduce(2))
    dark = grey < np.percentile(grey, [1, 99]).mean()
    strokes = np.count_nonzero(dark[1:] & ~dark[:-1], axis=0)
    return float(np.median(strokes[strokes > 0])) if strokes.any() else 0
