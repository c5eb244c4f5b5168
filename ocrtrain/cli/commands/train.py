import contextlib
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import TrainingError, UsageError

if TYPE_CHECKING:
    from ocrtrain.training.run import TrainResult

_WITHOUT_EFFECT = {
    "net_mode": "the optimiser is always Muon with Adam",
    "perfect_sample_delay": "every line is learnt from, which in a batch costs no more",
    "reset_learning_rate": "--learning_rate is always obeyed",
    "debug_network": "see the report and `ocrtrain info`",
    "debug_float": "every update is checked for values that are not finite",
}
_EXPORT_FLAGS = ("stop_training", "convert_to_int", "continue_from", "traineddata", "model_output")

log = logging.getLogger(__name__)


@flags.command("train")
@click.option(
    "--train_listfile",
    type=PATH,
    metavar="SOURCE",
    help="The lines: a folder, list, .records, .lstmf or XML.",
)
@click.option(
    "--model_output",
    metavar="BASE",
    default="lstmtrain",
    help="The start of the names of all results.",
)
@click.option(
    "--eval_listfile", type=PATH, metavar="SOURCE", help="Lines by which the best model is chosen."
)
@click.option(
    "--holdout/--no_holdout",
    default=True,
    help="Without --eval_listfile, set 5 % of the lines aside.",
)
@click.option(
    "--max_iterations", default=0, help="Lines to train on. 0: until no better. -n: n passes."
)
@click.option(
    "--target_error_rate", type=float, help="Stop when the eval CER, in percent, is this low."
)
@click.option(
    "--continue_from",
    type=PATH,
    metavar="MODEL",
    help="A .traineddata, .lstm or checkpoint to fine-tune.",
)
@click.option("--old_traineddata", type=PATH, help="The alphabet of an .lstm or stock checkpoint.")
@click.option(
    "--traineddata", type=PATH, help="The alphabet to train towards, with its dictionaries."
)
@click.option(
    "-U", "--U", "--unicharset", "unicharset", type=PATH, help="The same, as a bare unicharset."
)
@click.option("--script_dir", type=PATH, help="The folder of radical-stroke.txt, for coding Han.")
@click.option("--wordlist", type=PATH, help="Words for the model's dictionary.")
@click.option("--net_spec", help="The network in VGSL. Default: tesstrain's.")
@click.option(
    "--append_index", default=-1, help="Keep the layers up to this one, and put --net_spec on top."
)
@click.option("--freeze_index", type=int, help="Leave the layers up to this one unchanged.")
@click.option("--text", type=PATH, help="Render lines from this text while training.")
@click.option("--lang", help="Render lines in this language, as `ocrtrain render` does.")
@flags.font
@click.option(
    "--rehearse", is_flag=True, help="Mix in rendered lines of the start model's own language."
)
@click.option("--rendered_share", type=float, help="The share of rendered lines among real ones.")
@click.option("--vertical", is_flag=True, help="Render top to bottom, for a *_vert model.")
@click.option(
    "--learning_rate", type=float, help="Default: 0.002 from scratch, 0.0001 to fine-tune."
)
@click.option("--momentum", type=float, help="Default: 0.85.")
@click.option("--adam_beta", type=float, help="Default: 0.99.")
@click.option(
    "--weight_range", type=float, help="Start uniform in this range. Default: scaled to each layer."
)
@click.option("--batch_size", type=int, help="Lines per update. Default: 8, on a GPU 64.")
@click.option("--augment/--no_augment", default=True, help="Vary the images at random.")
@click.option("--exact_gradients", is_flag=True, help="Do not sample the small ones. Slower.")
@click.option("--sequential_training", is_flag=True, help="Take the lines in order.")
@click.option("--randomly_rotate", is_flag=True, help="Turn half the lines upside down.")
@click.option("--eval_interval", type=int, help="Lines between evaluations.")
@click.option("--seed", default=0, help="Same seed, options and threads give the same model.")
@click.option("--device", default="cpu", help="cpu, cuda, cuda:N, mps or torch-cpu.")
@click.option("--bf16", is_flag=True, help="Train in bfloat16 on a torch device.")
@flags.threads
@flags.max_image_mb
@flags.char_map
@click.option("--debug_interval", default=0, help="-1 prints each line's truth and reading.")
@click.option(
    "--stop_training", is_flag=True, help="Only export --continue_from to the file --model_output."
)
@click.option("--convert_to_int", is_flag=True, help="With --stop_training, write an int model.")
@flags.without_effect(
    _WITHOUT_EFFECT, switches=("reset_learning_rate", "debug_network", "debug_float")
)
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
        log.info("--convert_to_int has no effect without --stop_training.")
    if (debug_interval := options.pop("debug_interval")) > 0:
        log.info("--debug_interval above 0 has no effect: there is no viewer. See the report.")
    if options["append_index"] < 0:
        options["append_index"] = None
    as_stock = context.info_name == "lstmtraining"
    result = train_with_display(options, every_line=debug_interval < 0, as_stock=as_stock)
    if os.environ.get("RANK", "0") != "0":
        return
    if as_stock:
        click.echo(
            f"Finished! Selected model with minimal eval error rate (CER) = {result.cer:.3f}",
            err=True,
        )
    before = "" if result.start_cer is None else f"{result.start_cer:.2f} % before, "
    after = " after" if before else ""
    click.echo(
        f"{result.traineddata}: eval CER {before}{result.cer:.2f} %{after}, "
        f"at line {result.chosen_at:,} of {result.lines:,}."
    )
    click.echo(f"Report: {result.report}")


def train_with_display(
    options: dict[str, Any], every_line: bool = False, as_stock: bool = False
) -> "TrainResult":
    from ocrtrain.cli.progress import Display, Interruption
    from ocrtrain.training.events import Event
    from ocrtrain.training.run import train

    display, interruption = Display(every_line, as_stock), Interruption()

    def listen(event: Event) -> None:
        interruption.on_event(event)
        display(event)

    with contextlib.closing(display), interruption.installed():
        result = train(**options, on_event=listen, stop=interruption.stop)
    if not result.finished:
        raise TrainingError(
            f"Stopped at line {result.lines:,}, and saved in {result.checkpoint}. "
            "Run the same command again to resume."
        )
    return result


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
    export(options["continue_from"], output, options["traineddata"], options["convert_to_int"])
    click.echo(output)
