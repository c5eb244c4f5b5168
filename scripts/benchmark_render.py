"""Times `ocrtrain render` beside text2image and lstm.train, on the same text and font.

python scripts/benchmark_render.py [--font "DejaVu Serif"] [--fonts_dir /usr/share/fonts]
"""

import argparse
import random
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import OCRTRAIN, measure, row, stock, table

from ocrtrain.formats.records import Records
from ocrtrain.rendering.language import load_language
from ocrtrain.runtime.workers import usable_cpus

STOCK_LINES, LINES = 500, 5000
# These give about 60 characters to a line, and 48 pixels of height.
LINE_LENGTH, SIZE, POINTS = 63, 44, 11


def write_text(path: Path, count: int) -> Path:
    words, chance = load_language("eng").words, random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for _ in range(count):
            print(textwrap.wrap(" ".join(chance.choices(words, k=30)), LINE_LENGTH)[0], file=file)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--font", default="DejaVu Serif")
    parser.add_argument("--fonts_dir", default="/usr/share/fonts")
    options = parser.parse_args()
    table("Renderer", "Threads", "Lines", "Lines/s", "Peak MB")
    with TemporaryDirectory() as name:
        folder = Path(name)
        base, output = folder / "page", folder / "lines.records"
        command = (
            *("text2image", "--text", write_text(folder / "text", STOCK_LINES)),
            *("--outputbase", base, "--font", options.font, "--fonts_dir", options.fonts_dir),
            *("--ptsize", POINTS, "--fontconfig_tmpdir", folder),
        )
        stock(*command, "--max_pages", 1)  # fills the font cache
        costs = stock(*command), stock("tesseract", f"{base}.tif", base, "--psm", 6, "lstm.train")
        rate, memory = STOCK_LINES / sum(c.seconds for c in costs), max(c.megabytes for c in costs)
        row("text2image and lstm.train", 1, STOCK_LINES, f"{rate:.0f}", f"{memory:.0f}")

        for threads, count in ((1, LINES), (usable_cpus(), LINES), (usable_cpus(), 5 * LINES)):
            cost = measure(
                *(*OCRTRAIN, "render", "--text", write_text(folder / "text", count)),
                *("--font", options.font, "--size", SIZE, "--output", output, "--threads", threads),
            )
            rate = count / cost.seconds
            row("ocrtrain render", threads, f"{count:,}", f"{rate:.0f}", f"{cost.megabytes:.0f}")
        sample = list(map(Records(output).record, range(1000)))
    length, height = np.mean([(len(line.text), line.facts.height) for line in sample], axis=0)
    print(f"\nOur mean line has {length:.0f} characters and is {height:.0f} pixels high.")


if __name__ == "__main__":
    main()
