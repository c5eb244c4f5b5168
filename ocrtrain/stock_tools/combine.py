"""Taking components out of a .traineddata and putting them in, as `combine_tessdata` does."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ocrtrain.errors import DataError, FormatError, MismatchError, UsageError
from ocrtrain.formats.models import model_in, starter_in
from ocrtrain.formats.tesseract.dawg import parse_dawg
from ocrtrain.formats.tesseract.lstm import lstm_byte_order, lstm_to_bytes, parse_lstm
from ocrtrain.formats.tesseract.recoder import parse_recoder, recoder_to_bytes
from ocrtrain.formats.tesseract.traineddata import (
    DAWG_SUFFIXES,
    LEGACY_SUFFIXES,
    SUFFIXES,
    Traineddata,
    is_component,
    read_traineddata,
    slot_of,
)
from ocrtrain.formats.tesseract.unicharset import parse_unicharset
from ocrtrain.network.model import quantise
from ocrtrain.runtime.files import read_bytes, require_not_input, write_bytes

log = logging.getLogger(__name__)


def _suffix(part: Path) -> str:
    suffix = part.name.rpartition(".")[2]
    if not is_component(suffix):
        raise UsageError(
            f"{part}: the suffix must name a component, one of: {', '.join(SUFFIXES)}."
        )
    return suffix


def extract(file: Path, parts: Sequence[Path]) -> None:
    components = read_traineddata(file).components
    for part in parts:
        require_not_input(part, [file])
        if _suffix(part) not in components:
            raise DataError(
                f"{file}: it has no {_suffix(part)} component. It has: {', '.join(components)}."
            )
    for part in parts:
        write_bytes(part, components[_suffix(part)])


def _with_dot(prefix: str) -> str:
    return prefix if prefix.endswith(".") else f"{prefix}."


def unpack(file: Path, prefix: str) -> list[Path]:
    parts = [Path(_with_dot(prefix) + suffix) for suffix in read_traineddata(file).components]
    extract(file, parts)
    return parts


def pack_prefix(prefix: str) -> Path:
    start = Path(_with_dot(prefix) + "traineddata")
    stem = start.name.removesuffix("traineddata")
    files = sorted(start.parent.iterdir()) if start.parent.is_dir() else []
    parts = [
        f for f in files if f.name.startswith(stem) and is_component(f.name.removeprefix(stem))
    ]
    if not parts:
        raise DataError(
            f"There are no components named {_with_dot(prefix)}lstm or the like. Check the prefix."
        )
    combine(parts, start, None)
    return start


def combine(parts: Sequence[Path], output: Path, base: Path | None) -> None:
    """Nothing is written unless every part is sound and fits the others."""
    container = read_traineddata(base) if base else Traineddata()
    require_not_input(output, parts)
    added: dict[str, bytes] = {}
    for part in parts:
        if (suffix := _suffix(part)) in added:
            raise UsageError(f"{part}: a {suffix} component is given twice. Give one.")
        added[suffix] = _checked(read_bytes(part), suffix, part, container.order)
    if not base and added.keys() <= set(SUFFIXES[:17]):
        # Files from before the LSTM engine have fewer slots: osd has 11.
        container = replace(container, slots=11)
    container = replace(container, components=container.components | added)
    _require_fit(container, added, " + ".join(map(str, filter(None, [base, *parts]))))
    write_bytes(output, container.to_bytes())


def _checked(data: bytes, suffix: str, part: Path, order: str) -> bytes:
    """The component, in the container's byte order."""
    if not data:
        raise FormatError(f"{part}: it is empty. Extract or make it again.")
    if suffix == "lstm":
        lstm = parse_lstm(data, part)
        if lstm.is_checkpoint:
            raise FormatError(
                f"{part}: it is a checkpoint. Export it with `ocrtrain train --stop_training`."
            )
        return (
            data if lstm.symbols or lstm_byte_order(data) == order else lstm_to_bytes(lstm, order)
        )
    if suffix == "lstm-recoder":
        codes = parse_recoder(data, part)
        same_order = data[:4] == recoder_to_bytes(codes, order)[:4]
        return data if same_order else recoder_to_bytes(codes, order)
    if suffix in DAWG_SUFFIXES:
        return parse_dawg(data, part).to_bytes(order)
    if suffix == "lstm-unicharset":
        parse_unicharset(data, part)
    elif suffix in LEGACY_SUFFIXES and order == ">":
        log.warning("%s goes in as it is, and must be big-endian like the rest.", part)
    return data


def _require_fit(container: Traineddata, added: Mapping[str, bytes], name: str) -> None:
    parts = container.components
    if not any(suffix.startswith("lstm") for suffix in added):
        return
    if "lstm" in parts:
        symbols = model_in(container, name).alphabet.symbols
    elif {"lstm-unicharset", "lstm-recoder"} <= parts.keys():
        symbols = starter_in(container, name).alphabet.symbols
    else:
        log.warning("With no network, unicharset and recoder, Tesseract cannot run this file yet.")
        return
    for suffix in (suffix for suffix in DAWG_SUFFIXES if suffix in parts):
        made_for = parse_dawg(parts[suffix], name).symbol_count
        if made_for != len(symbols) and {suffix, "lstm-unicharset"} & added.keys():
            raise MismatchError(
                f"{name}: the {suffix} was made for a unicharset of {made_for} entries, but "
                f"this one has {len(symbols)}. Make it again with `ocrtrain starter`."
            )


def convert_to_int(file: Path) -> None:
    """In place. Every other component stays byte for byte."""
    container = read_traineddata(file)
    if model_in(container, file).is_int:
        log.info("%s is an int model already, and stays as it is.", file)
        return
    lstm = parse_lstm(container.components["lstm"], file)
    if lstm.symbols:
        raise FormatError(
            f"{file}: it is in the 4.00alpha form. Convert it with `ocrtrain train --stop_training "
            f"--convert_to_int --continue_from {file} --model_output NEW.traineddata`."
        )
    weights, scales = quantise(lstm.weights)
    network = lstm_to_bytes(replace(lstm, weights=weights, scales=scales), container.order)
    write_bytes(
        file, replace(container, components=container.components | {"lstm": network}).to_bytes()
    )


def directory(file: Path) -> list[str]:
    """The rows of `combine_tessdata -d`, but with the true offsets."""
    container = read_traineddata(file)
    version = container.components.get("version", b"Pre-4.0.0").decode(errors="replace")
    return [f"Version:{version}"] + [
        f"{slot_of(suffix)}:{suffix}:size={len(container.components[suffix])}, offset={offset}"
        for suffix, offset in container.layout()
    ]
