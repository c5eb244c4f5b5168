"""Shifts the texts of a run of pairs by one, trains, and counts the lines that are named.

python scripts/benchmark_mismatches.py TRAIN EVAL --share 0.15 [--continue_from frk]
"""

import argparse
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import ocrtrain
from ocrtrain.data.corpus import load_corpus
from ocrtrain.runtime.workers import Workers


def read_lines(source: Path) -> list[ocrtrain.Line]:
    with Workers(1) as workers:
        corpus = load_corpus(source, workers)
    return [ocrtrain.Line(corpus.pixels(i), x.text, x.source) for i, x in enumerate(corpus)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("eval", type=Path)
    parser.add_argument("--share", type=float, default=0.15)
    parser.add_argument("--max_iterations", type=int, default=2500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--continue_from")
    parser.add_argument("--random_start", action="store_true")
    parser.add_argument("--keep_mismatches", action="store_true")
    options = vars(parser.parse_args())
    lines, evaluation = read_lines(options.pop("train")), options.pop("eval")
    count = round(options.pop("share") * len(lines))
    first = random.Random(0).randrange(len(lines) - count)
    wrong = set()
    for number in range(first, first + count):
        if lines[number].text != lines[number + 1].text:
            wrong.add(lines[number].source)
        lines[number] = replace(lines[number], text=lines[number + 1].text)
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        result = ocrtrain.train(lines, Path(folder, "m"), threads=1, **options)
        seconds = time.process_time() - began
    named = {each.source for each in result.left_out}
    mismatches = {each.source for each in result.left_out if "cannot be" in each.reason}
    print(
        f"{len(named & wrong)} of {len(wrong)} shifted lines named, and "
        f"{len(mismatches - wrong)} of the {len(lines) - len(wrong)} others as mismatches. "
        f"CER {ocrtrain.evaluate(result.model, evaluation, threads=1).cer:.2f} %, "
        f"{seconds:.1f} CPU seconds."
    )


if __name__ == "__main__":
    main()
