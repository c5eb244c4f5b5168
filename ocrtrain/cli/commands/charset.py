from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("charset")
@click.argument("inputs", type=PATH, nargs=-1, required=True)
@click.option(
    "--output",
    "--output_unicharset",
    "output",
    type=PATH,
    default="unicharset",
    help="The unicharset to write.",
)
@click.option(
    "--norm_mode",
    type=click.IntRange(1, 3),
    default=1,
    help="1 graphemes, 2 code points with joiners, 3 code points.",
)
@flags.legacy_flags
def command(inputs: tuple[Path, ...], output: Path, norm_mode: int) -> None:
    """Make a unicharset from texts, box files, line sets, models and other unicharsets.

    \b
    Example:
      ocrtrain charset eng.traineddata my-text.txt --norm_mode 2 --output my.unicharset
    """
    from ocrtrain.stock_tools.starter import make_unicharset

    click.echo(f"{output}: {make_unicharset(inputs, output, norm_mode):,} entries.")
