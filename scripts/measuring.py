"""What the benchmarks share. They need Linux or macOS, and an otherwise idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.text.normalise import normalise

OCRTRAIN = (sys.executable, "-m", "ocrtrain")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(*command: object, environment: Mapping[str, str] | None = None) -> Cost:
    """The wall time and peak resident memory of a whole process. Exits if that fails."""
    with tempfile.TemporaryFile() as log:
        start = time.monotonic()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=log,
            stderr=log,
            env={**os.environ, **(environment or {})},
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.monotonic() - start, status
        log.seek(0)
        output = log.read().decode(errors="replace")
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{output[-2000:]}")
    return Cost(
        seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), output
    )


def stock(*command: object, threads: int = 1) -> Cost:
    return measure(*command, environment={"OMP_THREAD_LIMIT": str(threads)})


def tesseract_cer(model: Path, pairs: Path, psm: int = 13) -> float:
    """The CER in percent of stock `tesseract` on a folder of PNG pairs."""
    images = sorted(pairs.glob("*.png"))
    truths = [normalise(image.with_suffix(".gt.txt").read_text("utf-8")) for image in images]
    with tempfile.TemporaryDirectory() as folder:
        listed, base = Path(folder, "images"), Path(folder, "read")
        listed.write_text("".join(f"{image}\n" for image in images), "utf-8")
        flags = ("--tessdata-dir", model.parent, "-l", model.stem, "--psm", psm)
        stock("tesseract", listed, base, *flags)
        readings = map(normalise, base.with_suffix(".txt").read_text("utf-8").split("\f"))
    return 100 * sum(map(Levenshtein.distance, readings, truths)) / sum(map(len, truths))


def row(*cells: object) -> None:
    """One row of a Markdown table."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))
