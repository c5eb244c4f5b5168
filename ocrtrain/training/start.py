"""The model that a run starts from: new, or a given one fitted to the new alphabet and layers."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ocrtrain.errors import MismatchError
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import Starter, load_model, load_starter
from ocrtrain.formats.tesseract.config import config_for
from ocrtrain.formats.tesseract.dictionaries import dictionary_for, renumber_dawgs
from ocrtrain.formats.tesseract.lstm import parse_lstm
from ocrtrain.formats.tesseract.recoder import read_radical_table
from ocrtrain.formats.tesseract.unicharset import parse_unicharset
from ocrtrain.network import surgery, vgsl
from ocrtrain.network.initialise import initial_weights
from ocrtrain.network.layers import Layer, matrix_shapes, require_runnable
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, read_bytes, read_text
from ocrtrain.text.alphabet import Alphabet
from ocrtrain.text.normalise import name_characters
from ocrtrain.text.recoding import alphabet_for, compressing, extended, pass_through, with_specials
from ocrtrain.training.options import TrainOptions

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Given:
    """What the user's files say about the model, read before any time is spent on lines."""

    # With `has_alphabet` false, a bare network whose alphabet is a stand-in.
    parent: Model | None
    has_alphabet: bool
    target: Starter | None
    identity: dict[str, str] = field(default_factory=dict)
    # The parent is the checkpoint of a run that Tesseract began.
    imported: bool = False

    @property
    def known(self) -> Model | None:
        return self.parent if self.has_alphabet else None


def read_given(options: TrainOptions, parent_path: PathLike | None) -> Given:
    target, identity = _target(options), {}
    parent, has_alphabet = _parent(options, Path(parent_path)) if parent_path else (None, False)
    if parent:
        matrices = b"".join(w.astype("<f4").tobytes() for _, w in sorted(parent.weights.items()))
        identity["--continue_from"] = f"{vgsl.describe(parent.network)}, {_digest(matrices)}"
    if target:
        symbols = target.alphabet.symbols
        identity["the given alphabet"] = (
            f"{len(symbols)} symbols, {_digest(repr(symbols).encode())}"
        )
    if options.net_spec and (not parent or options.append_index is not None):
        identity["--net_spec"] = "".join(options.net_spec.split())
    if options.append_index is not None:
        identity["--append_index"] = str(options.append_index)
    if options.wordlist:
        identity["--wordlist"] = _digest(read_bytes(Path(options.wordlist)))
    return Given(parent, has_alphabet, target, identity)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _radicals(options: TrainOptions) -> dict[str, list[int]] | None:
    return read_radical_table(Path(options.script_dir) if options.script_dir else None)


def _target(options: TrainOptions) -> Starter | None:
    if options.unicharset:
        path = Path(options.unicharset)
        symbols = with_specials(parse_unicharset(read_bytes(path), path))
        return Starter(compressing(symbols, _radicals(options)), {})
    return load_starter(Path(options.traineddata)) if options.traineddata else None


def _parent(options: TrainOptions, path: Path) -> tuple[Model, bool]:
    if identify(path) != FileKind.LSTM or options.old_traineddata:
        if options.old_traineddata and identify(path) != FileKind.LSTM:
            log.info("--old_traineddata has no effect: %s carries its own alphabet.", path)
        return load_model(path, options.old_traineddata), True
    lstm = parse_lstm(read_bytes(path), path)
    if options.append_index is not None and not lstm.symbols:
        stand_in = pass_through([str(number) for number in range(lstm.network.outputs - 1)])
        try:
            return Model(lstm.network, lstm.weights, stand_in), False
        except MismatchError as error:
            raise MismatchError(f"{path}: {error}. Extract it again.") from error
    try:
        return load_model(path, options.traineddata), True
    except MismatchError as error:
        raise MismatchError(
            f"{error} Give the model that it came from with --old_traineddata."
        ) from error


def choose_alphabet(
    given: Given,
    options: TrainOptions,
    characters: set[str],
    lacking: Callable[[Alphabet], set[str]],
) -> Alphabet:
    """`lacking` says which of the data's `characters` an alphabet needs added."""
    base = given.target or given.known
    if base is None:
        return alphabet_for(characters, _radicals(options))
    if new := lacking(base.alphabet):
        log.info("%d characters are added to the alphabet:%s", len(new), name_characters(new, 200))
    return extended(base.alphabet, new)


def start_model(
    given: Given, options: TrainOptions, alphabet: Alphabet, approve: Callable[[Layer], None]
) -> tuple[Model, list[str]]:
    """The model, and which of its layers came trained if others are new.

    `approve` sees the network before its weights are allocated.
    """
    parent, inherited = given.parent, []
    if parent and options.append_index is None:
        for flag in ("net_spec", "weight_range"):
            if getattr(options, flag) is not None:
                log.info("--%s has no effect: the network comes from the start model.", flag)
        network, weights = surgery.with_outputs_for(parent, alphabet)
        approve(network)
    else:
        below = None
        if parent and options.append_index is not None:
            below = surgery.lower_layers(parent.network, options.append_index, "--append_index")
            inherited = list(matrix_shapes(below))
        network = vgsl.parse(options.net_spec or vgsl.DEFAULT_SPEC, alphabet.classes, below)
        approve(network)
        random = np.random.default_rng([options.seed])
        weights = initial_weights(network, alphabet.null, random, options.weight_range)
        weights |= {name: parent.weights[name] for name in inherited if parent}
    require_runnable(network, options.continue_from or "--net_spec")
    return Model(network, weights, alphabet, _components(given, options, alphabet)), inherited


def _components(given: Given, options: TrainOptions, alphabet: Alphabet) -> dict[str, bytes]:
    """The start model's config and dictionaries, unless --traineddata or --wordlist has its own."""
    components: dict[str, bytes] = {}
    for source, name in ((given.target, options.traineddata), (given.known, options.continue_from)):
        if source:
            wanted = {key: data for key, data in source.components.items() if key not in components}
            components |= renumber_dawgs(wanted, source.alphabet.symbols, alphabet.symbols, name)
    if options.wordlist:
        rows = read_text(Path(options.wordlist)).splitlines()
        components |= dictionary_for(rows, alphabet.symbols, components, options.wordlist)
    if config := config_for(alphabet.readable.values(), components.get("config", b"")):
        components["config"] = config
    return components
