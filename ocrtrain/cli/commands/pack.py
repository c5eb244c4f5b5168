from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("pack")
@click.argument("sources", type=PATH, nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--output", type=PATH, required=True, help="X.records, X.lstmf, or a new folder for PNG pairs."
)
@flags.char_map
@flags.threads
def command(
    sources: tuple[Path, ...], output: Path, char_map: Path | None, threads: int | None
) -> None:
    """Convert lines from pairs, lists, tables, pages, METS, zip, .records or .lstmf.

    \b
    Example:
      ocrtrain pack my-lines --output lines.records
    """
    from ocrtrain.jobs.pack import pack

    click.echo(f"{output}: {pack(sources, output, char_map=char_map, threads=threads):,} lines.")
