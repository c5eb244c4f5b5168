"""All that is needed of a page to write its text, kept on disk between the two passes of `read`.

So a long book takes little memory, and a run that is killed goes on with the pages that it lacks.
"""

import io
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Floats
from ocrtrain.book.stored_page import StoredPage, page_json, parse_page
from ocrtrain.checksums import checked, with_checksum
from ocrtrain.recognition.book_reader import AllOutputs
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.recognition.words import InkProfile
from ocrtrain.runtime.files import read_bytes, write_bytes


class LineInk(NamedTuple):
    """Where the ink lies in the straightened line, and where its columns are on the page."""

    profile: InkProfile
    # As in `Straightened`.
    positions: Floats


class PageOutputs(NamedTuple):
    page: StoredPage
    # For each of its lines.
    ink: list[LineInk]
    outputs: list[AllOutputs]


def save_outputs(path: Path, found: PageOutputs) -> None:
    arrays: list[NDArray[Any]] = [
        np.frombuffer(found.page.name.encode(), np.uint8),
        np.frombuffer(page_json(found.page), np.uint8),
    ]
    for (profile, positions), outputs in zip(found.ink, found.outputs, strict=True):
        arrays += [
            np.array([profile.tops, profile.bottoms], np.int16),
            positions.astype(np.float32),
        ]
        arrays += [np.array([profile.height, *(own.step_width for own in outputs)])]
        arrays += [array for own in outputs for array in (own.codes, own.chances)]
    file = io.BytesIO()
    for array in arrays:
        np.save(file, array)
    write_bytes(path, with_checksum(file.getvalue()), own=True)


def load_outputs(path: Path) -> PageOutputs | None:
    """None if the file is absent or damaged. The page is then read again."""
    if not (path.is_file() and (content := checked(read_bytes(path)))):
        return None
    file = io.BytesIO(content)
    name = np.load(file).tobytes().decode()
    found = PageOutputs(parse_page(np.load(file).tobytes(), name, path), [], [])
    for _ in found.page.places:
        (tops, bottoms), positions, (height, *steps) = (np.load(file) for _ in range(3))
        found.ink.append(LineInk(InkProfile(tops, bottoms, int(height)), positions))
        found.outputs.append(tuple(LineOutputs(np.load(file), np.load(file), s) for s in steps))
    return found
