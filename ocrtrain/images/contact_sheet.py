"""Shows a person some lines at a glance."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.images.loading import as_png
from ocrtrain.runtime.files import write_bytes

SHEET_LINES = 24

_GAP, _GROUND = 6, 128
# Short lines stand side by side, up to this width.
_WIDTH = 1000


def write_contact_sheet(path: Path, greys: Sequence[Pixels]) -> None:
    pitch = max(grey.shape[1] for grey in greys) + _GAP
    columns = max(1, _WIDTH // pitch)
    rows = []
    for first in range(0, len(greys), columns):
        beside = greys[first : first + columns]
        row = np.full((max(map(len, beside)) + _GAP, columns * pitch - _GAP), _GROUND, np.uint8)
        for column, grey in enumerate(beside):
            row[: len(grey), column * pitch : column * pitch + grey.shape[1]] = grey
        rows.append(row)
    write_bytes(path, as_png(np.vstack(rows), path))
