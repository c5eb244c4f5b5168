"""Writes launchers under the names of Tesseract's training tools."""

import logging
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from ocrtrain.errors import DataError
from ocrtrain.runtime.files import read_bytes, read_start, write_bytes, writing_errors

_MARK = "Written by ocrtrain shims."
# Matches a launcher that the user has not edited, whichever release wrote it for whichever Python.
_UNEDITED = re.compile(
    rb"(#!/bin/sh\n#|@rem) %b\r?\n" % _MARK.encode()
    + rb'(exec |@).+ -m ocrtrain stock \w+ ("\$@"|%\*)\r?\n'
)

log = logging.getLogger(__name__)


def write_launchers(folder: Path, tools: Iterable[str]) -> list[Path]:
    """Shell scripts, which Git Bash runs too, and on Windows batch files beside them."""
    scripts = {}
    for tool in tools:
        # -P keeps Python from importing modules out of the folder that the user works in.
        arguments = f"-P -m ocrtrain stock {tool}"
        python = shlex.quote(Path(sys.executable).as_posix())
        scripts[folder / tool] = f'#!/bin/sh\n# {_MARK}\nexec {python} {arguments} "$@"\n'
        if sys.platform == "win32":
            python = sys.executable.replace("%", "%%")
            scripts[folder / f"{tool}.cmd"] = f'@rem {_MARK}\r\n@"{python}" {arguments} %*\r\n'
    for path in scripts:
        if path.exists() and _MARK.encode() not in read_start(path):
            raise DataError(
                f"{path}: it exists and is not one of our launchers. Name another folder."
            )
    for path, script in scripts.items():
        unedited = path.exists() and bool(_UNEDITED.fullmatch(read_bytes(path)))
        write_bytes(path, _encoded(script, path), own=unedited)
        with writing_errors(path):
            path.chmod(0o755)
    return list(scripts)


def _encoded(script: str, path: Path) -> bytes:
    """cmd.exe reads a batch file in the console's code page, and Python's path may not be ASCII."""
    if path.suffix != ".cmd":
        return script.encode()
    try:
        return script.encode("oem")
    except UnicodeEncodeError:
        log.warning("%s runs only after `chcp 65001`, for the letters in Python's path.", path)
        return script.encode()
