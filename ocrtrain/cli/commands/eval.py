from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import UsageError

if TYPE_CHECKING:
    from ocrtrain.scoring.evaluation import Evaluation
    from ocrtrain.scoring.pages import PageEvaluation


@flags.command("eval")
@click.option(
    "--model",
    "models",
    type=PATH,
    required=True,
    multiple=True,
    help="A file, or an installed language such as frk. Give it twice to compare two.",
)
@click.option("--eval_listfile", type=PATH, metavar="SOURCE", help="The lines.")
@click.option(
    "--pages",
    type=PATH,
    metavar="SOURCE",
    help="Or whole pages, with PAGE or ALTO files or a NAME.gt.txt each.",
)
@click.option(
    "--psm",
    type=click.Choice(["3", "4", "5", "6", "11"]),
    help="Tesseract's page segmentation mode, with --pages. Default: 3.",
)
@click.option("--traineddata", type=PATH, help="The alphabet of an .lstm or stock checkpoint.")
@click.option("--report", type=PATH, help="Write an HTML page with the worst lines.")
@click.option("--verbosity", type=int, help="1 prints the lines with errors, 2 all lines.")
@flags.as_json
@flags.as_tesseract
@flags.char_map
@flags.accept_engine_output
@flags.max_image_mb
@flags.threads
@flags.legacy_flags
@click.pass_context
def command(
    context: click.Context,
    /,
    models: tuple[Path, ...],
    eval_listfile: Path | None,
    pages: Path | None,
    psm: str | None,
    verbosity: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a model on lines or whole pages with known text.

    Lines are read without the model's dictionaries. Pages are read by stock `tesseract`, so text
    that it misses or invents counts too.

    \b
    Examples:
      ocrtrain eval --model out/mymodel.traineddata --eval_listfile other-lines
      ocrtrain eval --model frk --model out/book.traineddata --pages other-pages
    """
    if len(models) > 2:
        raise UsageError("Give --model once, or twice to compare.")
    if pages and not eval_listfile:
        _eval_pages(models, pages, int(psm or 3), verbosity, as_json, **options)
    elif eval_listfile and not pages:
        if psm:
            raise UsageError("--psm is for --pages. Leave it out with --eval_listfile.")
        as_stock = context.info_name == "lstmeval"
        _eval_lines(models, eval_listfile, verbosity, as_json, as_stock, **options)
    else:
        raise UsageError("Give either --eval_listfile, for lines, or --pages.")


def _eval_lines(
    models: tuple[Path, ...],
    source: Path,
    verbosity: int | None,
    as_json: bool,
    as_stock: bool,
    **options: Any,
) -> None:
    from ocrtrain.cli.stages import StageDisplay
    from ocrtrain.jobs.evaluate import evaluate_all

    with StageDisplay() as display:
        results = evaluate_all(models, source, on_page=display.on_page_cut, **options)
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
        click.echo(_verdict(models, comparison))


def _eval_pages(
    models: tuple[Path, ...],
    source: Path,
    psm: int,
    verbosity: int | None,
    as_json: bool,
    *,
    traineddata: Path | None,
    char_map: Path | None,
    accept_engine_output: bool,
    threads: int | None,
    **line_options: Any,
) -> None:
    from ocrtrain.cli.stages import StageDisplay
    from ocrtrain.formats.models import load_model
    from ocrtrain.jobs.evaluate_pages import evaluate_pages
    from ocrtrain.runtime.progress import Stage
    from ocrtrain.tesseract.installed import find_model

    if given := [name for name, value in line_options.items() if value is not None]:
        raise UsageError(f"--{given[0]} is for --eval_listfile. Leave it out with --pages.")
    files = [find_model(model) for model in models]
    loaded = [load_model(file, find_model(traineddata)) if traineddata else file for file in files]
    with StageDisplay() as display:
        results = [
            evaluate_pages(
                model,
                source,
                char_map=char_map,
                accept_engine_output=accept_engine_output,
                threads=threads,
                psm=psm,
                on_page=lambda done, total: display(Stage("Reading", done, total, "pages")),
            )
            for model in loaded
        ]
    comparison = _compare_pages(*results) if len(results) == 2 else None
    for model, result in zip(models, results, strict=True):
        if comparison and not as_json:
            click.echo(model)
        for page, score in result.scores.items():
            if (verbosity or 0) > 1 or (verbosity == 1 and score.edits):
                click.echo(f"{page}: {_page_rates(type(result)({page: score}))}", err=as_json)
        if not as_json:
            counts = f"on {result.pages:,} pages; {result.skipped:,} skipped"
            click.echo(f"{_page_rates(result)}, {counts}")
    if as_json:
        first, last = _pages_as_json(results[0]), _pages_as_json(results[-1])
        flags.print_json(
            last | ({"baseline": first, "comparison": comparison} if comparison else {})
        )
    elif comparison:
        click.echo(_verdict(models, comparison))


def _page_rates(result: "PageEvaluation") -> str:
    return (
        f"CER {result.cer:.2f} % (misread {result.misread:.2f}, missed {result.missed:.2f}, "
        f"invented {result.invented:.2f}), WER {result.wer:.2f} %"
    )


def _pages_as_json(result: "PageEvaluation") -> dict[str, Any]:
    keys = ("pages", "skipped", "characters", "cer", "wer", "misread", "missed", "invented")
    return {key: getattr(result, key) for key in keys}


def _verdict(models: tuple[Path, ...], comparison: dict[str, Any]) -> str:
    (low, high), difference = comparison["interval"], comparison["cer_difference"]
    better = f"{models[difference < 0]} is better"
    return (
        f"The second's CER differs by {difference:+.2f} (95 %: {low:+.2f} to {high:+.2f}). "
        f"{better if comparison['significant'] else 'That is within noise'}."
    )


def _print_lines(result: "Evaluation", verbosity: int, to_stderr: bool) -> None:
    for score in result.scores:
        if verbosity > 1 or (verbosity == 1 and score.edits):
            click.echo(f"Truth:{score.truth}\nOCR  :{score.reading}", err=to_stderr)


def _summary(result: "Evaluation") -> str:
    low, high = result.cer_interval
    rows = [
        f"CER {result.cer:.2f} % (95 %: {low:.2f} to {high:.2f}), WER {result.wer:.2f} %, "
        f"on {result.lines:,} lines; {result.skipped:,} skipped",
        f"Lines without an error: {result.line_accuracy:.1f} %",
    ]
    if confusions := result.confusions():
        rows.append("Commonest confusions, truth -> reading:")
        rows += [f"  {times:5}  {truth!r} -> {reading!r}" for truth, reading, times in confusions]
    return "\n".join([*rows, f"BCER eval={result.bcer:.3f}, BWER eval={result.bwer:.3f}"])


def _as_json(result: "Evaluation") -> dict[str, Any]:
    keys = ("lines", "skipped", "cer", "wer", "line_accuracy", "bcer", "bwer", "cer_interval")
    confusions = [confusion._asdict() for confusion in result.confusions()]
    return {key: getattr(result, key) for key in keys} | {"confusions": confusions}


def _compare(first: "Evaluation", second: "Evaluation") -> dict[str, Any]:
    return _difference(
        [score.edits for score in first.scores],
        [score.edits for score in second.scores],
        [len(score.truth) for score in first.scores],
    )


def _compare_pages(first: "PageEvaluation", second: "PageEvaluation") -> dict[str, Any] | None:
    """On the pages that both have read."""
    if not (shared := [page for page in first.scores if page in second.scores]):
        return None
    return _difference(
        [first.scores[page].edits for page in shared],
        [second.scores[page].edits for page in shared],
        [first.scores[page].characters for page in shared],
    )


def _difference(first: list[int], second: list[int], lengths: list[int]) -> dict[str, Any]:
    from ocrtrain.scoring.rates import estimate_difference

    value, low, high = estimate_difference(first, second, lengths)
    return {"cer_difference": value, "interval": [low, high], "significant": low > 0 or high < 0}
