"""Writes launchers under the names of Tesseract's training tools."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from ocrtrain.errors import DataError
from ocrtrain.runtime.files import read_start, write_bytes, writing_errors

_MARK = "Written by ocrtrain shims."


def write_launchers(folder: Path, tools: Iterable[str]) -> list[Path]:
    """Shell scripts, which Git Bash runs too, and on Windows batch files beside them."""
    scripts = {}
    for tool in tools:
        python = shlex.quote(Path(sys.executable).as_posix())
        scripts[folder / tool] = (
            f'#!/bin/sh\n# {_MARK}\nexec {python} -m ocrtrain stock {tool} "$@"\n'
        )
        if sys.platform == "win32":
            python = sys.executable.replace("%", "%%")
            scripts[folder / f"{tool}.cmd"] = (
                f'@rem {_MARK}\r\n@"{python}" -m ocrtrain stock {tool} %*\r\n'
            )
    for path in scripts:
        if path.exists() and _MARK.encode() not in read_start(path):
            raise DataError(
                f"{path}: it exists and is not one of our launchers. Name another folder."
            )
    for path, script in scripts.items():
        write_bytes(path, script.encode(), own=True)
        with writing_errors(path):
            path.chmod(0o755)
    return list(scripts)
