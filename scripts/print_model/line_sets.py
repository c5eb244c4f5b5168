"""Sets of lines on disk: a .records file for each book and each kind of rendered line."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.formats.records import Record, Records, write_records
from ocrtrain.images.loading import decode, facts_of, to_grey

# Augmentation draws on a canvas of at most this height, so more would only cost time.
_MOST_ROWS = 72


def write_set(path: Path, lines: Iterable[tuple[Pixels, str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_records(path) as add:
        for number, (pixels, text) in enumerate(lines, 1):
            image, png = Image.fromarray(to_grey(pixels)), io.BytesIO()
            if image.height > _MOST_ROWS:
                width = max(1, round(image.width * _MOST_ROWS / image.height))
                image = image.resize((width, _MOST_ROWS), Image.Resampling.BOX)
            image.save(png, "PNG", compress_level=1)
            facts = facts_of(np.asarray(image))
            add(Record(text, f"{path.stem}#{number}", path.stem, "", facts), png.getvalue())


def read_line(records: Records, number: int) -> tuple[Pixels, str]:
    record = records.record(number)
    return decode(records.png(number), record.source), record.text


def read_set(path: Path) -> Iterator[tuple[Pixels, str]]:
    records = Records(path)
    return (read_line(records, number) for number in range(len(records)))
