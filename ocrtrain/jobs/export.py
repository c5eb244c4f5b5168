"""`export` and `--stop_training`: from any model or checkpoint to a .traineddata."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ocrtrain.data.sources import Source
from ocrtrain.errors import MismatchError
from ocrtrain.formats.checkpoint import read_checkpoint
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import load_model, load_starter, traineddata_bytes
from ocrtrain.formats.tesseract.config import with_trained_config
from ocrtrain.formats.tesseract.dictionaries import renumber_dawgs
from ocrtrain.jobs.evaluate import evaluate_all
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, require_not_input, write_bytes
from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.tesseract.installed import find_model
from ocrtrain.text.normalise import name_characters

log = logging.getLogger(__name__)


class Exported(NamedTuple):
    size: int
    is_int: bool
    # Of the model and of the file that was written, if lines were given.
    before: Evaluation | None = None
    after: Evaluation | None = None


def export(
    source: PathLike,
    output: Path,
    *,
    traineddata: PathLike | None = None,
    as_int: bool | None = None,
    eval_listfile: Source | None = None,
    threads: int | None = None,
) -> Exported:
    """The dictionaries and config of `traineddata` replace the model's own.

    Without `as_int`, the model stays as it is, int or float.
    """
    source, traineddata = find_model(source), traineddata and find_model(traineddata)
    lists = [eval_listfile] if isinstance(eval_listfile, Path) else []
    require_not_input(output, filter(None, (source, traineddata, *lists)))
    model = converted = _load(source, traineddata)
    if as_int is not None:
        converted = model.as_int() if as_int else model.as_float()
    # Scoring comes before writing, so that no file is left if the lines cannot be read.
    scores = (
        evaluate_all([model, converted], eval_listfile, threads=threads) if eval_listfile else []
    )
    write_bytes(output, data := traineddata_bytes(converted))
    return Exported(len(data), converted.is_int, *scores)


def _load(source: PathLike, traineddata: PathLike | None) -> Model:
    model = load_model(source, traineddata)
    state = (
        read_checkpoint(Path(source)).state if identify(Path(source)) == FileKind.CHECKPOINT else {}
    )
    is_trained = state.get("best") or (state.get("lines") and not state.get("evaluated_at"))
    if state and not is_trained:
        log.warning(
            "%s has no better model than the one that its run began with, so this is that one.",
            source,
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
        model = with_trained_config(replace(model, components={**model.components, **parts}))
    return model
