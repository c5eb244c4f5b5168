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


def killed_after(command: list[str], seconds: float) -> bool:
    """False if the run ended first."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:  # `run` has sent SIGKILL.
        return True
    if done.returncode:
        sys.exit(done.stderr)
    return False


def lines_saved(checkpoint: Path) -> int:
    return read_checkpoint(checkpoint).state["lines"] if checkpoint.exists() else 0


def outlasts_kills(command: list[str], unbroken: Path, base: Path, kills: int) -> bool:
    """Train both models, the one at `base` with up to `kills` interruptions."""
    whole = seconds_to_finish([*command, str(unbroken)])
    start_up = seconds_to_finish([*command, str(unbroken)])  # A complete run only starts and stops.
    total, saved = lines_saved(Path(f"{unbroken}_checkpoint")), 0
    for number in range(1, kills + 1):
        # A run saves after each twentieth of its time, so a shorter life gains nothing.
        # That keeps it from ending before the last kill.
        ahead = saved / total > 0.7 * number / kills
        share = 0.04 if ahead else max(0.12, 0.8 / kills)
        seconds = random.uniform(0.7 * start_up, start_up + max(0, whole - start_up) * share)
        if not killed_after([*command, str(base)], seconds):
            return False
        saved = lines_saved(Path(f"{base}_checkpoint"))
        print(f"Kill {number}, after {seconds:.1f} s: saved at line {saved:,}.")
    rest = seconds_to_finish([*command, str(base)])
    print(f"The rest took {rest:.0f} s; unbroken, all took {whole:.0f} s.")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--kills", type=int, default=20)
    options, flags = parser.parse_known_args()
    command = [sys.executable, "-m", "ocrtrain", "train", *flags, "--model_output"]
    # Compiling, or other work on the machine, can make the unbroken run a poor measure of time.
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            bases = Path(folder, "unbroken"), Path(folder, "killed")
            outlasted = outlasts_kills(command, *bases, options.kills)
            if len({base.with_suffix(".traineddata").read_bytes() for base in bases}) > 1:
                sys.exit("The models differ.")
        if outlasted:
            print("The models are byte-identical.")
            return
        print("The run ended before the last kill.")
    sys.exit("Raise --max_iterations.")


if __name__ == "__main__":
    main()
