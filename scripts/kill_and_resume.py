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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--kills", type=int, default=20)
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "ocrtrain", "train", *flags, "--model_output"]
        unbroken, killed = [*command, f"{folder}/unbroken"], [*command, f"{folder}/killed"]
        whole = seconds_to_finish(unbroken)
        start_up = seconds_to_finish(unbroken)  # A complete run only starts and stops.
        # A run saves after each twentieth of its time, so some must live longer than that.
        longest = start_up + max(0, whole - start_up) * max(0.12, 0.8 / options.kills)
        for number in range(1, options.kills + 1):
            kill_after(killed, seconds := random.uniform(0.7 * start_up, longest))
            path = Path(folder, "killed_checkpoint")
            saved = read_checkpoint(path).state["lines"] if path.exists() else 0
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
