"""From the inputs to all that the loop needs, for a new run or a resumed one."""

import copy
import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ocrtrain.arrays import Weights
from ocrtrain.data import holdout
from ocrtrain.errors import MismatchError, TrainingError
from ocrtrain.formats.checkpoint import Checkpoint
from ocrtrain.formats.tesseract.config import with_trained_config
from ocrtrain.network.layers import Layer
from ocrtrain.network.model import Model
from ocrtrain.runtime.cpus import cpu_speeds, threads_in_step
from ocrtrain.runtime.workers import Workers
from ocrtrain.training.evaluator import Evaluator
from ocrtrain.training.new_characters import read_in_place
from ocrtrain.training.optim.optimiser import stored_arrays
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.recipe import Recipe
from ocrtrain.training.samples import EvalKind, Samples
from ocrtrain.training.setup.bare_network import require_own_alphabet
from ocrtrain.training.setup.identity import describe_changes, require_same_run, run_identity
from ocrtrain.training.setup.inputs import RunInputs
from ocrtrain.training.setup.lines import split_lines
from ocrtrain.training.setup.memory import affordable_threads
from ocrtrain.training.setup.model_files import ModelFiles
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.recipe import choose_recipe
from ocrtrain.training.setup.start_model import build_model, design_model
from ocrtrain.training.state import Origin, Position, RunRecord, RunState, StartingPoint
from ocrtrain.training.tally import Tally

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunPlan:
    options: TrainOptions
    # The start model or, on resuming, the best so far.
    model: Model
    lines: Samples
    recipe: Recipe
    threads: int
    state: RunState
    # On resuming: the optimiser's arrays, and the recent errors.
    arrays: dict[str, Weights] = field(default_factory=dict)

    @property
    def start(self) -> StartingPoint:
        return StartingPoint(self.state.origin, self.state.position, self.arrays)


class _Start(NamedTuple):
    model: Model
    state: RunState
    threads: int


def plan_run(options: TrainOptions, inputs: RunInputs, workers: Workers, ranks: Ranks) -> RunPlan:
    stored = inputs.earlier.checkpoint
    if stored:
        model, state, threads = _resumed(stored, options, inputs, workers)
    else:
        model, state, threads = _new(options, inputs, workers)
    lines = split_lines(inputs.lines, options, model, workers, state.origin.holdout_rule)
    origin = replace(state.origin, options=options.described())
    if not stored and lines.evaluation:
        evaluator = Evaluator(lines.evaluation, workers, ranks)
        origin = _with_start_errors(origin, inputs.models, lines.kind, evaluator)
    recipe = choose_recipe(options, origin, model, lines)
    schedule = copy.copy(state.position.schedule)
    schedule.set_limit(recipe.limit, state.position.lines)
    if schedule.is_over(state.position.lines):
        log.info("This run is complete. Raise --max_iterations to continue it.")
    return RunPlan(
        options=options,
        model=model,
        lines=lines,
        recipe=recipe,
        threads=threads,
        state=RunState(origin, replace(state.position, schedule=schedule), state.record),
        arrays=stored.arrays if stored else {},
    )


def _new(options: TrainOptions, inputs: RunInputs, workers: Workers) -> _Start:
    imported = inputs.earlier.stock_checkpoint is not None
    # Tesseract's trainer has put the new layers on already.
    wanted = replace(options, append_index=None) if imported else options
    design = design_model(wanted, inputs.models, inputs.lines)
    threads = _threads(design.network, options, inputs, workers)
    origin = Origin(
        identity=run_identity(options, inputs),
        imported=imported,
        fine_tuning=design.fine_tuning,
        inherited=list(design.inherited),
        as_int=options.as_int,
        holdout_rule=holdout.RULE,
        new_characters=list(design.new_characters),
        unseen_characters=sorted(inputs.lines.generator.unseen) if inputs.lines.generator else [],
        head_start=list(design.head_start),
    )
    look_alikes: dict[str, str] = {}
    if design.new_characters and (reader := inputs.models.reader) and inputs.lines.real:
        texts, image = (line.text for line in inputs.lines.real), inputs.lines.real.pixels
        look_alikes = read_in_place(reader, texts, image, design.new_characters, workers)
    model = build_model(design, wanted, inputs, look_alikes)
    return _Start(model, RunState(origin, Position(), RunRecord()), threads)


def _resumed(
    stored: Checkpoint, options: TrainOptions, inputs: RunInputs, workers: Workers
) -> _Start:
    state = _sound_state(stored, inputs.files.checkpoint)
    require_same_run(state.origin, run_identity(options, inputs), inputs.files.checkpoint)
    log.info("Resuming %s at line %s.", inputs.files.checkpoint, f"{state.position.lines:,}")
    for change in describe_changes(state.origin, options):
        log.info("%s", change)
    threads = _threads(stored.model.network, options, inputs, workers)
    return _Start(with_trained_config(stored.model), state, threads)


def _threads(network: Layer, options: TrainOptions, inputs: RunInputs, workers: Workers) -> int:
    threads = workers.count
    if options.threads is None and options.device == "cpu":
        threads = threads_in_step(cpu_speeds(), most=threads)
    return affordable_threads(network, inputs.lines.real, options, threads)


def _with_start_errors(
    origin: Origin, models: ModelFiles, kind: EvalKind, evaluator: Evaluator
) -> Origin:
    if (start := models.reader) is None:
        return origin
    start = start.as_int() if origin.as_int else start
    evaluation = evaluator.evaluate(start)
    if models.alphabet_from and origin.fine_tuning:
        is_assumed = models.alphabet_is_assumed and not origin.imported
        require_own_alphabet(start, evaluation, models.alphabet_from, is_assumed=is_assumed)
    log.info("Before training, the %s is %.2f %%.", kind.value, evaluation.cer)
    return replace(
        origin,
        start_cer=evaluation.cer,
        start_edits=[score.edits for score in evaluation.scores],
        start_is_int=start.is_int,
        start_noise_seed=start.noise_seed,
    )


def _sound_state(stored: Checkpoint, path: Path) -> RunState:
    if not stored.arrays:
        raise TrainingError(
            f"{path}: it holds a model but no run. Rename it and give it to --continue_from."
        )
    try:
        stored_arrays(stored.arrays, stored.model.network)
        Tally(stored.arrays["tally"]["recent"]).array()
        return RunState.from_json(stored.state)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise MismatchError(
            f"{path}: its training state does not fit its model ({error!r}). Give it to "
            "--continue_from with another --model_output."
        ) from error
