"""Shows that loading a folder, and packing lines of one name, take linear time and memory.

    python scripts/benchmark_intake.py [--lines 20000 200000]

Every line is a hard link to one small image. Times are CPU seconds, on one thread.
"""

import argparse
import os
import resource
import sys
import tempfile
from pathlib import Path

from measuring import OCRTRAIN, measure, row, table
from PIL import Image, ImageDraw

# A file has at most 65,000 names on ext4.
_LINKS_PER_FILE = 50_000
_PACK_ONE_NAME = """
import sys, numpy, ocrtrain
from PIL import Image
line = ocrtrain.Line(numpy.array(Image.open(sys.argv[1])), "ab", "same")
ocrtrain.pack([line] * int(sys.argv[2]), sys.argv[3], threads=1)
"""


def make_pairs(folder: Path, count: int) -> None:
    folder.mkdir()
    image = Image.new("L", (40, 16), 255)
    ImageDraw.Draw(image).text((4, 2), "ab")
    for first in range(0, count, _LINKS_PER_FILE):
        image.save(folder / f"{first}.png")
        (folder / f"{first}.gt.txt").write_text("ab")
        for number in range(first + 1, min(count, first + _LINKS_PER_FILE)):
            for suffix in (".png", ".gt.txt"):
                os.link(folder / f"{first}{suffix}", folder / f"{number}{suffix}")


def report(job: str, lines: int, *command: object) -> None:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    cost = measure(*command)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    row(job, f"{lines:,}", f"{seconds:.1f}", f"{cost.megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[20_000, 200_000])
    table("Job", "Lines", "CPU seconds", "Peak MB")
    for count in parser.parse_args().lines:
        with tempfile.TemporaryDirectory() as name:
            pairs, packed = Path(name, "pairs"), Path(name, "packed")
            make_pairs(pairs, count)
            report("`check` a folder of pairs", count, *OCRTRAIN, "check", pairs, "--threads", 1)
            command = sys.executable, "-c", _PACK_ONE_NAME, pairs / "0.png", count // 2, packed
            report("`pack` lines of one name", count // 2, *command)


if __name__ == "__main__":
    main()
