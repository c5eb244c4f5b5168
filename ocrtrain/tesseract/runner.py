"""Reads whole pages with stock `tesseract`."""

import contextlib
import re
import tempfile
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.errors import TesseractError
from ocrtrain.formats.tesseract.config import (
    FILE_ENDINGS,
    SUBLANGUAGES,
    parse_config,
    trained_config,
    with_config,
)
from ocrtrain.formats.tesseract.traineddata import parse_traineddata
from ocrtrain.layout.page import Page
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, read_bytes, write_bytes, writing_errors
from ocrtrain.scans.pages import Scan
from ocrtrain.tesseract.installed import SUFFIX, as_traineddata, find_model, tessdata_folder
from ocrtrain.tesseract.output import page_from_output
from ocrtrain.tesseract.program import require_program, run_program

SECONDS_PER_PAGE = 600

# What Tesseract 5.3 and 5.5 say of a setting that they lack.
_UNKNOWN_SETTING = re.compile(r"Could not set option|The parameter '.*' was not found")
_LANGUAGE = "model"
# Names from a config become file names in the private folder, so they must not lead out of it.
_NAME = re.compile(r"\w[\w.-]{0,99}")
_LANGUAGE_NAME = re.compile(rf"(script/)?{_NAME.pattern}")
# These do what the config files `hocr` and `txt` do, which the private folder does not have.
_OUTPUTS = {"tessedit_create_hocr": "1", "tessedit_create_txt": "1"}
_TRUE_SPACES = {"preserve_interword_spaces": "1"}


class Tesseract:
    """`tesseract` with one model, which may be anything that ocrtrain can load.

    It runs in a private folder and is given only relative ASCII paths, since its Windows builds
    cannot open others.
    """

    def __init__(
        self,
        model: Model | PathLike,
        psm: int = 3,
        settings: Mapping[str, str] | None = None,
        *,
        own_config: bool = False,
    ) -> None:
        """By default it reads with the config that a model trained from `model` would have.

        So drafts are what the network reads. With `own_config` it prints what it would for a user.
        """
        require_program()
        loaded, traineddata = as_traineddata(model)
        settings = {**(settings or {}), **_OUTPUTS}
        if own_config:
            path = None if isinstance(model, Model) else find_model(model)
            self._files = _companions(loaded.components.get("config", b""), path)
        else:
            self._files, traineddata = {}, _with_trained_config(traineddata, loaded)
            settings |= _TRUE_SPACES
        self._files[f"{_LANGUAGE}{SUFFIX}"] = traineddata
        self._flags = ["--tessdata-dir", ".", "-l", _LANGUAGE, "--psm", str(psm)]
        for name, value in settings.items():
            self._flags += ["-c", f"{name}={value}"]

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._folder = Path(stack.enter_context(_scratch_folder()))
            for name, data in self._files.items():
                write_bytes(self._folder / name, data)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def read(self, scan: Scan, name: object = "A page") -> Page:
        """Its lines, with their texts and words. Several threads may call this at once."""
        with _scratch_folder(self._folder) as scratch:
            folder = Path(scratch)
            _save_image(scan.pixels, folder / "page.pnm")
            arguments = [f"{folder.name}/page.pnm", f"{folder.name}/page"]
            if scan.resolution:
                arguments += ["--dpi", str(scan.resolution)]
            try:
                said = run_program(
                    [*arguments, *self._flags], folder=self._folder, seconds=SECONDS_PER_PAGE
                )
            except TesseractError as error:
                raise TesseractError(f"{name}: {error}\nTry it on this page alone.") from error
            if unknown := [row for row in said.splitlines() if _UNKNOWN_SETTING.search(row)]:
                raise TesseractError(f"{name}: tesseract says: {unknown[0]}. Upgrade Tesseract.")
            hocr, text = (
                read_bytes(folder / file).decode(errors="replace")
                for file in ("page.hocr", "page.txt")
            )
            return replace(page_from_output(hocr, text, name), resolution=scan.resolution)


def _scratch_folder(parent: Path | None = None) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="ocrtrain-", dir=parent, ignore_cleanup_errors=True)


def _save_image(pixels: Pixels, path: Path) -> None:
    """Uncompressed, which is quickest. Tesseract lays out a 1-bit page a little differently."""
    image = Image.fromarray(pixels)
    if image.mode == "L" and not any(image.histogram()[1:255]):
        image = image.convert("1", dither=Image.Dither.NONE)
    with writing_errors(path):
        image.save(path, "PPM")


def _with_trained_config(traineddata: bytes, model: Model) -> bytes:
    """Only the config is replaced. Writing an int network anew would round its scales."""
    container = parse_traineddata(traineddata, "The model")
    config = trained_config(container.components, model.alphabet.readable.values())
    return replace(container, components=with_config(container.components, config)).to_bytes()


def _companions(config: bytes, path: Path | None) -> dict[str, bytes]:
    """The files that the config of the model at `path` makes `tesseract` load, by name.

    They are other models, whose configs may load more, and lists of words or patterns. Each is
    sought beside the model, then among the installed ones. Tesseract does without a missing one.
    """
    files: dict[str, bytes] = {}
    # For each model that is loaded: its name in the private folder, its config, and its file.
    waiting = deque([(_LANGUAGE, config, path)])
    while waiting:
        language, config, file = waiting.popleft()
        settings = parse_config(config)
        for ending in (settings.get(name, "") for name in FILE_ENDINGS):
            words = file.with_suffix(f".{ending}") if file and _NAME.fullmatch(ending) else None
            if words and words.is_file():
                files[f"{language}.{ending}"] = read_bytes(words)
        for name in filter(_LANGUAGE_NAME.fullmatch, settings.get(SUBLANGUAGES, "").split("+")):
            is_loaded = f"{name}{SUFFIX}" in files or (path and name == path.stem)
            if not is_loaded and (other := _find_companion(name, path)):
                files[f"{name}{SUFFIX}"] = data = read_bytes(other)
                parts = parse_traineddata(data, other).components
                waiting.append((name, parts.get("config", b""), other))
    return files


def _find_companion(name: str, model: Path | None) -> Path | None:
    folders = [model.parent] if model else []
    with contextlib.suppress(TesseractError):
        folders.append(tessdata_folder())
    return next(filter(Path.is_file, (folder / f"{name}{SUFFIX}" for folder in folders)), None)
