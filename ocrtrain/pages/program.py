"""Finds and starts the `tesseract` program. No other module does."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ocrtrain.errors import TesseractError

_SECONDS_TO_ANSWER = 60


def find_program() -> Path | None:
    found = shutil.which(os.environ.get("TESSERACT", "tesseract"))
    if not found and "TESSERACT" not in os.environ and "PROGRAMFILES" in os.environ:
        # The Windows installer leaves PATH alone.
        found = shutil.which("tesseract", path=Path(os.environ["PROGRAMFILES"], "Tesseract-OCR"))
    return Path(found).absolute() if found else None


def require_program() -> Path:
    if program := find_program():
        return program
    raise TesseractError(
        "This needs the `tesseract` program, which is not on PATH. Install Tesseract, or set "
        "TESSERACT to the program's path."
    )


def run_program(
    arguments: Sequence[str],
    *,
    folder: Path | None = None,
    seconds: float = _SECONDS_TO_ANSWER,
    unset: Sequence[str] = (),
) -> str:
    """Run it in `folder`, without the variables in `unset`, and return all that it printed."""
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    try:
        done = subprocess.run(
            [require_program(), *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
            # Its own threads spin, and gain far less than pages side by side do.
            env=environment | {"OMP_THREAD_LIMIT": "1"},
        )
    except subprocess.TimeoutExpired as error:
        raise TesseractError(f"tesseract did not finish in {seconds:g} seconds.") from error
    except OSError as error:
        raise TesseractError(f"tesseract cannot be started: {error}.") from error
    said = done.stdout.decode(errors="replace").strip()
    if done.returncode:
        raise TesseractError(f"tesseract failed with status {done.returncode}: {said[-300:]}")
    return said


def program_version() -> str:
    """Such as "tesseract 5.3.0"."""
    return next(iter(run_program(["--version"]).splitlines()), "")
