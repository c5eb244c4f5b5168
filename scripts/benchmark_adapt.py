"""Times `ocrtrain adapt` on a folder of page scans, as a PDF of images only. For Linux and macOS.

    python scripts/benchmark_adapt.py SCANS OUT [--pages N] [--true_lines N] -- --model frk

--pages repeats the scans, each copy with another margin, to make a book of that length.
--true_lines draws so many lines at random from the PAGE or ALTO files beside the scans.
The model is left in OUT/book.traineddata, to be scored on other pages.
"""

import argparse
import io
import itertools
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

import ocrtrain

_POINTS_PER_PIXEL = 72 / 300
# In pixels. With less, `adapt` would know the copies of a page, and count them once.
_MARGIN_STEP = 8


def as_jpeg(scan, margin):
    if scan.suffix == ".jpg" and not margin:
        return io.BytesIO(scan.read_bytes())
    with Image.open(scan) as image:
        ImageOps.expand(image.convert("L"), margin).save(jpeg := io.BytesIO(), "JPEG", quality=92)
    return io.BytesIO(jpeg.getvalue())


def write_pdf(scans, count, path):
    document = pypdfium2.PdfDocument.new()
    copies = ((scan, margin) for margin in itertools.count(0, _MARGIN_STEP) for scan in scans)
    for scan, margin in itertools.islice(copies, count):
        image = pypdfium2.PdfImage.new(document)
        image.load_jpeg(as_jpeg(scan, margin), inline=True)
        width, height = (side * _POINTS_PER_PIXEL for side in image.get_px_size())
        image.set_matrix(pypdfium2.PdfMatrix().scale(width, height))
        page = document.new_page(width, height)
        page.insert_obj(image)
        page.gen_content()
    document.save(path)


def write_true_lines(scans, count, seed, output):
    ocrtrain.pack(scans, every := output.with_name("all-true-lines"))
    chosen = random.Random(seed).sample(sorted(every.glob("*.png")), count)
    output.write_text("".join(f"{image.resolve()}\n" for image in chosen), "utf-8")


def megabytes_of_family(process_id):
    """Of a process and its children, among which is each `tesseract`."""
    rows = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True).splitlines()
    table = (list(map(int, row.split())) for row in rows)
    return sum(size for own, parent, size in table if process_id in (own, parent)) / 1000


def measure(command):
    started, before, peak = time.monotonic(), os.times(), 0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            peak = max(peak, megabytes_of_family(process.pid))
            time.sleep(1)
    used = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{time.monotonic() - started:.0f} s, {used:.0f} CPU s, at most {peak:.0f} MB")
    return process.returncode


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scans", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--pages", type=int)
    parser.add_argument("--true_lines", type=int)
    parser.add_argument("--seed", type=int, default=0, help="for drawing the true lines")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, flags = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    scans = sorted(path for path in arguments.scans.iterdir() if path.suffix in (".jpg", ".png"))
    arguments.output.mkdir(parents=True)
    write_pdf(scans, arguments.pages or len(scans), pdf := arguments.output / "book.pdf")
    if arguments.true_lines:
        listed = arguments.output / "true-lines.txt"
        write_true_lines(arguments.scans, arguments.true_lines, arguments.seed, listed)
        flags += ["--train_listfile", listed]
    flags += ["--model_output", arguments.output / "book"]
    return measure([sys.executable, "-m", "ocrtrain", "adapt", pdf, *flags])


if __name__ == "__main__":
    sys.exit(main())
