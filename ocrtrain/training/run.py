"""Sets a run up, from nothing or from its checkpoint, and sees it to its end."""

import contextlib
import functools
import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ocrtrain.compiled.availability import kernels_work
from ocrtrain.data.sources import Source
from ocrtrain.data.stream import Stream
from ocrtrain.engines.choose import training_engine
from ocrtrain.errors import MismatchError, TrainingError
from ocrtrain.formats.checkpoint import Checkpoint
from ocrtrain.network import surgery
from ocrtrain.network.model import Model
from ocrtrain.runtime.files import PathLike, same_file
from ocrtrain.runtime.workers import Workers
from ocrtrain.training import events
from ocrtrain.training.judge import Judge
from ocrtrain.training.lines import Found, RunLines, find_lines, settle_lines
from ocrtrain.training.loop import Trainer
from ocrtrain.training.memory import require_memory
from ocrtrain.training.optim.optimiser import Optimiser
from ocrtrain.training.options import TrainOptions
from ocrtrain.training.outputs import Outputs
from ocrtrain.training.recipe import choose_recipe, first_trained
from ocrtrain.training.rendered import line_generator, rendered_share
from ocrtrain.training.reporting import Reporter
from ocrtrain.training.start import Given, choose_alphabet, read_given, start_model
from ocrtrain.training.state import RunState
from ocrtrain.training.tally import Tally
from ocrtrain.training.team import Team, join_team

