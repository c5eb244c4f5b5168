"""Coverage-guided fuzzing of every parser. Needs `pip install atheris`.

    python scripts/fuzz.py [PARSER...] [--seconds 120]

Each parser gets that many seconds of CPU time, however busy the machine is, and a row on stdout.
Anything but success or an OcrtrainError is a finding, and so is a hang or a large allocation.
The input that caused it is left in out/fuzz. Make a test of it.
The parsers are declared in scripts/fuzz_targets.
"""

import argparse
import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
import zlib
from pathlib import Path

import atheris
from fuzz_targets import Target, find_targets

with atheris.instrument_imports(include=["ocrtrain"], enable_loader_override=False):
    from ocrtrain.errors import OcrtrainError

    TARGETS = find_targets()

FOLDER = Path("out/fuzz")
_CPU_SECONDS_OF_HANG = 10
# libFuzzer counts by the clock, and also finds a hang in native code. A busy machine needs room.
_SECONDS_OF_HANG = 1200


class Hang(BaseException):
    """It is no `Exception`, so that no parser can catch it."""


def raise_hang(*_: object) -> None:
    raise Hang


def fuzz(target: Target, seconds: int) -> None:
    """Does not return, but ends the process."""
    logging.disable()
    zlib.crc32 = lambda *_: 0  # or no mutation would get past our checksums
    # The corpus is kept apart, so that a parser which looks around its file does not meet it.
    folder, corpus = FOLDER / target.name / "files", FOLDER / target.name / "corpus"
    folder.mkdir(parents=True, exist_ok=True)
    corpus.mkdir(exist_ok=True)
    for number, data in enumerate(target.seeds(folder)):
        (corpus / f"seed{number}").write_bytes(data)
    path = folder / target.file_name

    signal.signal(signal.SIGPROF, raise_hang)
    began, inputs = time.process_time(), 0

    def attempt(data: bytes) -> None:
        nonlocal inputs
        if (spent := time.process_time() - began) >= seconds:
            print(f"{target.name}: {spent:.0f} CPU seconds, {inputs:,} inputs", flush=True)
            os._exit(0)  # libFuzzer would report any other way out as a crash.
        inputs += 1
        path.unlink(missing_ok=True)  # Truncating would wait for the disk.
        path.write_bytes(data)
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS_OF_HANG)
        with contextlib.suppress(OcrtrainError):
            target.parse(path)
        signal.setitimer(signal.ITIMER_PROF, 0)

    limits = [f"-timeout={_SECONDS_OF_HANG}", "-rss_limit_mb=1024", "-max_len=8192"]
    findings = f"-artifact_prefix={FOLDER / target.name}-"
    atheris.Setup([target.name, str(corpus), findings, *limits], attempt)
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", help=f"default: all of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    if unknown := set(options.parsers) - set(TARGETS):
        parser.error(f"no such parser: {', '.join(unknown)}")
    if len(options.parsers) == 1:
        fuzz(TARGETS[options.parsers[0]], options.seconds)
    command = [sys.executable, __file__, "--seconds", str(options.seconds)]
    names = options.parsers or TARGETS
    failed = []
    for name in names:
        if subprocess.run([*command, name]).returncode:
            print(f"{name}: a finding", flush=True)
            failed.append(name)
    if failed:
        sys.exit(f"Findings in: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
