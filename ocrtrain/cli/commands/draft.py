from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("draft")
@click.argument("pages", type=PATH, nargs=-1, required=True)
@click.option(
    "--model", type=PATH, required=True, help="The model that writes the first transcription."
)
@click.option("--output", type=PATH, required=True, help="A new folder.")
@click.option(
    "--psm",
    type=click.Choice(["3", "4", "5", "6"]),
    default="3",
    help="Tesseract's page segmentation mode.",
)
def command(pages: tuple[Path, ...], model: Path, output: Path, psm: str) -> None:
    """Cut page scans into lines with a transcription to correct.

    Correct each NAME.draft.txt and rename it to NAME.gt.txt. Until then it is not trained on.

    \b
    Example:
      ocrtrain draft scans --model eng.traineddata --output my-lines
    """
    from ocrtrain.jobs.draft import draft

    count = draft(pages, model, output, int(psm))
    click.echo(
        f"{output}: {count:,} lines. Correct each NAME.draft.txt, then rename it to NAME.gt.txt."
    )
