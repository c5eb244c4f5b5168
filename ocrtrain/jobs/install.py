"""`install`: puts a model where `tesseract -l NAME` finds it."""

import contextlib
import logging
import re
from pathlib import Path
from typing import NamedTuple

from ocrtrain.errors import FileAccessError, TesseractError, UsageError
from ocrtrain.options import checked
from ocrtrain.runtime.files import PathLike, read_bytes, same_file, write_bytes
from ocrtrain.tesseract.installed import (
    SUFFIX,
    as_traineddata,
    built_in_folder,
    find_model,
    tessdata_folder,
)

# To `-l`, a + joins two languages and a ~ leaves one out.
_NAME = re.compile(r"(script/)?\w[\w.-]{0,99}")
# What `tesseract` needs beside its models to write pdf, hocr, alto and the rest.
_OUTPUT_FILES = ("configs/*", "tessconfigs/*", "pdf.ttf")

log = logging.getLogger(__name__)


class Installation(NamedTuple):
    name: str
    path: Path
    # False if the very same model was there.
    changed: bool
    # Plain `tesseract` looks in this folder, without --tessdata-dir.
    in_default_folder: bool


@checked
def install(
    model: PathLike,
    *,
    name: str | None = None,
    tessdata_dir: PathLike | None = None,
    replace: bool = False,
) -> Installation:
    """Another model of that name is replaced only on request, and a copy of it is kept."""
    source = find_model(model)
    _, data = as_traineddata(source)
    name = _checked_name(source.stem.removesuffix("_checkpoint") if name is None else name)
    folder = tessdata_folder() if tessdata_dir is None else Path(tessdata_dir)
    target = folder / f"{name}{SUFFIX}"
    changed = not target.exists() or read_bytes(target) != data
    if changed and target.exists() and not replace:
        raise FileAccessError(
            f"{target}: another model named {name} already exists. Choose a new --name, or give "
            "--replace, which keeps a copy of it."
        )
    if changed:
        try:
            write_bytes(target, data)
        except FileAccessError as error:
            raise FileAccessError(
                f"{error}\nRun this with sudo (on Windows, as administrator), or name a folder of "
                "your own with --tessdata_dir."
            ) from error
        _add_output_files(folder)
    return Installation(name, target, changed, _is_default(folder))


def _checked_name(name: str) -> str:
    name = name.removesuffix(SUFFIX)
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot be the name of a language. Give a --name of letters, digits, _ and -."
        )
    return name


def _add_output_files(folder: Path) -> None:
    if (folder / "configs").exists():
        return
    try:
        origin = built_in_folder()
        files = [file for pattern in _OUTPUT_FILES for file in origin.glob(pattern)]
    except TesseractError:
        files = []
    for file in filter(Path.is_file, files):
        if not (copy := folder / file.relative_to(origin)).exists():
            write_bytes(copy, read_bytes(file))
    if files:
        log.info("%s gets a copy of Tesseract's configs, which its pdf and hocr need.", folder)
    else:
        log.warning("%s has no configs folder. For pdf and hocr, copy Tesseract's there.", folder)


def _is_default(folder: Path) -> bool:
    with contextlib.suppress(TesseractError):
        return same_file(folder, tessdata_folder())
    return False
