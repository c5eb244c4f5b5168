"""Times this checkout beside an older one, the two in turn. docs/performance.md has the method.

python scripts/benchmark_speed.py OLD_CHECKOUT FRAKTUR PAGES BOOK [--rows eval pack ...] [--seeds 3]

FRAKTUR has the folders of lines train and eval. PAGES has scans with their ALTO or PAGE files.
BOOK has such pages as JPEG in the folders train and eval, and the text of the first in train.txt.
"""

import argparse
import itertools
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from benchmark_adapt import write_pdf
from measuring import OCRTRAIN, Cost, measure, row, table

# Runs the commands that are given as JSON at the same time.
AT_ONCE = """
import json, subprocess, sys
sys.exit(max(each.wait() for each in list(map(subprocess.Popen, json.loads(sys.argv[1])))))
"""
CODES = (
    *("--pattern", "[A-Z]{2}-[0-9]{4}-[A-Z0-9]{6}"),
    *("--font", "DejaVu Sans Mono", "--degradation", "photo"),
)


class Side(NamedTuple):
    """A checkout, with its own folder for kernels and bytecode."""

    checkout: Path
    cache: Path

    def environment(self) -> dict[str, str]:
        return {
            "PYTHONPATH": str(self.checkout),
            "PYTHONSAFEPATH": "1",
            "NUMBA_CACHE_DIR": str(self.cache / "kernels"),
            "PYTHONPYCACHEPREFIX": str(self.cache / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
        }

    def run(self, *words: object) -> Cost:
        return measure(*OCRTRAIN, *words, environment=self.environment())


class Run(NamedTuple):
    cost: Cost
    # The CER, or the share of lines without an error.
    percent: float | None = None


def mean(runs: Iterable[Run], field: str) -> float:
    return statistics.mean(getattr(run if field == "percent" else run.cost, field) for run in runs)


def report(work: str, old: list[Run], new: list[Run], measure_name: str = "CER") -> None:
    def both(field: str, digits: int) -> str:
        return " → ".join(f"{mean(runs, field):.{digits}f}" for runs in (old, new))

    share = mean(new, "seconds") / mean(old, "seconds")
    row(
        work,
        both("seconds", 1),
        f"{share:.2f} ({1 / share:.2f} times as fast)",
        both("cpu_seconds", 1),
        both("megabytes", 0),
        "" if old[0].percent is None else f"{measure_name} {both('percent', 2)}",
    )


class Benchmark:
    def __init__(self, given: argparse.Namespace, folder: Path) -> None:
        self._given, self._seeds = given, range(given.seeds)
        self._old = Side(given.old.resolve(), folder / "old")
        self._new = Side(Path(__file__).resolve().parents[1], folder / "new")
        self._sides = self._old, self._new
        self._names = (folder / f"result{number}" for number in itertools.count())
        self._lines, self._few = given.fraktur / "train", folder / "few"
        self._few.mkdir()
        self._scans, self._pdf = sorted(given.book.glob("train/*.jpg")), folder / "book.pdf"
        write_pdf(self._scans, len(self._scans), self._pdf)
        for image in sorted(self._lines.glob("*.png"))[:60]:
            for file in (image, image.with_suffix(".gt.txt")):
                shutil.copy(file, self._few)

    def _train(self, side: Side, lines: int, *flags: object) -> tuple[Cost, Path]:
        base = next(self._names)
        cost = side.run("train", *flags, "--max_iterations", lines, "--model_output", base)
        return cost, base.with_suffix(".traineddata")

    def _warm_up(self, *flags: object) -> None:
        """Compiles the kernels that such a run needs."""
        for side in self._sides:
            self._train(side, 16, *flags)

    def _eval(
        self,
        side: Side,
        model: object,
        lines: Path,
        figure: str = "cer",
        flag: str = "--eval_listfile",
    ) -> Run:
        cost = side.run("eval", "--model", model, flag, lines, "--json")
        [figures] = (line for line in cost.output.splitlines() if line.startswith("{"))
        return Run(cost, json.loads(figures)[figure])

    def _trained(self, side: Side, lines: int, seed: int, *flags: object) -> Run:
        cost, model = self._train(
            side, lines, "--train_listfile", self._lines, "--seed", seed, *flags
        )
        return Run(cost, self._eval(self._new, model, self._given.fraktur / "eval").percent)

    def _in_turn(self, work: str, run: Callable[[Side, int], Run]) -> None:
        pairs = [(run(self._old, seed), run(self._new, seed)) for seed in self._seeds]
        report(work, [old for old, _ in pairs], [new for _, new in pairs])

    def row_first(self) -> None:
        def first_run(side: Side) -> Run:
            shutil.rmtree(side.cache / "kernels", ignore_errors=True)
            return Run(self._train(side, 16, "--train_listfile", self._few)[0])

        for side in self._sides:  # Installing makes the bytecode.
            imports = "import ocrtrain.cli.commands.train, ocrtrain.training.run"
            settings = side.environment() | {"NUMBA_DISABLE_JIT": "1"}
            measure(sys.executable, "-c", imports, environment=settings)
        self._in_turn("The first run, of 16 lines", lambda side, _: first_run(side))

    def _adapted(self, side: Side, seed: int, *flags: object) -> Run:
        base, book = next(self._names), self._given.book
        flags += "--text", book / "train.txt", "--seed", seed, "--model_output", base
        cost, model = side.run("adapt", self._pdf, *flags), base.with_suffix(".traineddata")
        return Run(cost, self._eval(self._new, model, book / "eval", flag="--pages").percent)

    def row_adapt(self) -> None:
        for side in self._sides:
            self._adapted_briefly(side)
        old, usual, from_frk = [], [], []
        for seed in self._seeds:
            old.append(self._adapted(self._old, seed, "--model", "frk"))
            usual.append(self._adapted(self._new, seed))
            from_frk.append(self._adapted(self._new, seed, "--model", "frk"))
        report("`adapt` with the text, `frk` → the default", old, usual, "Page CER")
        report("`adapt` with the text, from `frk`", old, from_frk, "Page CER")

    def _adapted_briefly(self, side: Side) -> None:
        """Compiles the kernels."""
        flags = "--model", "frk", "--text", self._given.book / "train.txt", "--max_iterations", 48
        side.run("adapt", self._scans[-1], *flags, "--model_output", next(self._names))

    def row_read(self) -> None:
        """The old side is two processes of `tesseract`, each with half of the pages."""

        def stock(*flags: object) -> Run:
            commands = []
            for half in (self._scans[::2], self._scans[1::2]):
                (listed := next(self._names)).write_text("".join(f"{scan}\n" for scan in half))
                commands.append(["tesseract", *map(str, (listed, listed, *flags))])
            words = sys.executable, "-c", AT_ONCE, json.dumps(commands)
            return Run(measure(*words, environment={"OMP_THREAD_LIMIT": "1"}))

        def own(pages: Iterable[Path]) -> Run:
            return Run(self._new.run("read", *pages, "--output", next(self._names)))

        own(self._scans[-1:])
        models = self._new.checkout / "ocrtrain/models"
        same, official, new = [], [], []
        for _ in self._seeds:
            same.append(stock("--tessdata-dir", models, "-l", "print"))
            new.append(own(self._scans))
            official.append(stock("-l", "frk"))
        report("`tesseract` with `print` → `read`", same, new)
        report("`tesseract` with `frk` → `read` with `print`", official, new)

    def row_eval(self) -> None:
        for side in self._sides:
            self._eval(side, "frk", self._few)
        self._in_turn(
            "`eval` of the int model `frk`", lambda side, _: self._eval(side, "frk", self._lines)
        )

    def row_tune(self) -> None:
        """The new side also trains on fewer and fewer lines, while it reaches the old one's CER."""
        flags = "--continue_from", "frk"
        self._warm_up("--train_listfile", self._few, *flags)
        old = [self._trained(self._old, 2000, seed, *flags) for seed in self._seeds]
        for lines in self._given.tune_lines:
            new = [self._trained(self._new, lines, seed, *flags) for seed in self._seeds]
            report(f"Fine-tuning `frk`, 2,000 → {lines:,} lines", old, new)
            if mean(new, "percent") > mean(old, "percent"):
                break

    def row_new(self) -> None:
        self._warm_up("--train_listfile", self._few)
        self._in_turn(
            "A new model, 10,000 lines", lambda side, seed: self._trained(side, 10_000, seed)
        )

    def row_pack(self) -> None:
        def packed(side: Side, source: Path) -> Run:
            return Run(side.run("pack", source, "--output", f"{next(self._names)}.records"))

        for side in self._sides:
            packed(side, min(self._given.pages.rglob("*.xml")))
        self._in_turn("`pack` of the pages", lambda side, _: packed(side, self._given.pages))

    def row_int(self) -> None:
        """All on the new side."""
        side, photos = self._new, Path(f"{next(self._names)}.records")
        # On 1,000 photos, two models of equal worth differ by a point or two.
        side.run("render", *CODES, "--lines", 10_000, "--seed", 1000, "--output", photos)
        floats, converted, trained = [], [], []
        for seed in self._seeds:
            flags = *CODES, "--net_spec", "tiny", "--seed", seed
            cost, model = self._train(side, self._given.code_lines, *flags)
            side.run(
                "export", model, "--int", "--output", small := f"{next(self._names)}.traineddata"
            )
            int_cost, int_model = self._train(side, self._given.code_lines, *flags, "--int")
            floats.append(Run(cost, self._eval(side, model, photos, "line_accuracy").percent))
            converted.append(Run(cost, self._eval(side, small, photos, "line_accuracy").percent))
            trained.append(
                Run(int_cost, self._eval(side, int_model, photos, "line_accuracy").percent)
            )
        report("Code reader, float → `export --int`", floats, converted, "Whole lines")
        report("Code reader, float → `train --int`", floats, trained, "Whole lines")

    def row_cores(self) -> None:
        """It prints a table of its own, for the new side."""
        script = Path(__file__).with_name("benchmark_cores.py")
        subprocess.run([sys.executable, script, self._lines, "--cores", "1", "2", "16"], check=True)


def main() -> None:
    usual = ["first", "eval", "pack", "read", "adapt", "tune", "new", "int"]
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("old", "fraktur", "pages", "book"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--rows", nargs="+", choices=[*usual, "cores"], default=usual)
    parser.add_argument("--seeds", type=int, default=1, help="Or repeats, where no seed matters.")
    parser.add_argument("--tune_lines", type=int, nargs="+", default=[2000, 1400, 1000, 800])
    parser.add_argument("--code_lines", type=int, default=10_000)
    given = parser.parse_args()
    if not (given.old / "ocrtrain").is_dir():
        parser.error(f"{given.old} is no checkout of ocrtrain")
    table("Work", "Seconds, old → new", "Share of the time", "CPU seconds", "Peak MB", "Percent")
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(given, Path(folder))
        for name in given.rows:
            getattr(benchmark, f"row_{name}")()


if __name__ == "__main__":
    main()
