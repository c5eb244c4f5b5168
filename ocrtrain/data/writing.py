"""Writes lines as a .records file, an .lstmf file, or a folder of pairs."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PureWindowsPath

from ocrtrain.data.line import LineRef
from ocrtrain.data.pairs import TEXT_SUFFIX, is_junk, split_name
from ocrtrain.errors import DataError
from ocrtrain.formats.records import Record, write_records
from ocrtrain.formats.tesseract.lstmf import write_lstmf
from ocrtrain.images.loading import ImageFacts, as_png, decode, facts_of
from ocrtrain.runtime.files import writing_errors
from ocrtrain.runtime.names import safe_stem
from ocrtrain.text.direction import with_mark

Encoded = tuple[LineRef, ImageFacts, bytes]


def encode(line: LineRef) -> Encoded:
    picture = line.picture()
    return line, line.facts or facts_of(decode(picture, line.source)), as_png(picture, line.source)


def write_lines(lines: Iterable[Encoded], output: Path, text_suffix: str = TEXT_SUFFIX) -> int:
    """Returns how many were written. If anything fails, `output` stays as it was."""
    count = 0
    with _writer(output, text_suffix) as add:
        for line in lines:
            add(*line)
            count += 1
        if not count:
            raise DataError(f"{output}: there is no line to write. See the notices above.")
    return count


@contextlib.contextmanager
def _writer(
    output: Path, text_suffix: str
) -> Iterator[Callable[[LineRef, ImageFacts, bytes], None]]:
    if output.suffix.lower() == ".records":
        with write_records(output) as add_record:
            yield lambda line, facts, png: add_record(
                Record(with_mark(line.text, line.level), line.source, line.group, line.page, facts),
                png,
            )
    elif output.suffix.lower() == ".lstmf":
        with write_lstmf(output) as add_line:
            yield lambda line, facts, png: add_line(_stem(line), png, facts[:2], line.visual())
    else:
        with _new_folder(output) as folder:
            stems = _UniqueStems()

            def add(line: LineRef, _: ImageFacts, png: bytes) -> None:
                stem, text = stems.take(_stem(line)), with_mark(line.text, line.level)
                (folder / f"{stem}.png").write_bytes(png)
                (folder / (stem + text_suffix)).write_bytes(f"{text}\n".encode())

            yield add


class _UniqueStems:
    """NAME, NAME-2, NAME-3 and so on. They differ on a system that ignores letter case too."""

    def __init__(self) -> None:
        # Each stem that is taken, with the last number that was put after it.
        self._copies: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        stem, key = wanted, _folded(wanted)
        while _folded(stem) in self._copies:
            self._copies[key] += 1
            stem = f"{wanted}-{self._copies[key]}"
        self._copies[_folded(stem)] = 1
        return stem


def _folded(stem: str) -> str:
    return split_name(f"{stem}.png")[0].casefold()


def _stem(line: LineRef) -> str:
    """A name that is safe on every system. A source can come from a stranger's records file."""
    file, _, place = PureWindowsPath(line.source).name.partition("#")
    stem = "_".join(filter(None, [split_name(file)[0], place.zfill(4) if place else ""]))
    return safe_stem(stem, prefix="line_")


@contextlib.contextmanager
def _new_folder(output: Path) -> Iterator[Path]:
    with writing_errors(output):
        existed = output.exists()
        if existed and not (output.is_dir() and all(is_junk(e.name) for e in output.iterdir())):
            raise DataError(
                f"{output}: it exists and is not an empty folder. Name a new folder, or a file "
                "ending in .records or .lstmf."
            )
        # Intake passes over hidden folders, so a killed run leaves no half set of lines.
        aside = output / f".partial-{os.getpid()}"
        aside.mkdir(parents=True)
        try:
            yield aside
            for file in aside.iterdir():
                file.rename(output / file.name)
            existed = True
        finally:
            shutil.rmtree(aside if existed else output)
