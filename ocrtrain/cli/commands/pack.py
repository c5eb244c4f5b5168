from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("pack")
@click.argument("sources", type=PATH, nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--output", type=PATH, required=True, help="X.records, X.lstmf, or a new folder for PNG pairs."
)
@flags.char_map
@flags.accept_engine_output
@flags.threads
def command(sources: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Convert lines from pairs, lists, tables, pages, METS, zip, .records or .lstmf.

    \b
    Example:
      ocrtrain pack my-lines --output lines.records
    """
    from ocrtrain.cli.stages import StageDisplay
    from ocrtrain.jobs.pack import pack

    with StageDisplay() as display:
        count = pack(sources, output, on_page=display.on_page_cut, **options)
    click.echo(f"{output}: {count:,} lines.")
