"""Finds and starts the `tesseract` program. No other module does."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ocrtrain.errors import TesseractError

OLDEST_VERSION = (4, 1)

_SECONDS_TO_ANSWER = 60


def find_program() -> Path | None:
    found = shutil.which(os.environ.get("TESSERACT", "tesseract"))
    if not found and "TESSERACT" not in os.environ and "PROGRAMFILES" in os.environ:
        # The Windows installer leaves PATH alone.
        found = shutil.which("tesseract", path=Path(os.environ["PROGRAMFILES"], "Tesseract-OCR"))
    return Path(found).absolute() if found else None


def require_program() -> Path:
    if not (program := find_program()):
        if named := os.environ.get("TESSERACT"):
            raise TesseractError(
                f"TESSERACT is set to {named}, which is no program. Install Tesseract there, or "
                "correct or unset the variable."
            )
        raise TesseractError(
            "This needs the `tesseract` program, which is not on PATH. Install Tesseract, or set "
            "TESSERACT to the program's path."
        )
    version = _version_of(program)
    # A build from a Git checkout may give only its commit. It is taken to be recent.
    number = re.match(r"tesseract v?(\d+)\.(\d+)", version)
    if number and (int(number[1]), int(number[2])) < OLDEST_VERSION:
        raise TesseractError(
            f"{program} is {version}, and the oldest that works is {OLDEST_VERSION[0]}."
            f"{OLDEST_VERSION[1]}. Install a later one, or set TESSERACT to the path of one."
        )
    return program


def program_version() -> str:
    """Such as "tesseract 5.3.0"."""
    return _version_of(require_program())


def run_program(
    arguments: Sequence[str],
    *,
    folder: Path | None = None,
    seconds: float = _SECONDS_TO_ANSWER,
    unset: Sequence[str] = (),
    may_fail: bool = False,
) -> str:
    """Run it in `folder`, without the variables in `unset`, and return all that it printed."""
    return _run([require_program(), *arguments], folder, seconds, unset, may_fail)


@functools.cache
def _version_of(program: Path) -> str:
    """A warning about a library may come before the row with the version."""
    rows = _run([program, "--version"]).splitlines() or [""]
    return next((row for row in rows if row.startswith("tesseract ")), rows[0])


def _run(
    command: Sequence[str | Path],
    folder: Path | None = None,
    seconds: float = _SECONDS_TO_ANSWER,
    unset: Sequence[str] = (),
    may_fail: bool = False,
) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
            # Tesseract's own threads spin, and gain far less than pages side by side do.
            env=environment | {"OMP_THREAD_LIMIT": "1"},
        )
    except subprocess.TimeoutExpired as error:
        raise TesseractError(f"tesseract did not finish in {seconds:g} seconds.") from error
    except OSError as error:
        raise TesseractError(f"tesseract cannot be started: {error}.") from error
    said = done.stdout.decode(errors="replace").strip()
    if done.returncode and not may_fail:
        raise TesseractError(f"tesseract failed with status {done.returncode}: {said[-300:]}")
    return said