_FILE_OPTIONS = (
    "continue_from",
    "old_traineddata",
    "traineddata",
    "unicharset",
    "wordlist",
    "text",
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainResult:
    # The model that was written to `traineddata`, and its CER in percent on the eval lines.
    model: Model
    traineddata: Path
    cer: float | None
    # That of the model given to `continue_from`, on the same lines.
    start_cer: float | None
    # Lines trained on, in all, and when the chosen model was taken.
    lines: int
    chosen_at: int
    # False if `stop` ended the run early. The same call then resumes it.
    finished: bool
    checkpoint: Path
    report: Path


def train(
    train_listfile: Source | None,
    model_output: PathLike,
    *,
    on_event: events.Listener | None = None,
    stop: threading.Event | None = None,
    **options: Any,
) -> TrainResult:
    """Train, or resume, and write `model_output`.traineddata.

    `options` are the flags of `ocrtrain train`. Setting `stop` saves a checkpoint and returns.
    """
    chosen = TrainOptions(train_listfile=train_listfile, model_output=model_output, **options)
    with join_team(chosen.device) as team, Workers(chosen.threads or team.threads) as workers:
        outputs = Outputs(model_output, writes=team.rank == 0)
        with outputs.locked():
            run = _Run(chosen, outputs, workers, team)
            return run.execute(on_event or (lambda event: None), stop or threading.Event())


class _Run:
    def __init__(
        self, options: TrainOptions, outputs: Outputs, workers: Workers, team: Team
    ) -> None:
        self.options, self.outputs, self.workers, self.team = options, outputs, workers, team

    def execute(self, listener: events.Listener, stop: threading.Event) -> TrainResult:
        options, outputs = self.options, self.outputs
        stock = outputs.stock_checkpoint()
        stored = None if stock else outputs.last_checkpoint()
        given = self._given(stock, resuming=stored is not None)
        known = stored.model if stored else given.known
        found = find_lines(options, line_generator(options, given.known or known), self.workers)
        files = (getattr(options, name) for name in _FILE_OPTIONS)
        outputs.spare([*filter(None, files), *found.inputs()])
        identity = found.identity(options) | given.identity
        state, model = (
            self._resumed(stored, identity) if stored else self._new(given, found, identity)
        )
        if stored:
            require_memory(model.network, found.real, self.workers.count)
        lines = settle_lines(found, options, model, self.workers)
        self.team.gather(None)  # Nobody writes until all have read.
        trainer = self._trainer(state, model, lines, found, stored, stop)
        if not stored and given.known:
            state.start_cer = trainer.judge.evaluate_other(given.known).cer
            log.info("Before training, the eval CER is %.2f %%.", state.start_cer)
        reporter = Reporter(trainer, lines)

        def emit(event: events.Event) -> None:
            if outputs.writes:
                reporter.on_event(event)
                listener(event)

        trainer.emit = emit
        finished = trainer.run()
        return self._conclude(trainer, reporter, finished)

    def _given(self, stock: Path | None, resuming: bool) -> Given:
        options, parent = self.options, self.options.continue_from
        if stock:
            # As in Tesseract, a checkpoint that exists overrides the model to start from.
            given = read_given(replace(options, old_traineddata=None, append_index=None), stock)
            return replace(given, identity={}, imported=True)
        if parent and resuming and same_file(Path(parent), self.outputs.checkpoint):
            return replace(read_given(options, None), identity={})
        return read_given(options, parent)

    def _new(self, given: Given, found: Found, identity: dict[str, str]) -> tuple[RunState, Model]:
        options = replace(self.options, append_index=None) if given.imported else self.options
        alphabet = choose_alphabet(given, options, set(found.characters()), found.lacking)
        fits = functools.partial(require_memory, corpus=found.real, threads=self.workers.count)
        model, inherited = start_model(given, options, alphabet, fits)
        fine_tuning = given.parent is not None and options.append_index is None
        return RunState(identity, {}, given.imported, fine_tuning, inherited), model

    def _resumed(self, stored: Checkpoint, identity: dict[str, str]) -> tuple[RunState, Model]:
        path = self.outputs.checkpoint
        if not stored.arrays:
            raise TrainingError(
                f"{path}: it holds a model but no run. Rename it and give it to --continue_from."
            )
        with _sound_state(path):
            state = RunState.from_json(stored.state)
        changes = [
            f"\n  {what}: then {state.identity.get(what, 'not given')}; now {now}"
            for what, now in identity.items()
            if state.identity.get(what, now if state.imported else None) != now
        ]
        if changes:
            raise TrainingError(
                f"{path} belongs to a different run:{''.join(changes)}\nRepeat the earlier options "
                f"to resume it. To build on it, use --continue_from {path} with another "
                "--model_output; to start afresh, only another --model_output."
            )
        log.info("Resuming %s at line %s.", path, f"{state.lines:,}")
        return state, stored.model

    def _trainer(
        self,
        state: RunState,
        model: Model,
        lines: RunLines,
        found: Found,
        stored: Checkpoint | None,
        stop: threading.Event,
    ) -> Trainer:
        options, workers = self.options, self.workers
        if options.freeze_index is not None:
            surgery.lower_layers(model.network, options.freeze_index, "--freeze_index")
        share = rendered_share(options)
        limit = options.max_iterations
        if limit < 0:
            limit = round(-limit * len(lines.training or ()) / (1 - share))
        state.schedule.set_limit(limit or None, state.lines)
        if stored and state.schedule.is_over(state.lines):
            log.info("This run is complete. Raise --max_iterations to continue it.")
        state.options = options.described()
        engine = training_engine(
            model, workers, options.device, first_trained(options), options.bf16
        )
        judge = Judge(lines.evaluation, engine, workers, self.team)
        recipe = choose_recipe(options, state, model, judge.default_interval())
        optimiser = Optimiser(
            *(engine, model.network, recipe.layer_steps, recipe.decaying),
            *(options.momentum, options.adam_beta),
        )
        optimiser.restart(model.weights)
        tally = Tally()
        if stored:
            with _sound_state(self.outputs.checkpoint):
                optimiser.restore(stored.arrays, state.optimiser_steps)
                tally = Tally(stored.arrays["tally"]["recent"])
        stream = Stream(
            *(model.network, model.alphabet, options.seed, lines.training),
            *(found.generator, share),
            augment=options.augment and kernels_work(),
            shuffle=not options.sequential_training,
            rotate=options.randomly_rotate,
        )
        return Trainer(
            *(state, model, recipe, stream, engine, optimiser, tally, judge),
            *(self.outputs, workers, self.team, lambda event: None, stop),
        )

    def _conclude(self, trainer: Trainer, reporter: Reporter, finished: bool) -> TrainResult:
        state, outputs, best = trainer.state, self.outputs, trainer.state.best
        if best:
            outputs.write_model(trainer.chosen)
            if finished and trainer.evaluation is None:
                trainer.evaluation = trainer.judge.evaluate(trainer.chosen)
        if outputs.writes:
            reporter.write()
        if finished and best and state.start_cer is not None and best.cer >= state.start_cer:
            log.warning(
                "The result is no better than the start model on the eval lines: CER %.2f %% "
                "before, %.2f %% after. Keep the start model, or add lines, check them with "
                "`ocrtrain check --model`, or lower --learning_rate.",
                *(state.start_cer, best.cer),
            )
        return TrainResult(
            model=trainer.chosen,
            traineddata=outputs.traineddata,
            cer=best.cer if best else None,
            start_cer=state.start_cer,
            lines=state.lines,
            chosen_at=best.lines if best else 0,
            finished=finished,
            checkpoint=outputs.checkpoint,
            report=outputs.report,
        )


@contextlib.contextmanager
def _sound_state(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError) as error:
        raise MismatchError(
            f"{path}: its training state does not fit its model ({error!r}). Give it to "
            "--continue_from with another --model_output."
        ) from error
