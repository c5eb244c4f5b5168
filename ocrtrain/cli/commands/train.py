import contextlib
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ocrtrain.cli import flags
from ocrtrain.cli.stock_flags import IdleFlag, idle_flags
from ocrtrain.errors import TrainingError, UsageError
from ocrtrain.training.compiling import compiling_beside
from ocrtrain.training.setup.options import TrainOptions

if TYPE_CHECKING:
    from ocrtrain.training.run import TrainResult

_IDLE_FLAGS = {
    "net_mode": IdleFlag("the optimiser is always Muon with Adam"),
    "perfect_sample_delay": IdleFlag("every line is learnt from, which in a batch costs no more"),
    "reset_learning_rate": IdleFlag("--learning_rate is always obeyed", is_switch=True),
    "debug_network": IdleFlag("see the report and `ocrtrain info`", is_switch=True),
    "debug_float": IdleFlag(
        "every update is checked for values that are not finite", is_switch=True
    ),
}
_EXPORT_FLAGS = (
    "stop_training",
    "convert_to_int",
    "as_int",
    "continue_from",
    "traineddata",
    "model_output",
)

log = logging.getLogger(__name__)


@flags.command("train")
@flags.declared(TrainOptions)
@click.option("--debug_interval", default=0, help="-1 prints each line's truth and reading.")
@click.option(
    "--stop_training", is_flag=True, help="Only export --continue_from to the file --model_output."
)
@click.option("--convert_to_int", is_flag=True, help="With --stop_training, write an int model.")
@idle_flags(_IDLE_FLAGS)
@flags.legacy_flags
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Train or fine-tune a model, and write BASE.traineddata.

    The same command again resumes. All of lstmtraining's flags are accepted.

    \b
    Examples:
      ocrtrain train --train_listfile my-lines --model_output out/mymodel
      ocrtrain train --train_listfile my-lines --continue_from eng.traineddata --model_output out/m
    """
    if options["stop_training"]:
        _export(context, options)
        return
    del options["stop_training"]
    if options.pop("convert_to_int"):
        log.info(
            "--convert_to_int has no effect without --stop_training. --int trains an int model."
        )
    if (debug_interval := options.pop("debug_interval")) > 0:
        log.info("--debug_interval above 0 has no effect: there is no viewer. See the report.")
    if (options["append_index"] or 0) < 0:  # lstmtraining's way to leave it out
        options["append_index"] = None
    as_stock = context.info_name == "lstmtraining"
    if _is_first_rank():
        context.with_resource(compiling_beside(options["threads"]))
    result = train_with_display(options, every_line=debug_interval < 0, as_stock=as_stock)
    if not _is_first_rank():
        return
    if as_stock:
        rate = "eval error rate (CER)" if result.held_out else result.measure
        click.echo(f"Finished! Selected model with minimal {rate} = {result.cer:.3f}", err=True)
    click.echo(f"{result.traineddata}: {_outcome(result)}")
    click.echo(f"Report: {result.report}")


def _outcome(result: "TrainResult") -> str:
    if not result.chosen_at:
        return f"the start model, which was better: {result.measure} {result.cer:.2f} %."
    rates = f"{result.cer:.2f} %"
    if result.start_cer is not None:
        rates = f"{result.start_cer:.2f} % before, {rates} after"
    return f"{result.measure} {rates}, at line {result.chosen_at:,} of {result.lines:,}."


def train_with_display(
    options: dict[str, Any], every_line: bool = False, as_stock: bool = False
) -> "TrainResult":
    from ocrtrain.cli.progress import Display, Interruption
    from ocrtrain.cli.stages import StageDisplay
    from ocrtrain.training.events import Event
    from ocrtrain.training.run import train

    display = Display(every_line, as_stock)
    # Only the first rank hears events. The others must stay alive until it has saved.
    interruption = Interruption(is_saving=not _is_first_rank())

    def listen(event: Event) -> None:
        interruption.on_event(event)
        display(event)

    with contextlib.closing(display), interruption.installed(), StageDisplay() as stages:
        result = train(
            **options, on_event=listen, on_page=stages.on_page_cut, stop=interruption.stop
        )
    if not result.finished:
        raise TrainingError(
            f"Stopped at line {result.lines:,}, and saved in {result.checkpoint}. "
            "Run the same command again to resume."
        )
    return result


def _is_first_rank() -> bool:
    return os.environ.get("RANK", "0") == "0"


def _export(context: click.Context, options: dict[str, Any]) -> None:
    from ocrtrain.jobs.export import export

    if not options["continue_from"]:
        raise UsageError(
            "--stop_training needs --continue_from, the checkpoint or model to export."
        )
    given = (
        name for name in options if context.get_parameter_source(name) != ParameterSource.DEFAULT
    )
    if idle := [f"--{name}" for name in given if name not in (*_EXPORT_FLAGS, "old_traineddata")]:
        log.info("With --stop_training these have no effect: %s.", ", ".join(idle))
    if options["old_traineddata"]:
        log.info(
            "With --stop_training the alphabet comes from --traineddata, not --old_traineddata."
        )
    output = Path(options["model_output"])
    as_int = options["convert_to_int"] or options["as_int"] or None
    export(options["continue_from"], output, traineddata=options["traineddata"], as_int=as_int)
    click.echo(output)
