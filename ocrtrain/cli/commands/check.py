from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import DataError

_SUSPECTS_SHOWN = 20


@flags.command("check")
@click.argument("sources", type=PATH, nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--eval_listfile",
    type=PATH,
    metavar="SOURCE",
    help="Also look for leaks and unseen characters here.",
)
@click.option("--model", type=PATH, help="Rank the lines whose text this model contradicts.")
@click.option(
    "--net_spec", help="The network that the lines must fit. Default: the model's, or tesstrain's."
)
@click.option("--report", type=PATH, help="Write an HTML page with the suspects' images.")
@flags.as_json
@flags.char_map
@flags.accept_engine_output
@flags.threads
def command(sources: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Audit lines before a run. The status is 1 if none is usable.

    \b
    Example:
      ocrtrain check my-lines --model eng.traineddata --report suspects.html
    """
    from ocrtrain.cli.stages import StageDisplay
    from ocrtrain.jobs.check import check

    with StageDisplay() as display:
        audit, suspects = check(sources, on_page=display.on_page_cut, **options)
    if as_json:
        keys = ("lines", "characters", "new_characters", "rare_characters", "invisible_characters")
        more = (
            "eval_lines",
            "eval_only_characters",
            "duplicates",
            "leaks",
            "cleaned",
            "light_on_dark",
        )
        found = {key: getattr(audit, key) for key in keys + more}
        found["rejected"] = [
            {"source": r.source, "reason": r.explanation(), "category": r.reason}
            for r in audit.rejected
        ]
        if options["model"]:
            found["suspects"] = [
                {k: v for k, v in s._asdict().items() if k != "line"} for s in suspects
            ]
        flags.print_json(found)
    else:
        click.echo(
            f"{audit.lines:,} usable lines, with {len(audit.characters):,} distinct characters."
        )
        for finding in audit.findings(everything=True):
            click.echo(finding)
        if options["model"]:
            click.echo(
                f"The model contradicts {len(suspects):,} lines. Likeliest wrong transcriptions:"
            )
        for suspect in suspects[:_SUSPECTS_SHOWN]:
            click.echo(
                f"  {suspect.source}\n    truth:   {suspect.truth}\n    reading: {suspect.reading}"
            )
    if not audit.lines:
        names = ", ".join(map(str, sources))
        raise DataError(
            f"{names}: there is no usable line. Each NAME.png needs its text in NAME.gt.txt."
        )
