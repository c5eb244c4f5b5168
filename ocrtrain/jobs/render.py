"""Renders text, a language or patterns to a set of lines."""

import functools
import itertools
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ocrtrain.data.line import Line, LineRef
from ocrtrain.data.writing import Encoded, encode, write_lines
from ocrtrain.errors import DataError
from ocrtrain.images.contact_sheet import SHEET_LINES, write_contact_sheet
from ocrtrain.images.loading import decode
from ocrtrain.rendering.exemplars import unseen_characters
from ocrtrain.rendering.fonts import undrawable
from ocrtrain.rendering.generator import LineGenerator, choose_fonts, require_some_letters
from ocrtrain.rendering.language import Language, load_language
from ocrtrain.rendering.options import DEFAULT_LINES, RenderOptions
from ocrtrain.rendering.painter import LinePainter, Style
from ocrtrain.rendering.shaping import MissingGlyphs
from ocrtrain.rendering.texts import text_lines
from ocrtrain.runtime.files import PathLike, require_not_input
from ocrtrain.runtime.processes import keep_freed_memory, map_in_processes
from ocrtrain.runtime.workers import Workers
from ocrtrain.text.normalise import name_characters

_LINES_TO_CHOOSE_FONTS_BY = 2000

_Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

log = logging.getLogger(__name__)


def render(output: PathLike | None, *, processes: bool = False, **flags: Any) -> int:
    """Write X.records, X.lstmf, or else a new folder of pairs. Returns the number of lines.

    `flags` are those of `ocrtrain render`. With `processes`, the calling script must guard its
    work with `if __name__ == "__main__"`.
    """
    options = RenderOptions.of(output=output, **flags)
    preview = options.preview
    for target in filter(None, (output, preview)):
        require_not_input(Path(target), options.input_files())
    if not output:
        options = replace(options, lines=min(options.lines or SHEET_LINES, SHEET_LINES))
    keep_freed_memory()
    with Workers(options.threads) as workers:
        spread: _Map = functools.partial(workers.ahead, depth=32)
        if processes:
            spread = functools.partial(map_in_processes, workers=workers)
        if options.text:
            made = _from_text(Path(options.text), options, spread)
        else:
            made = _composed(options, spread)
        first = list(itertools.islice(made, SHEET_LINES))
        if preview:
            write_contact_sheet(Path(preview), [decode(png, preview) for _, _, png in first])
        return write_lines(itertools.chain(first, made), Path(output)) if output else len(first)


def _composed(options: RenderOptions, spread: _Map) -> Iterator[Encoded]:
    language = load_language(str(options.lang)) if options.lang else None
    if language and options.whole_alphabet:
        language = replace(language, unseen=unseen_characters(language))
    generator = LineGenerator(
        language, options.pattern, options.font, Style.of(options), options.line_length
    )
    compose = functools.partial(_compose, generator, options.seed)
    return spread(compose, range(options.lines or DEFAULT_LINES))


def _encoded(number: int, pixels: Any, text: str, font: str) -> Encoded:
    line, facts, png = encode(LineRef.of(Line(pixels, text, f"{number + 1:07}", font)))
    return line._replace(picture=functools.partial(bytes, png)), facts, png  # This can be pickled.


def _compose(generator: LineGenerator, seed: int, number: int) -> Encoded:
    return _encoded(number, *generator.line(np.random.default_rng([seed, number])))


def _draw(painter: LinePainter, seed: int, item: tuple[int, str]) -> Encoded | set[str]:
    """The line, or the characters that no font has."""
    number, line = item
    try:
        pixels, text, font = painter.render(line, np.random.default_rng([seed, number]))
    except MissingGlyphs as error:
        return error.characters | undrawable(line, painter.fonts)
    return _encoded(number, pixels, text, font.name)


def _from_text(path: Path, options: RenderOptions, spread: _Map) -> Iterator[Encoded]:
    """Each line once or, to reach --lines, over and over in other fonts and styles."""
    count, length = options.lines, options.line_length
    sample = list(itertools.islice(text_lines(path, length), _LINES_TO_CHOOSE_FONTS_BY))
    if not sample:
        raise DataError(f"{path}: it holds no text. Give a file with some.")
    painter = LinePainter(choose_fonts(options.font, Language(prose=sample)), Style.of(options))
    characters = set("".join(sample))
    require_some_letters(characters, undrawable(characters, painter.fonts), painter.fonts)
    draw = functools.partial(_draw, painter, options.seed)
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
