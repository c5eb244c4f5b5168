"""What the user's files say about the model. They are read before any time is spent on lines."""

import logging
from dataclasses import dataclass
from pathlib import Path

from ocrtrain.errors import MismatchError
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import Starter, load_model, load_starter
from ocrtrain.formats.tesseract.lstm import parse_lstm
from ocrtrain.formats.tesseract.recoder import read_radical_table
from ocrtrain.formats.tesseract.unicharset import parse_unicharset
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, read_bytes
from ocrtrain.text.recoding import compressing, pass_through, with_specials
from ocrtrain.training.setup.options import TrainOptions

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelFiles:
    # The model to continue from, and the alphabet and dictionaries to train towards.
    parent: Model | None = None
    target: Starter | None = None
    # The parent is a bare network of which only the lower layers are used, so it has been given a
    # made-up alphabet.
    alphabet_is_stand_in: bool = False
    # The parent is a bare network, and this file is taken to hold its alphabet.
    alphabet_from: PathLike | None = None
    # That file was given as the alphabet to train towards, not as the network's own.
    alphabet_is_assumed: bool = False

    @property
    def reader(self) -> Model | None:
        """The parent, unless its alphabet is made up and it therefore cannot read."""
        return None if self.alphabet_is_stand_in else self.parent


def read_model_files(options: TrainOptions) -> ModelFiles:
    target = _read_target(options)
    if not options.continue_from:
        return ModelFiles(target=target)
    path, old = Path(options.continue_from), options.old_traineddata
    if identify(path) != FileKind.LSTM:
        if old:
            log.info("--old_traineddata has no effect: %s carries its own alphabet.", path)
        return ModelFiles(load_model(path), target)
    if old:
        return ModelFiles(load_model(path, old), target, alphabet_from=old)
    return _with_bare_network(path, target, options)


def read_radicals(options: TrainOptions) -> dict[str, list[int]] | None:
    return read_radical_table(Path(options.script_dir) if options.script_dir else None)


def _read_target(options: TrainOptions) -> Starter | None:
    if options.unicharset:
        path = Path(options.unicharset)
        symbols = with_specials(parse_unicharset(read_bytes(path), path))
        return Starter(compressing(symbols, read_radicals(options)), {})
    return load_starter(Path(options.traineddata)) if options.traineddata else None


def _with_bare_network(path: Path, target: Starter | None, options: TrainOptions) -> ModelFiles:
    lstm = parse_lstm(read_bytes(path), path)
    if options.append_index is not None and not lstm.symbols:
        stand_in = pass_through([str(number) for number in range(lstm.network.outputs - 1)])
        try:
            parent = Model(lstm.network, lstm.weights, stand_in)
        except MismatchError as error:
            raise MismatchError(f"{path}: {error}. Extract it again.") from error
        return ModelFiles(parent, target, alphabet_is_stand_in=True)
    try:
        parent = load_model(path, options.traineddata)
    except MismatchError as error:
        raise MismatchError(
            f"{error} Give the model that it came from with --old_traineddata."
        ) from error
    if lstm.symbols:
        return ModelFiles(parent, target)
    log.info(
        "%s carries no alphabet. It is assumed to be that of %s, which has the right size. "
        "If the network came from another model, give that with --old_traineddata.",
        path,
        options.traineddata,
    )
    return ModelFiles(parent, target, alphabet_from=options.traineddata, alphabet_is_assumed=True)
