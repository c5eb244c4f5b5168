from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("shims")
@click.argument("folder", type=PATH, metavar="DIR")
def command(folder: Path) -> None:
    """Write launchers under the names of Tesseract's training tools.

    Put DIR first on PATH, and existing scripts run on ocrtrain.

    \b
    Example:
      ocrtrain shims shims && export PATH="$PWD/shims:$PATH"
    """
    from ocrtrain.cli.commands.stock import TOOLS
    from ocrtrain.stock_tools.shims import write_launchers

    click.echo("\n".join(map(str, write_launchers(folder, TOOLS))))
