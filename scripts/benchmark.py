"""Times lstmtraining, plain PyTorch and ocrtrain on the same lines and the default network.

    python scripts/benchmark.py TRAIN_PAIRS EVAL_PAIRS --stock_curve scripts/stock-curve.json

Both are folders of NAME.png and NAME.gt.txt. Prints Markdown tables, and plots CER against time.
"""

import argparse
import importlib.util
import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure
from measuring import OCRTRAIN, Cost, measure, row, stock, table, tesseract_cer
from PIL import Image

import ocrtrain
from ocrtrain.compiled.matmul import multiply, pack
from ocrtrain.network.layers import matrix_shapes
from ocrtrain.network.vgsl import DEFAULT_SPEC
from ocrtrain.runtime.workers import Workers, usable_cpus

# A few hundred lines give the rate of a trainer that takes no time to start.
STOCK_LINES, PYTORCH_LINES = 300, 640
STOCK_CURVE_LINES = (10_000, 20_000)
EVAL_REPEATS = 5

Curve = list[tuple[float, float]]


def gemm_peak(threads: int) -> float:
    """FLOP/s in float32, by BLAS or by our kernel: BLAS does not know every processor."""
    a, best = np.ones((768, 768), np.float32), float("inf")
    b, panels, results = a.copy(), pack(a), [a.copy() for _ in range(threads)]
    products = (lambda c: np.matmul(a, b, c), lambda c: multiply(c, a, panels, False, False))
    with Workers(threads) as workers:
        for product in products * 200:
            start = time.perf_counter()
            workers.map(product, results)
            best = min(best, time.perf_counter() - start)
    return threads * 2 * len(a) ** 3 / best


def flop_per_line(model: Path, pairs: Path) -> float:
    """Of the default network's products, forward and back, with exact gradients."""
    sizes = [Image.open(path).size for path in pairs.glob("*.png")]
    columns = 36 * np.mean([width / height for width, height in sizes])
    stem, down, *along = (
        a * b for a, b in matrix_shapes(ocrtrain.load_model(model).network).values()
    )
    return float(columns * (4 * 36 * stem + 6 * (12 * down + sum(along)) / 3))


class Benchmark:
    def __init__(self, training: Path, evaluation: Path, folder: Path) -> None:
        self.training, self.evaluation, self.folder = training, evaluation, folder
        self.cpus = usable_cpus()
        self.ours("warm", 500)  # so that the kernels are compiled
        self.flop = flop_per_line(folder / "warm.traineddata", training)
        self.peak = gemm_peak(self.cpus)
        for name, source in (("train", [training]), ("eval", [evaluation] * EVAL_REPEATS)):
            ocrtrain.pack(source, folder / f"{name}.lstmf")
            (folder / f"{name}.list").write_text(f"{folder / name}.lstmf\n")

    def ours(self, name: str, lines: int, *flags: object) -> Cost:
        return measure(
            *(*OCRTRAIN, "train", "--train_listfile", self.training, "--max_iterations", lines),
            *("--model_output", self.folder / name, *flags),
        )

    def lstmtraining(self, name: str, lines: int, threads: int) -> Cost:
        return stock(
            *("lstmtraining", "--traineddata", self.folder / "warm.traineddata"),
            *("--net_spec", DEFAULT_SPEC, "--learning_rate", 0.002, "--max_iterations", lines),
            *("--train_listfile", self.folder / "train.list", "--model_output", self.folder / name),
            threads=threads,
        )

    def report(self, trainer: str, threads: int, rate: float, cost: Cost) -> float:
        share = f"{100 * rate * self.flop / self.peak:.0f} %"
        row(trainer, threads, f"{rate:.1f}", share, f"{cost.megabytes:.0f}")
        return rate

    def stock_rates(self) -> dict[int, float]:
        rates = {}
        for threads in (1, 2, 4):  # It never uses more than four.
            lines = STOCK_LINES if threads <= self.cpus else STOCK_LINES // 6  # It then crawls.
            cost = self.lstmtraining(f"stock{threads}", lines, threads)
            rates[threads] = self.report("lstmtraining", threads, lines / cost.seconds, cost)
        return rates

    def pytorch_rate(self) -> float | None:
        if not importlib.util.find_spec("torch"):
            return None
        script, rates = Path(__file__).with_name("benchmark_pytorch.py"), []
        for threads in sorted({1, self.cpus}):
            cost = measure(sys.executable, script, self.training, PYTORCH_LINES, threads)
            rate = float(cost.output.split()[-1])
            rates.append(self.report("PyTorch, loop only", threads, rate, cost))
        return max(rates)

    def stock_curve(self, kept: Path, threads: int) -> Curve:
        """Lines and CER. Measured only if `kept` does not exist, since it takes half an hour."""
        if not kept.exists():
            points, model = [], self.folder / "long.traineddata"
            for lines in STOCK_CURVE_LINES:
                self.lstmtraining("long", lines, threads)
                stock(
                    *("lstmtraining", "--stop_training", "--model_output", model),
                    *("--continue_from", self.folder / "long_checkpoint"),
                    *("--traineddata", self.folder / "warm.traineddata"),
                )
                points.append((lines, tesseract_cer(model, self.evaluation)))
            kept.write_text(json.dumps({"data": str(self.training), "lines_and_cer": points}))
        return json.loads(kept.read_text())["lines_and_cer"]

    def evaluators(self, model: Path) -> None:
        lines = EVAL_REPEATS * len(list(self.evaluation.glob("*.png")))
        flags = ("--model", model, "--eval_listfile", self.folder / "eval.list", "--verbosity", 0)
        table(f"Evaluator, {lines:,} lines", "Threads", "Lines/s")
        for threads in (1, 2):
            seconds = stock("lstmeval", *flags, threads=threads).seconds
            row("lstmeval", threads, f"{lines / seconds:.1f}")
        row("ocrtrain eval", self.cpus, f"{lines / measure(*OCRTRAIN, 'eval', *flags).seconds:.1f}")


