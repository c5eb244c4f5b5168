"""Decoded images, up to a budget."""

import threading
from collections.abc import Callable

from ocrtrain.arrays import Pixels

DEFAULT_MEGABYTES = 250
_OVERHEAD_BYTES = 400


class ImageCache:
    """Keeps what fits and never evicts: with shuffled passes, no other policy hits more often."""

    def __init__(self, megabytes: float | None = None) -> None:
        self._room = (DEFAULT_MEGABYTES if megabytes is None else megabytes) * 1e6
        self._images: dict[object, Pixels] = {}
        self._lock = threading.Lock()

    def pixels(self, key: object, decode: Callable[[], Pixels]) -> Pixels:
        if (pixels := self._images.get(key)) is None:
            pixels = decode()
            with self._lock:
                if key not in self._images and pixels.nbytes + _OVERHEAD_BYTES <= self._room:
                    self._room -= pixels.nbytes + _OVERHEAD_BYTES
                    self._images[key] = pixels
        return pixels
