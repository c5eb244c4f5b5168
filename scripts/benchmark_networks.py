"""Trains each named network, and measures its int model in stock tesseract.

python scripts/benchmark_networks.py TRAIN_PAIRS EVAL_PAIRS [--lines 10000]
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import OCRTRAIN, measure, row, table, tesseract_cer

from ocrtrain.network.vgsl import NAMED_SPECS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path)
    parser.add_argument("evaluation", type=Path)
    parser.add_argument("--lines", type=int, default=10_000)
    options = parser.parse_args()
    count = len(list(options.evaluation.glob("*.png")))
    table("Network", "Seconds to train", "KB as int", "Lines/s in tesseract", "CER %")
    with TemporaryDirectory() as folder:
        for name in NAMED_SPECS:
            base, model = Path(folder, name), Path(folder, f"{name}-int.traineddata")
            training = measure(
                *(*OCRTRAIN, "train", "--train_listfile", options.training, "--net_spec", name),
                *("--max_iterations", options.lines, "--model_output", base),
            )
            measure(*OCRTRAIN, "export", f"{base}.traineddata", "--int", "--output", model)
            start = time.monotonic()
            cer = tesseract_cer(model, options.evaluation)
            rate, size = count / (time.monotonic() - start), model.stat().st_size / 1000
            row(name, f"{training.seconds:.0f}", f"{size:.0f}", f"{rate:.0f}", f"{cer:.2f}")


if __name__ == "__main__":
    main()
