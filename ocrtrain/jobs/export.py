"""`--stop_training`: from any model or checkpoint to a .traineddata."""

import logging
from dataclasses import replace
from pathlib import Path

from ocrtrain.errors import MismatchError
from ocrtrain.formats.checkpoint import read_checkpoint
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import load_model, load_starter, traineddata_bytes
from ocrtrain.formats.tesseract.dictionaries import renumber_dawgs
from ocrtrain.pages.installed import find_model
from ocrtrain.runtime.files import PathLike, require_not_input, write_bytes
from ocrtrain.text.normalise import name_characters

log = logging.getLogger(__name__)


def export(
    source: PathLike, output: PathLike, traineddata: PathLike | None, convert_to_int: bool
) -> None:
    """The dictionaries and config of `traineddata` replace the model's own."""
    source, traineddata = find_model(source), traineddata and find_model(traineddata)
    require_not_input(Path(output), filter(None, (source, traineddata)))
    model = load_model(source, traineddata)
    state = (
        read_checkpoint(Path(source)).state if identify(Path(source)) == FileKind.CHECKPOINT else {}
    )
    if state and not state.get("best"):
        log.warning(
            "%s stopped before its first evaluation, so this is the model it began with.", source
        )
    if traineddata:
        starter = load_starter(Path(traineddata))
        theirs, ours = starter.alphabet, model.alphabet
        if unlearnt := set().union(*map(ours.speller.missing, theirs.readable.values())):
            raise MismatchError(
                f"{traineddata}: its alphabet is not the one that {source} was trained with. "
                "Leave --traineddata out, since the model carries its own. It lacks:"
                f"{name_characters(unlearnt, 10)}"
            )
        parts = renumber_dawgs(starter.components, theirs.symbols, ours.symbols, traineddata)
        model = replace(model, components={**model.components, **parts})
    write_bytes(Path(output), traineddata_bytes(model.as_int() if convert_to_int else model))
