"""Reads whole pages with stock `tesseract`, one at a time or side by side."""

import contextlib
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

from PIL import Image

from ocrtrain.arrays import Pixels
from ocrtrain.errors import FileAccessError, OcrtrainError, TesseractError
from ocrtrain.network.model import Model
from ocrtrain.pages.findings import FoundLine
from ocrtrain.pages.hocr import parse_hocr
from ocrtrain.pages.installed import SUFFIX, as_traineddata, find_model
from ocrtrain.pages.program import require_program, run_program
from ocrtrain.pages.scans import Page, PageRef
from ocrtrain.runtime.files import PathLike, read_bytes, write_bytes, writing_errors
from ocrtrain.runtime.workers import Workers

Result = TypeVar("Result")

SECONDS_PER_PAGE = 600

_LANGUAGE = "model"
# As settings, since the `hocr` and `txt` config files lie in the installed tessdata folder.
_OUTPUTS = {"tessedit_create_hocr": "1", "tessedit_create_txt": "1"}
_TRUE_SPACES = {"preserve_interword_spaces": "1"}


class Tesseract:
    """`tesseract` with one model, which may be anything that ocrtrain can load.

    It runs in a private folder and is given only relative ASCII paths, since its Windows builds
    cannot open others.
    """

    def __init__(
        self, model: Model | PathLike, psm: int = 3, settings: Mapping[str, str] | None = None
    ) -> None:
        require_program()
        self._model, self._traineddata = as_traineddata(model)
        self._flags = ["--tessdata-dir", ".", "-l", _LANGUAGE, "--psm", str(psm)]
        for name, value in {**(settings or {}), **_OUTPUTS, **_TRUE_SPACES}.items():
            self._flags += ["-c", f"{name}={value}"]

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._folder = Path(stack.enter_context(_scratch_folder()))
            write_bytes(self._folder / f"{_LANGUAGE}{SUFFIX}", self._traineddata)
            for name, path in _companions(self._model):
                write_bytes(self._folder / f"{name}{SUFFIX}", read_bytes(path))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def read(self, page: Page, name: object = "A page") -> list[FoundLine]:
        """In reading order. Several threads may call this at once."""
        with _scratch_folder(self._folder) as scratch:
            folder = Path(scratch)
            _save_image(page.pixels, folder / "page.pnm")
            arguments = [f"{folder.name}/page.pnm", f"{folder.name}/page"]
            if page.resolution:
                arguments += ["--dpi", str(page.resolution)]
            try:
                said = run_program(
                    [*arguments, *self._flags], folder=self._folder, seconds=SECONDS_PER_PAGE
                )
            except TesseractError as error:
                raise TesseractError(f"{name}: {error}\nTry it on this page alone.") from error
            if unknown := [row for row in said.splitlines() if "Could not set option" in row]:
                raise TesseractError(f"{name}: tesseract says: {unknown[0]}. Upgrade Tesseract.")
            text = read_bytes(folder / "page.txt").decode(errors="replace")
            return parse_hocr(read_bytes(folder / "page.hocr"), text, name)

    def read_all(
        self,
        pages: Iterable[PageRef],
        threads: int | None = None,
        stop: threading.Event | None = None,
    ) -> Iterator[tuple[PageRef, list[FoundLine] | OcrtrainError]]:
        """See `side_by_side`."""
        return side_by_side(lambda page: self.read(page.load(), page.source), pages, threads, stop)


def side_by_side(
    work: Callable[[PageRef], Result],
    pages: Iterable[PageRef],
    threads: int | None = None,
    stop: threading.Event | None = None,
) -> Iterator[tuple[PageRef, Result | OcrtrainError]]:
    """Each page in order, with its result or its error. It ends early once `stop` is set."""

    def attempt(page: PageRef) -> tuple[PageRef, Result | OcrtrainError]:
        try:
            return page, work(page)
        except OcrtrainError as error:
            # A copy, since the traceback would keep the page's pixels alive.
            return page, type(error)(*error.args)

    count, waiting = Workers(threads).count, deque(pages)
    started: deque[Future[tuple[PageRef, Result | OcrtrainError]]] = deque()
    pool = ThreadPoolExecutor(count)
    try:
        while waiting or started:
            while waiting and len(started) < 4 * count:
                started.append(pool.submit(attempt, waiting.popleft()))
            outcome = started.popleft().result()
            # Ctrl-C reaches tesseract too, and that is no fault of the page.
            if stop and stop.is_set():
                return
            yield outcome
    finally:
        pool.shutdown(cancel_futures=True)


def _scratch_folder(parent: Path | None = None) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="ocrtrain-", dir=parent, ignore_cleanup_errors=True)


def _save_image(pixels: Pixels, path: Path) -> None:
    """Uncompressed, which is quickest. Tesseract lays out a 1-bit page a little differently."""
    image = Image.fromarray(pixels)
    if image.mode == "L" and not any(image.histogram()[1:255]):
        image = image.convert("1", dither=Image.Dither.NONE)
    with writing_errors(path):
        image.save(path, "PPM")


def _companions(model: Model) -> Iterator[tuple[str, Path]]:
    """The installed models that this one's config loads, as `jpn` does `jpn_vert`."""
    config = model.components.get("config", b"").decode(errors="replace")
    for key, *values in filter(None, map(str.split, config.splitlines())):
        if key == "tessedit_load_sublangs":
            for name in filter(str.isidentifier, "".join(values).split("+")):
                # Tesseract goes on without one that is missing, too.
                with contextlib.suppress(FileAccessError):
                    yield name, find_model(f"{name}{SUFFIX}")
