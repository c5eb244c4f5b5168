from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("export")
@click.argument("model", type=PATH)
@click.option("--output", type=PATH, required=True, help="The .traineddata to write.")
@click.option("--int", "as_int", is_flag=True, help="About an eighth of the size, and faster.")
@click.option("--traineddata", type=PATH, help="The alphabet of an .lstm or stock checkpoint.")
@click.option(
    "--eval_listfile", type=PATH, metavar="SOURCE", help="Lines that show what converting costs."
)
@flags.threads
def command(model: Path, output: Path, **options: Any) -> None:
    """Write any model or checkpoint as a float or int .traineddata.

    \b
    Example:
      ocrtrain export out/serial.traineddata --int --output app/serial.traineddata
    """
    from ocrtrain.jobs.export import export

    size, is_int, before, after = export(model, output, **options)
    click.echo(f"{output}: {'an int' if is_int else 'a float'} model of {size:,} bytes.")
    if before and after:
        click.echo(
            f"On {before.lines:,} lines, CER goes from {before.cer:.2f} % to {after.cer:.2f} %, "
            f"and lines without an error from {before.line_accuracy:.1f} % to "
            f"{after.line_accuracy:.1f} %."
        )
