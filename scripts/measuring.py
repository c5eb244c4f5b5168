"""What the benchmarks share. They need Linux or macOS, and an otherwise idle machine."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrtrain.text.normalise import normalise

OCRTRAIN = (sys.executable, "-m", "ocrtrain")
# A child's peak memory includes that of its parent, so the parent must be small.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.monotonic()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.monotonic() - start, used.ru_maxrss, used.ru_utime + used.ru_stime)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float


def measure(*command: object, environment: Mapping[str, str] | None = None) -> Cost:
    """The time and peak resident memory of a whole process. Exits if that fails."""
    words = list(map(str, command))
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *words],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **(environment or {})},
    )
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
    seconds, peak, cpu_seconds = map(float, done.stdout.split())
    return Cost(
        seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, done.stderr, cpu_seconds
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
