"""The correction page on a large folder: how soon it is usable, how fast Enter is, and kills.

    python scripts/benchmark_review.py [--lines 50000] [--kills 50] [--model eng]

It needs Playwright, `chromium` on PATH, and an otherwise idle Linux or macOS machine.
"""

import argparse
import contextlib
import io
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import OCRTRAIN, row, table
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import Browser, Page, sync_playwright

from ocrtrain.book.stored_page import StoredPage, page_json
from ocrtrain.layout import page as layout
from ocrtrain.layout.page import Box
from ocrtrain.rendering.fonts import bundled_fonts

LINES_PER_PAGE = 30
PRESSES = 60
# From the key to the first frame after which the next line has the focus and its image is there.
STOPWATCH = """() => addEventListener("keydown", event => {
  const left = document.activeElement;
  window.took = new Promise(resolve => requestAnimationFrame(function look() {
    const now = document.activeElement, image = now.closest(".row")?.querySelector("img");
    if (now === left || !image?.naturalWidth) return requestAnimationFrame(look);
    setTimeout(() => resolve(performance.now() - event.timeStamp));
  }));
}, true)"""
WATCH_SAVED = """() => {
  window.saved = {};
  new MutationObserver(() => {
    for (const row of document.querySelectorAll('.row[data-state="typed"]'))
      saved[row.dataset.name] = row.querySelector("textarea").value;
  }).observe(document.body, {subtree: true, attributeFilter: ["data-state"]});
}"""


def make_folder(folder: Path, count: int) -> None:
    """As `draft` leaves it, but written without waiting for the disk. 300 texts recur."""
    chance, box = random.Random(0), Box(0, 0, 900, 44)
    words = (Path(__file__).parent.parent / "LICENSE").read_text("utf-8").split()
    font = ImageFont.truetype(bundled_fonts()[0].path, 28)
    samples = []
    for _ in range(300):
        text, png = " ".join(chance.choices(words, k=8)), io.BytesIO()
        image = Image.new("L", (round(font.getlength(text)) + 16, 44), 255)
        ImageDraw.Draw(image).text((8, 4), text, font=font)
        image.save(png, "PNG")
        samples.append((text, png.getvalue()))
    (folder / ".index/pages").mkdir(parents=True)
    notes = []
    for first in range(0, count, LINES_PER_PAGE):
        page = f"page{first // LINES_PER_PAGE:05}"
        crops = {f"{page}_{number:04}": box for number in range(min(LINES_PER_PAGE, count - first))}
        for name in crops:
            text, png = chance.choice(samples)
            (folder / f"{name}.png").write_bytes(png)
            (folder / f"{name}.draft.txt").write_text(text, "utf-8")
            notes.append([name, {"drafts": [text], "confidence": chance.uniform(0.5, 1)}])
        lines = tuple(layout.TextLine(name=name, outline=box.corners()) for name in crops)
        found = layout.Page(size=(900, 1400), regions=(layout.Region(lines=lines),))
        stored = StoredPage(name=page, source=page, digest=page, psm=3, page=found, crops=crops)
        (folder / f".index/pages/{page}.json").write_bytes(page_json(stored))
    (folder / ".index/journal.jsonl").write_text("\n".join(map(json.dumps, notes)))


@contextlib.contextmanager
def opened(
    browser: Browser, folder: Path, *flags: str
) -> Iterator[tuple[Page, subprocess.Popen, float]]:
    """Also gives the seconds from the command's start until the first line can be corrected."""
    page, start = browser.new_page(), time.monotonic()
    page.set_default_timeout(600_000)
    command = [*OCRTRAIN, "review", folder, "--no_browser", "--port", "0", *flags]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector(".row:focus-within img")
            yield page, server, time.monotonic() - start
        finally:
            server.kill()
            page.close()


def time_enter(page: Page, label: str) -> None:
    times = []
    for _ in range(PRESSES):
        page.keyboard.press("Enter")
        times.append(page.evaluate("took"))
        page.wait_for_timeout(300)
    row(f"Enter, {label}", f"median {statistics.median(times):.0f} ms, most {max(times):.0f} ms")


def speed(browser: Browser, folder: Path, model: str) -> None:
    with opened(browser, folder, "--model", model) as (page, _, seconds):
        row("From the command to the first line", f"{seconds:.1f} s")
        page.evaluate(STOPWATCH)
        time_enter(page, "from then on")
        page.click("#open-training")
        page.wait_for_selector("#training progress[value]")
        time_enter(page, "during training")
        if not page.is_visible("#training-stop"):
            sys.exit(f"The training ended too soon: {page.inner_text('#training')}")


def kills(browser: Browser, folder: Path, count: int) -> None:
    chance, shown, lost = random.Random(0), {}, set()
    for kill in range(count):
        with opened(browser, folder) as (page, server, _):
            page.evaluate(WATCH_SAVED)
            page.keyboard.press("Enter")
            page.wait_for_selector('.row[data-state="typed"]')
            threading.Timer(chance.uniform(0, 0.5), server.kill).start()
            while server.poll() is None:
                page.keyboard.insert_text(f"ſ{kill}")
                page.keyboard.press("Enter")
            shown |= page.evaluate("saved")
        for name, text in shown.items():
            truth = folder / f"{name}.gt.txt"
            if not truth.exists() or truth.read_text("utf-8") != f"{text}\n":
                lost.add(name)
    row(f"{count} kills", f"{len(lost)} lost of {len(shown)} lines shown as saved")
    if lost or not shown:
        sys.exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=50_000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--model", default="eng")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
        )
        table(f"{options.lines:,} lines, {os.cpu_count()} cores", "Result")
        if options.lines:
            make_folder(Path(work, "large.lines"), options.lines)
            os.sync()  # Or the system writes those files out while the page is timed.
            speed(browser, Path(work, "large.lines"), options.model)
        if options.kills:
            make_folder(Path(work, "small.lines"), 60 * options.kills)
            kills(browser, Path(work, "small.lines"), options.kills)


if __name__ == "__main__":
    main()
