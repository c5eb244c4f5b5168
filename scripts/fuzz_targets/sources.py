"""The files that lines are read from."""

from pathlib import Path

import numpy as np

from fuzz_targets import Target
from ocrtrain.data.sources import Intake
from ocrtrain.formats.records import Record, write_records
from ocrtrain.formats.tesseract.lstmf import write_lstmf
from ocrtrain.images.loading import as_png, facts_of
from ocrtrain.jobs.info import describe_file

PIXELS = np.random.default_rng(0).integers(0, 256, (12, 20), np.uint8)
PNG = as_png(PIXELS, "")
LEGACY_BOXES = "a 1 7 4 11 0\nb 9 7 12 11 0\n中 1 1 4 5 0\n, 5 0 6 2 0\n".encode()


def box_seeds(folder: Path) -> list[bytes]:
    (folder / "p.png").write_bytes(PNG)
    return [b"a 1 1 9 9 0\n\t 1 1 9 9 0\nWordStr 0 0 20 12 0 #a b\n", LEGACY_BOXES]


def records_seeds(folder: Path) -> list[bytes]:
    with write_records(folder / "seed") as add_record:
        add_record(Record("ab", "source", "group", "page", facts_of(PIXELS)), PNG)
    return [(folder / "seed").read_bytes()]


def lstmf_seeds(folder: Path) -> list[bytes]:
    with write_lstmf(folder / "seed") as add_line:
        add_line("name", PNG, (20, 12), "ab")
    return [(folder / "seed").read_bytes()]


TARGETS = [
    Target("lstmf", "a.lstmf", describe_file, lstmf_seeds),
    Target("records", "a.records", describe_file, records_seeds),
    Target("box", "p.box", Intake, box_seeds),
]
