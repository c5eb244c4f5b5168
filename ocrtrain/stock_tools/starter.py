"""What `unicharset_extractor`, `merge_unicharsets` and `combine_lang_model` do."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ocrtrain.errors import DataError, UsageError
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import Starter, load_model, load_starter, starter_components
from ocrtrain.formats.tesseract.box import looks_like_boxes, parse_box_lines
from ocrtrain.formats.tesseract.dictionaries import (
    WORDS,
    dawg_from_list,
    dictionary_for,
    list_from_dawg,
)
from ocrtrain.formats.tesseract.recoder import read_radical_table
from ocrtrain.formats.tesseract.traineddata import Traineddata
from ocrtrain.formats.tesseract.unicharset import parse_unicharset, unicharset_to_bytes
from ocrtrain.formats.wordlist import read_words
from ocrtrain.runtime.files import read_bytes, read_text, require_not_input, same_file, write_bytes
from ocrtrain.text.normalise import normalise
from ocrtrain.text.order import to_logical
from ocrtrain.text.recoding import compressing, pass_through, with_specials
from ocrtrain.text.units import symbols_in

log = logging.getLogger(__name__)


def make_unicharset(inputs: Sequence[Path], output: Path, norm_mode: int) -> int:
    """The union of unicharsets, models, texts, box files and line sets. Earlier ids are kept."""
    symbols: list[str] = []
    for path in inputs:
        kind = None if path.is_dir() else identify(path)
        if kind == FileKind.UNICHARSET:
            symbols += parse_unicharset(read_bytes(path), path)
            continue
        require_not_input(output, [path])
        if kind == FileKind.TRAINEDDATA:
            symbols += load_starter(path).alphabet.symbols
        elif kind == FileKind.CHECKPOINT:
            symbols += load_model(path).alphabet.symbols
        else:
            symbols += symbols_in(map(normalise, _texts(path, kind)), norm_mode)
    merged = with_specials(symbols)
    if merged == with_specials(()):
        raise DataError(
            f"{', '.join(map(str, inputs))}: there are no characters. Give files with text."
        )
    write_bytes(output, unicharset_to_bytes(merged))
    return len(merged)


def _texts(path: Path, kind: FileKind | None) -> Iterator[str]:
    if kind not in (FileKind.TEXT, FileKind.EMPTY):
        from ocrtrain.data.sources import Intake

        intake = Intake(path, accept_engine_output=True)  # Only its characters are wanted.
        for rejection in intake.rejected:
            log.warning("Left out: %s: %s", rejection.source, rejection.explanation())
        yield from (intake[number].text for number in range(len(intake)))
    elif looks_like_boxes(text := read_text(path)):
        yield from (to_logical(box.text) for box in parse_box_lines(text, path))
    else:
        yield from text.splitlines()


def make_starter(
    unicharset: Path,
    output_dir: Path,
    lang: str,
    lists: Mapping[str, Path | None],
    *,
    script_dir: Path | None = None,
    version: str = "",
    right_to_left: bool = False,
    pass_through_recoder: bool = False,
    lists_may_be_missing: bool = False,
) -> Path:
    """`lists` are the word lists by dawg suffix. Some may not exist, as in tesstrain's Makefile."""
    if Path(lang).name != lang or lang in ("", ".."):
        raise UsageError(
            f"--lang is the model's name, not a path: {lang!r}. Use --output_dir for the folder."
        )
    symbols = with_specials(parse_unicharset(read_bytes(unicharset), unicharset))
    alphabet = (
        pass_through(symbols)
        if pass_through_recoder
        else compressing(symbols, read_radical_table(script_dir))
    )
    components = {"version": version.encode()} if version else {}
    if (
        script_dir
        and (config := script_dir / lang / f"{lang}.config").exists()
        and (data := read_bytes(config))
    ):
        components["config"] = data
    # The words sort last, so they get default punctuation patterns only if none were given.
    for suffix, path in sorted(lists.items()):
        is_wanted = path and (path.exists() or not lists_may_be_missing)
        rows = read_text(path).splitlines() if path and is_wanted else []
        if not any(rows):
            if path:
                log.warning("%s is missing or empty, so the starter has no %s.", path, suffix)
        elif path and suffix == WORDS:
            components |= dictionary_for(read_words(path), symbols, components, path)
        else:
            components[suffix] = dawg_from_list(rows, symbols, suffix, path, right_to_left)
    folder = output_dir / lang
    files = starter_components(Starter(alphabet, components))
    if not same_file(folder / f"{lang}.unicharset", unicharset):
        write_bytes(folder / f"{lang}.unicharset", files["lstm-unicharset"])
    table = (
        f"{','.join(map(str, code))}\t{symbol}\n"
        for symbol, code in zip(symbols, alphabet.codes, strict=True)
    )
    write_bytes(folder / f"{lang}.charset_size={alphabet.classes}.txt", "".join(table).encode())
    write_bytes(folder / f"{lang}.traineddata", Traineddata(files).to_bytes())
    return folder / f"{lang}.traineddata"


def dictionary_entries(file: Path, suffix: str) -> Iterator[str]:
    starter = load_starter(file)
    if suffix not in starter.components:
        raise DataError(f"{file}: it has no {suffix}. `ocrtrain info {file}` lists what it has.")
    return list_from_dawg(starter.components[suffix], starter.alphabet.symbols, file)
