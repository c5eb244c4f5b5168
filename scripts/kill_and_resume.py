"""Kills a run at random moments, resumes it, and compares its model with an unbroken run's.

    python scripts/kill_and_resume.py --kills 20 --train_listfile LINES --max_iterations 6000

Every flag but --kills goes to `ocrtrain train`.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ocrtrain.formats.checkpoint import read_checkpoint


def seconds_to_finish(command: list[str]) -> float:
    start = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.monotonic() - start


def kill_after(command: list[str], seconds: float) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:  # `run` has sent SIGKILL.
        return
    sys.exit(done.stderr if done.returncode else "The run ended early. Raise --max_iterations.")


def lines_saved(checkpoint: Path) -> int:
    return read_checkpoint(checkpoint).state["lines"] if checkpoint.exists() else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--kills", type=int, default=20)
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "ocrtrain", "train", *flags, "--model_output"]
        unbroken, killed = [*command, f"{folder}/unbroken"], [*command, f"{folder}/killed"]
        whole = seconds_to_finish(unbroken)
        start_up = seconds_to_finish(unbroken)  # A complete run only starts and stops.
        total, saved = lines_saved(Path(folder, "unbroken_checkpoint")), 0
        for number in range(1, options.kills + 1):
            # A run saves after each twentieth of its time, so a shorter life gains nothing.
            # That keeps it from ending before the last kill.
            ahead = saved / total > 0.7 * number / options.kills
            share = 0.04 if ahead else max(0.12, 0.8 / options.kills)
            longest = start_up + max(0, whole - start_up) * share
            kill_after(killed, seconds := random.uniform(0.7 * start_up, longest))
            saved = lines_saved(Path(folder, "killed_checkpoint"))
            print(f"Kill {number}, after {seconds:.1f} s: saved at line {saved:,}.")
        print(f"The rest took {seconds_to_finish(killed):.0f} s; unbroken, all took {whole:.0f} s.")
        models = {
            Path(folder, f"{name}.traineddata").read_bytes() for name in ("unbroken", "killed")
        }
    if len(models) > 1:
        sys.exit("The models differ.")
    print("The models are byte-identical.")


if __name__ == "__main__":
    main()
