"""The models that `tesseract -l NAME` finds."""

import difflib
import os
import re
from pathlib import Path

from ocrtrain.errors import FileAccessError, TesseractError
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import load_model, traineddata_bytes
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, read_bytes
from ocrtrain.tesseract.program import run_program

SUFFIX = ".traineddata"

# The model that comes with ocrtrain.
BUILT_IN = "print"
BUILT_IN_FILE = Path(__file__).parent.parent / "models" / f"{BUILT_IN}{SUFFIX}"

_SCRIPTS = "script"
_MOST_NAMES_LISTED = 15


def tessdata_folder() -> Path:
    if (prefix := os.environ.get("TESSDATA_PREFIX")) and Path(prefix).is_dir():
        return Path(prefix)
    return built_in_folder()


def built_in_folder() -> Path:
    """Where `tesseract` looks when TESSDATA_PREFIX is not set."""
    said = run_program(["--list-langs"], unset=["TESSDATA_PREFIX"])
    if named := re.search(r'languages in "(.+)"', said):
        return Path(named[1])
    # Before version 5, it names the folder only when it cannot find a model there.
    arguments = ["--print-parameters", "-l", "no_such_model"]
    said = run_program(arguments, unset=["TESSDATA_PREFIX"], may_fail=True)
    if named := re.search(r"Error opening data file (.+)no_such_model", said):
        return Path(named[1])
    raise TesseractError(
        "This tesseract does not say where its models are. Set TESSDATA_PREFIX to that folder."
    )


def installed_models(folder: Path) -> dict[str, Path]:
    """By the name that `-l` takes."""
    files = sorted([*folder.glob(f"*{SUFFIX}"), *folder.glob(f"*/*{SUFFIX}")])
    return {file.relative_to(folder).as_posix().removesuffix(SUFFIX): file for file in files}


def find_model(name_or_path: PathLike) -> Path:
    """The file of that name or, failing that, the installed model, or the built-in one."""
    path = Path(name_or_path)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        return path
    if path.parent.as_posix() not in (".", _SCRIPTS) or not path.name:
        return path  # No name of a language. Whoever reads it says what is wrong.
    name = path.as_posix().removesuffix(SUFFIX)
    missing = f"{path}: cannot be read: no such file"
    try:
        folder = tessdata_folder()
    except TesseractError as error:
        if name == BUILT_IN:
            return BUILT_IN_FILE
        raise FileAccessError(f"{missing}, and no installed models are known. {error}") from error
    models = {BUILT_IN: BUILT_IN_FILE} | installed_models(folder)
    # Debian keeps the models for whole scripts beside the others, and upstream in a folder.
    bare = name.removeprefix(f"{_SCRIPTS}/")
    for spelling in (name, bare, f"{_SCRIPTS}/{bare}"):
        if spelling in models:
            return models[spelling]
    raise FileAccessError(
        f"{missing}, and no model of that name is installed in {folder}. "
        f"{_alternatives(name, list(models))}"
    )


def as_traineddata(model: Model | PathLike) -> tuple[Model, bytes]:
    """The model, checked, and the file for `tesseract`.

    A .traineddata stays as it is. Writing it anew rounds an int model's scales, and that is enough
    to change a close reading.
    """
    if isinstance(model, Model):
        return model, traineddata_bytes(model)
    loaded = load_model(path := find_model(model))
    is_finished = identify(path) == FileKind.TRAINEDDATA
    return loaded, read_bytes(path) if is_finished else traineddata_bytes(loaded)


def _alternatives(name: str, installed: list[str]) -> str:
    names = [*installed, *(file.name for file in Path().glob(f"*{SUFFIX}"))]
    by_key = {other.casefold().removesuffix(SUFFIX): other for other in names}
    if near := difflib.get_close_matches(name.casefold(), by_key):
        return f"Did you mean {' or '.join(by_key[key] for key in near)}?"
    if 0 < len(installed) <= _MOST_NAMES_LISTED:
        return f"Give a model's path, or one of {', '.join(installed)}."
    return "Give a model's path, or a name that `tesseract --list-langs` prints."
