"""From page scans to line images with a first transcription, for a person to correct."""

import logging
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ocrtrain.arrays import Pixels
from ocrtrain.data.line import Line, LineRef
from ocrtrain.data.pairs import DRAFT_SUFFIX, is_junk
from ocrtrain.data.writing import encode, write_lines
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.formats.models import load_model, save_model
from ocrtrain.images.cutting import cut_box
from ocrtrain.images.loading import IMAGE_SUFFIXES, as_png, count_pages, decode
from ocrtrain.runtime.files import read_bytes, write_bytes
from ocrtrain.text.normalise import normalise

_SECONDS_PER_PAGE = 600
_LINE, _WORD = "4", "5"

log = logging.getLogger(__name__)


def draft(pages: Sequence[Path], model: Path, output: Path, psm: int) -> int:
    """Tesseract finds the lines and reads them with `model`, dictionaries and all."""
    program = shutil.which(os.environ.get("TESSERACT", "tesseract"))
    if not program:
        raise OcrtrainError(
            "`draft` needs the `tesseract` program, which is not on PATH. Install Tesseract, or "
            "set TESSERACT to the program's path."
        )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save_model(load_model(model), folder / "model.traineddata")
        lines = (
            line
            for source, page in _pages(pages)
            for line in _lines(program, folder, source, page, psm)
        )
        return write_lines(map(encode, map(LineRef.of, lines)), output, DRAFT_SUFFIX)


def _pages(paths: Sequence[Path]) -> Iterator[tuple[str, Pixels]]:
    for path in paths:
        if path.is_dir():
            images = [
                p
                for p in sorted(path.iterdir())
                if p.suffix.lower() in IMAGE_SUFFIXES and not is_junk(p.name)
            ]
            if not images:
                raise DataError(
                    f"{path}: it holds no images. Convert PDFs first, as with `pdftoppm -png`."
                )
            yield from _pages(images)
            continue
        data = read_bytes(path)
        for number in range(count := count_pages(data, path)):
            name = path.with_stem(f"{path.stem}_p{number + 1:03}") if count > 1 else path
            yield str(name), decode(data, path, page=number)


def _lines(program: str, folder: Path, source: str, page: Pixels, psm: int) -> Iterator[Line]:
    write_bytes(folder / "page.png", as_png(page, source), own=True)
    command = [
        program,
        str(folder / "page.png"),
        "stdout",
        "--tessdata-dir",
        str(folder),
        "-l",
        "model",
    ]
    command += ["--psm", str(psm), "-c", "tessedit_create_tsv=1"]
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            timeout=_SECONDS_PER_PAGE,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise OcrtrainError(
            f"{source}: tesseract did not finish: {error}. Try it on this page alone."
        ) from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-300:]
        raise OcrtrainError(f"{source}: tesseract failed: {said}\nTry it on this page alone.")
    found: list[tuple[list[int], list[str]]] = []
    for row in done.stdout.decode(errors="replace").split("\n"):
        fields = row.split("\t")
        if fields[0] == _LINE:
            found.append((list(map(int, fields[6:10])), []))
        elif fields[0] == _WORD and found:
            found[-1][1].append(fields[-1])
    count = 0
    for (left, top, width, height), words in found:
        # Rules and pictures come as lines with no text.
        if text := normalise(" ".join(words)):
            count += 1
            yield Line(
                cut_box(page, left, top, left + width, top + height), text, f"{source}#{count}"
            )
    log.log(logging.INFO if count else logging.WARNING, "%s: %d lines.", source, count)
