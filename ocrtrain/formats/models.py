"""Models from and to every file that can hold one."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ocrtrain.errors import FormatError, MismatchError
from ocrtrain.formats.checkpoint import Checkpoint, read_checkpoint
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.tesseract.config import with_trained_config
from ocrtrain.formats.tesseract.dictionaries import parse_fitting_dawg
from ocrtrain.formats.tesseract.lstm import LstmComponent, lstm_to_bytes, parse_lstm
from ocrtrain.formats.tesseract.recoder import parse_recoder, recoder_to_bytes
from ocrtrain.formats.tesseract.traineddata import (
    DAWG_SUFFIXES,
    LEGACY_SUFFIXES,
    Traineddata,
    read_traineddata,
)
from ocrtrain.formats.tesseract.unicharset import parse_unicharset, unicharset_to_bytes
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, read_bytes, write_bytes
from ocrtrain.text.alphabet import SPECIAL_SYMBOLS, Alphabet
from ocrtrain.text.recoding import pass_through

_OWN_PARTS = ("lstm", "lstm-unicharset", "lstm-recoder")
_VERSION = b"ocrtrain"

log = logging.getLogger(__name__)


class Starter(NamedTuple):
    """All of a .traineddata but its network."""

    alphabet: Alphabet
    components: Mapping[str, bytes]


def load_model(path: PathLike, traineddata: PathLike | None = None) -> Model:
    """Read a .traineddata, an extracted .lstm, or a checkpoint of ours or of Tesseract's.

    An .lstm or a stock checkpoint has no alphabet; `traineddata` is the file that holds it.
    A .traineddata keeps its config. The others come from training, and get a trained model's.
    """
    path = Path(path)
    kind = identify(path)
    if kind == FileKind.CHECKPOINT:
        return with_trained_config(_model_of_run(read_checkpoint(path), path))
    if kind == FileKind.TRAINEDDATA:
        return model_in(read_traineddata(path), path)
    if kind != FileKind.LSTM:
        raise FormatError(
            f"{path}: expected a model, found a file of kind '{kind}'. "
            "Give a .traineddata, an .lstm or a checkpoint."
        )
    lstm = parse_lstm(read_bytes(path), path)
    if lstm.symbols:
        return _assemble(lstm, None, path)
    if traineddata is None:
        raise FormatError(
            f"{path}: this network does not carry its alphabet. Give the .traineddata that it "
            "belongs to with --traineddata (--old_traineddata when training)."
        )
    starter = load_starter(Path(traineddata))
    return with_trained_config(_assemble(lstm, starter, f"{path} with {traineddata}"))


def _model_of_run(checkpoint: Checkpoint, path: Path) -> Model:
    """The best model or, if the run stopped before it evaluated one, the weights it had reached."""
    state, weights = checkpoint.state, checkpoint.arrays.get("average")
    if not weights or state.get("evaluated_at") or not state.get("lines"):
        return checkpoint.model
    log.info("%s stopped before its first evaluation, so its latest weights are taken.", path)
    try:
        return replace(checkpoint.model, weights=weights)
    except MismatchError as error:
        raise MismatchError(f"{path}: {error}. Use another checkpoint.") from error


def model_in(container: Traineddata, name: object) -> Model:
    parts = container.components
    if "lstm" not in parts:
        what = "a starter file" if "lstm-unicharset" in parts else "a model for the legacy engine"
        raise FormatError(
            f"{name}: it holds no network; it is {what}. Give a trained LSTM model. "
            "A starter goes to `train --traineddata`."
        )
    lstm = parse_lstm(parts["lstm"], f"{name} (lstm)")
    if lstm.symbols:
        return _assemble(lstm, None, name, _carried(container, lstm.symbols, name))
    return _assemble(lstm, starter_in(container, name), name)


def load_starter(path: Path) -> Starter:
    return starter_in(read_traineddata(path), path)


def starter_in(container: Traineddata, name: object) -> Starter:
    parts = container.components
    if absent := [suffix for suffix in _OWN_PARTS[1:] if suffix not in parts]:
        if "lstm" in parts and parse_lstm(parts["lstm"], f"{name} (lstm)").symbols:
            model = model_in(container, name)
            return Starter(model.alphabet, model.components)
        raise FormatError(
            f"{name}: it has no {' and no '.join(absent)}. Add what is missing with "
            "`ocrtrain combine`, or make a starter with `ocrtrain starter`."
        )
    symbols = parse_unicharset(parts["lstm-unicharset"], f"{name} (lstm-unicharset)")
    codes = parse_recoder(parts["lstm-recoder"], f"{name} (lstm-recoder)")
    null_code = codes[2:3] if symbols[:3] == SPECIAL_SYMBOLS else codes[-1:]
    try:
        alphabet = Alphabet(symbols, codes, null_code[0][0] if null_code and null_code[0] else -1)
    except MismatchError as error:
        raise MismatchError(f"{name}: {error}. Take both from the same model.") from error
    return Starter(alphabet, _carried(container, symbols, name))


def _carried(container: Traineddata, symbols: tuple[str, ...], name: object) -> dict[str, bytes]:
    """The other components, little-endian as we write them."""
    parts = {key: data for key, data in container.components.items() if key not in _OWN_PARTS}
    for suffix in parts.keys() & set(DAWG_SUFFIXES):
        dawg = parse_fitting_dawg(parts[suffix], symbols, f"{name} ({suffix})")
        if container.order == ">":
            parts[suffix] = dawg.to_bytes()
    if container.order == ">" and (legacy := sorted(parts.keys() & set(LEGACY_SUFFIXES))):
        log.warning("%s: big-endian parts for the legacy engine are left out: %s.", name, legacy)
        return {key: data for key, data in parts.items() if key not in legacy}
    return parts


def _assemble(
    lstm: LstmComponent,
    starter: Starter | None,
    name: object,
    components: Mapping[str, bytes] | None = None,
) -> Model:
    symbols = starter.alphabet.symbols if starter else lstm.symbols or ()
    codes = starter.alphabet.codes if starter else lstm.codes or ()
    try:
        if not lstm.recoded:
            codes = pass_through(symbols).codes
        model = Model(
            lstm.network,
            lstm.weights,
            Alphabet(
                symbols, codes, starter.alphabet.null if starter and lstm.recoded else lstm.null
            ),
            starter.components if starter else components or {},
            lstm.scales,
            lstm.sample_iteration,
        )
        if starter and lstm.recoded and lstm.null != starter.alphabet.null:
            raise MismatchError(
                f"the network's null is code {lstm.null}, the recoder's {model.alphabet.null}"
            )
    except MismatchError as error:
        raise MismatchError(
            f"{name}: {error}. Use the unicharset and recoder that this network was trained with."
        ) from error
    return model


def starter_components(starter: Starter) -> dict[str, bytes]:
    return {
        "version": _VERSION,
        **starter.components,
        "lstm-unicharset": unicharset_to_bytes(starter.alphabet.symbols),
        "lstm-recoder": recoder_to_bytes(starter.alphabet.codes),
    }


def model_components(model: Model) -> dict[str, bytes]:
    lstm = LstmComponent(
        network=model.network,
        weights=model.weights,
        scales=model.scales,
        null=model.alphabet.null,
        sample_iteration=model.noise_seed,
        training_iteration=model.noise_seed,
    )
    return starter_components(Starter(model.alphabet, model.components)) | {
        "lstm": lstm_to_bytes(lstm)
    }


def traineddata_bytes(model: Model) -> bytes:
    return Traineddata(model_components(model)).to_bytes()


def save_model(model: Model, path: PathLike, *, convert_to_int: bool = False) -> None:
    """Write a .traineddata that stock Tesseract runs, in place of any file of that name."""
    data = traineddata_bytes(model.as_int() if convert_to_int else model)
    write_bytes(Path(path), data, own=True)
