"""Memory and speed on very many lines, a large batch and a large alphabet, under `ulimit -v` 4 GB.

    python scripts/benchmark_limits.py PAIRS [--minutes 30]

Large sets repeat the given lines; the temporary folder needs room for a million of them.
Needs Linux, and for the alphabet the font Noto Sans CJK SC.
"""

import argparse
import itertools
import resource
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import OCRTRAIN, measure, row, table

import ocrtrain
from ocrtrain.formats.records import Records, write_records

ADDRESS_SPACE = 4_000_000 * 1024
HAN = "".join(map(chr, range(0x4E00, 0x4E00 + 20_000)))


def repeated(small: Path, count: int) -> Path:
    """Every copy has a name and digest of its own, so that nothing takes it for a duplicate."""
    records, path = Records(small), small.with_name("many.records")
    lines = [(records.record(n), records.png(n)) for n in range(len(records))]
    with write_records(path) as add:
        for number, (record, png) in zip(range(count), itertools.cycle(lines)):
            facts = record.facts._replace(digest=number)
            add(record._replace(source=f"{number:07}.png", page=str(number), facts=facts), png)
    return path


def resident_megabytes(pid: int, field: str) -> float:
    rows = dict(r.split(":") for r in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(rows[field].split()[0]) * 1024 / 1e6


def watch(name: str, source: Path, *flags: object, seconds: float = 60) -> None:
    """Train for `seconds` after the first progress line, then stop the run."""
    command = [*OCRTRAIN, "train", "--train_listfile", source, "--max_iterations", 10**7, *flags]
    with TemporaryDirectory() as folder:
        launched, points = time.monotonic(), []
        process = subprocess.Popen(
            [*map(str, command), "--model_output", f"{folder}/m"],
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE,) * 2),
        )
        for line in process.stderr:
            if line.startswith("At iteration"):
                now = time.monotonic() - launched
                points.append(
                    (now, int(line.split("/")[1]), resident_megabytes(process.pid, "VmRSS"))
                )
                if now - points[0][0] >= seconds:
                    break
        else:
            raise SystemExit(f"{name} failed: {line}")
        peak = resident_megabytes(process.pid, "VmHWM")
        process.kill()
        process.communicate()
    (start, first, _), (end, last, _) = points[0], points[-1]
    sixths = (points[(len(points) - 1) * n // 6][2] for n in range(1, 7))
    rate = (last - first) / (end - start)
    row(name, f"{start:.0f}", f"{rate:.0f}", f"{peak:.0f}", ", ".join(f"{m:.0f}" for m in sixths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--minutes", type=float, default=30, help="of the long run; 0 for none")
    options = parser.parse_args()
    table("Run", "First progress line, s", "Lines/s", "Peak MB", "MB at each sixth of the run")
    with TemporaryDirectory() as name:
        small, text, han = (Path(name, n) for n in ("small.records", "han.txt", "han.records"))
        ocrtrain.pack(options.pairs, small)
        for count in (30_000, 300_000, 1_000_000):
            watch(f"{count:,} lines", repeated(small, count))
        watch("--batch_size 800", small, "--batch_size", 800, seconds=30)
        text.write_text(HAN, "utf-8")
        measure(*OCRTRAIN, "render", "--text", text, "--font", "Noto Sans CJK SC", "--output", han)
        watch("20,000 characters", han, seconds=30)
        if options.minutes:
            many = repeated(small, 300_000)
            watch(f"300,000 lines, {options.minutes:g} min", many, seconds=60 * options.minutes)


if __name__ == "__main__":
    main()
