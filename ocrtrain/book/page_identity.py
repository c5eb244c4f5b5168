"""Tells whether a scan is a page that a folder has, even if it was saved again in another way."""

import hashlib
import io
import threading
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.book.index import Index
from ocrtrain.book.stored_page import StoredPage
from ocrtrain.errors import OcrtrainError
from ocrtrain.images.loading import decode
from ocrtrain.runtime.files import read_bytes

_PREVIEW_SIDE = 2000
# Thumbnails of this side pick the few pages that are worth comparing closely.
_THUMBNAIL_SIDE, _ALIKE_THUMBNAILS, _MOST_COMPARED = 128, 0.85, 3
# Pages are compared at this size, in pixels. One changed letter still shows there, and the noise of
# compression does not.
_COMPARED_SIDE = 700
# The most by which two copies of a page may differ anywhere, as a share of the ink's contrast.
_MOST_DIFFERENCE = 0.2


class Likeness(NamedTuple):
    """What is compared to tell whether two scans show the same page."""

    digest: str
    # In the page's own colours, and at most `_PREVIEW_SIDE` pixels long.
    preview: Image.Image

    @staticmethod
    def of(pixels: Pixels) -> "Likeness":
        digest = hashlib.sha256(repr(pixels.shape).encode())
        digest.update(np.ascontiguousarray(pixels).data)
        preview = Image.fromarray(pixels)
        preview.thumbnail((_PREVIEW_SIDE, _PREVIEW_SIDE), Image.Resampling.BOX)
        return Likeness(digest.hexdigest()[:32], preview)

    def jpeg(self, quarter_turns: int) -> bytes:
        file = io.BytesIO()
        self.preview.rotate(90 * quarter_turns, expand=True).save(file, "JPEG", quality=70)
        return file.getvalue()


class KnownPages:
    """The pages of an index. Several threads may ask at once."""

    def __init__(self, index: Index) -> None:
        self._index, self._lock = index, threading.Lock()
        self._pages = {page.name: page for page in index.pages()}
        self._thumbnails: dict[str, Floats] = {}

    def add(self, page: StoredPage) -> None:
        with self._lock:
            self._pages[page.name] = page

    def has_name(self, name: str) -> bool:
        """Letter case does not count, since some file systems ignore it."""
        with self._lock:
            return name.casefold() in map(str.casefold, self._pages)

    def find(self, likeness: Likeness, name: str) -> StoredPage | None:
        """The stored page that the scan shows, if any.

        A folder of version 1 may hold a page twice. Then the copy called `name` is preferred.
        """
        with self._lock:
            pages = sorted(self._pages.values(), key=lambda page: page.name != name)
        if same := next((page for page in pages if page.digest == likeness.digest), None):
            return same
        own = _thumbnail(likeness.preview)
        scores = {page.name: float(own @ self._thumbnail_of(page)) for page in pages}
        for page in sorted(pages, key=lambda page: -scores[page.name])[:_MOST_COMPARED]:
            if scores[page.name] > _ALIKE_THUMBNAILS and _are_copies(
                likeness.preview, self._preview(page)
            ):
                return page
        return None

    def _thumbnail_of(self, page: StoredPage) -> Floats:
        if page.name not in self._thumbnails:
            self._thumbnails[page.name] = _thumbnail(self._preview(page))
        return self._thumbnails[page.name]

    def _preview(self, page: StoredPage) -> Image.Image:
        """The stored preview, turned back as the scan lies.

        Without it, only digests are compared.
        """
        path = self._index.preview(page.name)
        try:
            return Image.fromarray(
                np.rot90(decode(read_bytes(path), path), -page.page.quarter_turns)
            )
        except OcrtrainError:
            return Image.new("L", (1, 1))


def _thumbnail(image: Image.Image) -> Floats:
    """Of length 1 and mean 0, so that the product of two is their correlation.

    It shows the details, since all pages of a book have much the same dark and light areas.
    """
    small = image.convert("L").resize((_THUMBNAIL_SIDE,) * 2, Image.Resampling.BOX)
    blurred = small.filter(ImageFilter.BoxBlur(2))
    values = (np.asarray(small, np.float32) - np.asarray(blurred)).ravel()
    result: Floats = (values - values.mean()) / max(1, np.linalg.norm(values - values.mean()))
    return result


def _are_copies(first: Image.Image, second: Image.Image) -> bool:
    if abs(first.width * second.height / (first.height * second.width) - 1) > 0.01:
        return False
    scale = min(1, _COMPARED_SIDE / max(first.size))
    size = max(1, round(scale * first.width)), max(1, round(scale * first.height))
    one, other = (_ink(image, size) for image in (first, second))
    # One copy may be lighter or darker than the other throughout.
    gain = float((one * other).sum() / max(1, (other * other).sum()))
    return bool(np.abs(one - gain * other).max() <= _MOST_DIFFERENCE * np.abs(one).max())


def _ink(image: Image.Image, size: tuple[int, int]) -> Floats:
    """How much darker each place is than its surroundings."""
    grey = image.convert("L").resize(size, Image.Resampling.BILINEAR)
    near, far = (np.asarray(grey.filter(ImageFilter.BoxBlur(r)), np.float32) for r in (1, 12))
    result: Floats = far - near
    return result
