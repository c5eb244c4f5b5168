"""The arguments for commands that the page and its messages suggest."""

import os
import shlex
import subprocess
from pathlib import Path

from ocrtrain.errors import OcrtrainError
from ocrtrain.tesseract.installed import installed_models, tessdata_folder

# Tesseract installs these beside the languages, but they do not read text.
_NOT_LANGUAGES = ("osd", "equ")


def argument_for(path: Path) -> str:
    """Quoted for a shell. A path is made absolute, so that the command works in any folder."""
    text = str(path.absolute() if path.exists() else path)
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)


def installed_languages() -> list[str]:
    """Empty if Tesseract is not installed."""
    try:
        return [name for name in installed_models(tessdata_folder()) if name not in _NOT_LANGUAGES]
    except OcrtrainError:
        return []
