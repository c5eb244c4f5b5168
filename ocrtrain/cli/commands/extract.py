from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("extract")
@click.argument("file", type=PATH)
@click.argument("parts", type=PATH, nargs=-1, required=True)
def command(file: Path, parts: tuple[Path, ...]) -> None:
    """Copy components out of a .traineddata. Each suffix names one.

    \b
    Example:
      ocrtrain extract eng.traineddata eng.lstm eng.lstm-unicharset
    """
    from ocrtrain.stock_tools.combine import extract
    from ocrtrain.tesseract.installed import find_model

    extract(find_model(file), parts)
    click.echo("\n".join(map(str, parts)))
