from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import UsageError

if TYPE_CHECKING:
    from ocrtrain.scoring.evaluation import Evaluation


@flags.command("eval")
@click.option(
    "--model",
    "models",
    type=PATH,
    required=True,
    multiple=True,
    help="Give it twice to compare two.",
)
@click.option("--eval_listfile", type=PATH, required=True, metavar="SOURCE", help="The lines.")
@click.option("--traineddata", type=PATH, help="The alphabet of an .lstm or stock checkpoint.")
@click.option("--report", type=PATH, help="Write an HTML page with the worst lines.")
@click.option("--verbosity", type=int, help="1 prints the lines with errors, 2 all lines.")
@flags.as_json
@flags.as_tesseract
@flags.char_map
@flags.max_image_mb
@flags.threads
@flags.legacy_flags
@click.pass_context
def command(
    context: click.Context,
    /,
    models: tuple[Path, ...],
    eval_listfile: Path,
    verbosity: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a model on lines with known text, without its dictionaries.

    \b
    Example:
      ocrtrain eval --model out/mymodel.traineddata --eval_listfile other-lines
    """
    from ocrtrain.jobs.evaluate import evaluate_all

    if len(models) > 2:
        raise UsageError("Give --model once, or twice to compare.")
    as_stock = context.info_name == "lstmeval"
    results = evaluate_all(models, eval_listfile, **options)
    for result in results:
        _print_lines(
            result, int(as_stock) if verbosity is None else verbosity, to_stderr=as_json or as_stock
        )
    comparison = _compare(*results) if len(results) == 2 else None
    if as_json:
        extra = {"baseline": _as_json(results[0]), "comparison": comparison} if comparison else {}
        flags.print_json(_as_json(results[-1]) | extra)
        return
    for model, result in zip(models, results, strict=True):
        click.echo((f"{model}\n" if comparison else "") + _summary(result), err=as_stock)
    if comparison:
        (low, high), difference = comparison["interval"], comparison["cer_difference"]
        verdict = (
            f"{models[difference < 0]} is better"
            if comparison["significant"]
            else "That is within noise"
        )
        click.echo(
            f"The second's CER differs by {difference:+.2f} (95 %: {low:+.2f} to {high:+.2f}). "
            f"{verdict}."
        )


def _print_lines(result: "Evaluation", verbosity: int, to_stderr: bool) -> None:
    for score in result.scores:
        if verbosity > 1 or (verbosity == 1 and score.edits):
            click.echo(f"Truth:{score.truth}\nOCR  :{score.reading}", err=to_stderr)


def _summary(result: "Evaluation") -> str:
    low, high = result.cer_interval
    rows = [
        f"CER {result.cer:.2f} % (95 %: {low:.2f} to {high:.2f}), WER {result.wer:.2f} %, "
        f"on {result.lines:,} lines; {result.skipped:,} skipped"
    ]
    if confusions := result.confusions():
        rows.append("Commonest confusions, truth -> reading:")
        rows += [f"  {times:5}  {truth!r} -> {reading!r}" for truth, reading, times in confusions]
    return "\n".join([*rows, f"BCER eval={result.bcer:.3f}, BWER eval={result.bwer:.3f}"])


def _as_json(result: "Evaluation") -> dict[str, Any]:
    keys = ("lines", "skipped", "cer", "wer", "bcer", "bwer", "cer_interval")
    confusions = [confusion._asdict() for confusion in result.confusions()]
    return {key: getattr(result, key) for key in keys} | {"confusions": confusions}


def _compare(first: "Evaluation", second: "Evaluation") -> dict[str, Any]:
    from ocrtrain.scoring.rates import estimate_difference

    edits = ([score.edits for score in result.scores] for result in (first, second))
    value, low, high = estimate_difference(
        next(edits), next(edits), [len(s.truth) for s in first.scores]
    )
    return {"cer_difference": value, "interval": [low, high], "significant": low > 0 or high < 0}
