"""Renders text or a language to a set of lines."""

import functools
import io
import itertools
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ocrtrain.data.line import Line, LineRef
from ocrtrain.data.writing import Encoded, encode, write_lines
from ocrtrain.errors import DataError, UsageError
from ocrtrain.images.loading import decode
from ocrtrain.rendering.fonts import undrawable
from ocrtrain.rendering.generator import LineGenerator, choose_fonts, require_some_letters
from ocrtrain.rendering.language import Language, load_language
from ocrtrain.rendering.painter import LinePainter, Style
from ocrtrain.rendering.shaping import MissingGlyphs
from ocrtrain.rendering.texts import DEFAULT_LINE_LENGTH, text_lines
from ocrtrain.runtime.files import PathLike, require_not_input, write_bytes
from ocrtrain.runtime.processes import keep_freed_memory, map_in_processes
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.normalise import name_characters

DEFAULT_LINES = 10_000
_PREVIEW_LINES, _PREVIEW_GAP = 24, 6
_LINES_TO_CHOOSE_FONTS_BY = 2000

_Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

log = logging.getLogger(__name__)


def render(
    output: PathLike | None,
    *,
    text: PathLike | None = None,
    lang: PathLike | None = None,
    font: Sequence[PathLike] = (),
    lines: int | None = None,
    seed: int = 0,
    line_length: int = DEFAULT_LINE_LENGTH,
    preview: PathLike | None = None,
    threads: int | None = None,
    processes: bool = False,
    **style: Any,
) -> int:
    """Write X.records, X.lstmf, or else a new folder of pairs. Returns the number of lines.

    The arguments are the flags of `ocrtrain render`. With `processes`, the calling script must
    guard its work with `if __name__ == "__main__"`.
    """
    if (text is None) == (lang is None):
        raise UsageError("Give either --text or --lang.")
    if not (output or preview):
        raise UsageError("Give --output, or --preview to see a sample first.")
    if (lines is not None and lines < 1) or seed < 0 or not 1 <= line_length <= 500:
        raise UsageError(
            "--lines must be positive, --seed not negative, and --line_length from 1 to 500."
        )
    for target in filter(None, (output, preview)):
        require_not_input(Path(target), [*filter(None, (text, lang)), *font])
    if not output:
        lines = min(lines or _PREVIEW_LINES, _PREVIEW_LINES)
    keep_freed_memory()
    with Workers(threads) as workers:
        spread: _Map = functools.partial(workers.ahead, depth=32)
        if processes:
            spread = functools.partial(map_in_processes, workers=workers)
        if text:
            made = _from_text(Path(text), font, Style(**style), lines, line_length, seed, spread)
        else:
            language = load_language(str(lang))
            generator = LineGenerator(
                language, choose_fonts(font, language), Style(**style), line_length
            )
            made = spread(
                functools.partial(_compose, generator, seed), range(lines or DEFAULT_LINES)
            )
        first = list(itertools.islice(made, _PREVIEW_LINES))
        if preview:
            _write_contact_sheet(Path(preview), first)
        return write_lines(itertools.chain(first, made), Path(output)) if output else len(first)


def _encoded(number: int, pixels: Any, text: str, font: str) -> Encoded:
    line, facts, png = encode(LineRef.of(Line(pixels, text, f"{number + 1:07}", font)))
    return line._replace(picture=functools.partial(bytes, png)), facts, png  # This can be pickled.


def _compose(generator: LineGenerator, seed: int, number: int) -> Encoded:
    return _encoded(number, *generator.line(np.random.default_rng([seed, number])))


def _draw(painter: LinePainter, seed: int, item: tuple[int, str]) -> Encoded | set[str]:
    """The line, or the characters that no font has."""
    number, line = item
    try:
        pixels, font = painter.render(line, np.random.default_rng([seed, number]))
    except MissingGlyphs as error:
        return error.characters | undrawable(line, painter.fonts)
    return _encoded(number, pixels, line, font.name)


def _from_text(
    path: Path,
    names: Sequence[PathLike],
    style: Style,
    count: int | None,
    length: int,
    seed: int,
    spread: _Map,
) -> Iterator[Encoded]:
    """Each line once or, to reach `count`, over and over in other fonts and styles."""
    sample = list(itertools.islice(text_lines(path, length), _LINES_TO_CHOOSE_FONTS_BY))
    if not sample:
        raise DataError(f"{path}: it holds no text. Give a file with some.")
    painter = LinePainter(choose_fonts(names, Language(prose=sample)), style)
    characters = set("".join(sample))
    require_some_letters(characters, undrawable(characters, painter.fonts), painter.fonts)
    draw = functools.partial(_draw, painter, seed)
    missing, made, tried = Counter[str](), 0, 0
    while not tried or (count and 0 < made < count):
        for result in spread(draw, enumerate(text_lines(path, length), tried)):
            tried += 1
            if isinstance(result, set):
                missing.update(result)
                continue
            yield result
            if (made := made + 1) == count:
                break
    if not made:
        raise DataError(
            f"{path}: every line has characters that no font has. Add a --font for:"
            f"{name_characters(missing)}"
        )
    if missing:
        log.warning(
            "%s lines are left out, since no font has:%s",
            f"{tried - made:,}",
            name_characters(missing),
        )


def _write_contact_sheet(path: Path, lines: Iterable[Encoded]) -> None:
    images = [decode(png, path) for _, _, png in lines]
    width, file = max(image.shape[1] for image in images), io.BytesIO()
    rows = [
        np.pad(image, ((0, _PREVIEW_GAP), (0, width - image.shape[1])), constant_values=128)
        for image in images
    ]
    Image.fromarray(np.vstack(rows)).save(file, "PNG")
    write_bytes(path, file.getvalue())