def plot(path: Path, curves: dict[str, Curve]) -> None:
    figure = Figure((6.5, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        axes.plot(*zip(*((s / 60, cer) for s, cer in points), strict=True), "o-", label=name)
    axes.set(xlabel="Minutes of training", ylabel="CER % in stock tesseract", xlim=0, ylim=0)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path)
    parser.add_argument("evaluation", type=Path)
    parser.add_argument("--lines", type=int, default=10_000, help="the run that gives our rate")
    parser.add_argument("--stock_curve", type=Path, help="a file to read, or to measure and write")
    parser.add_argument("--output", type=Path, default="out/benchmark", help="for plot and models")
    options = parser.parse_args()
    lines, output = options.lines, options.output
    output.mkdir(parents=True, exist_ok=True)

    with TemporaryDirectory() as name:
        bench = Benchmark(options.training, options.evaluation, Path(name))
        print(f"GEMM peak {bench.peak / 1e9:.0f} GFLOP/s; {bench.flop / 1e9:.2f} GFLOP per line.")
        table("Trainer", "Threads", "Lines/s", "Share of the peak", "Peak MB")
        stock_rates, pytorch = bench.stock_rates(), bench.pytorch_rate()
        costs = {lines: bench.ours(f"m{lines}", lines)}
        rate = bench.report("ocrtrain", bench.cpus, lines / costs[lines].seconds, costs[lines])
        cost = bench.ours("single", lines, "--threads", 1)
        single = bench.report("ocrtrain", 1, lines / cost.seconds, cost)
        threads = max(stock_rates, key=stock_rates.__getitem__)
        print(
            f"\nocrtrain does {rate / stock_rates[threads]:.1f} times the lines of lstmtraining, "
            + (f"{rate / pytorch:.1f} times those of PyTorch, " if pytorch else "")
            + f"and {rate / single:.2f} times its own on one thread."
        )

        table("Lines", "Seconds", "CER %", "CER % under --psm 7")
        curves: dict[str, Curve] = {"ocrtrain": []}
        for count in (lines // 4, lines // 2, lines, 2 * lines):
            seconds = (costs.get(count) or bench.ours(f"m{count}", count)).seconds
            model = (bench.folder / f"m{count}.traineddata").read_bytes()
            (kept := output / f"m{count}.traineddata").write_bytes(model)
            whole, cropped = (tesseract_cer(kept, bench.evaluation, psm) for psm in (13, 7))
            row(f"{count:,}", f"{seconds:.0f}", f"{whole:.2f}", f"{cropped:.2f}")
            curves["ocrtrain"].append((seconds, whole))
        bench.evaluators(kept)
        if options.stock_curve:
            points = bench.stock_curve(options.stock_curve, threads)
            curves["lstmtraining"] = [(n / stock_rates[threads], cer) for n, cer in points]
    plot(output / "cer-against-time.png", curves)


if __name__ == "__main__":
    main()
