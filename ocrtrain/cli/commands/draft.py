from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import DataError


@flags.command("draft")
@click.argument("pages", type=PATH, nargs=-1, required=True)
@click.option(
    "--model",
    type=PATH,
    help="A file, print, an installed language, or A+B for two scripts. Default: the best.",
)
@click.option("--output", type=PATH, required=True, help="A new folder, or one of lines to add to.")
@click.option(
    "--text", type=PATH, help="The book's text, or a folder of texts. Sure lines get it as truth."
)
@click.option("--text_layer", is_flag=True, help="Take that text from the PDF. It may be old OCR.")
@click.option("--page_range", metavar="RANGE", help="Such as 1-20,25,40-. Default: every page.")
@click.option(
    "--psm",
    type=click.Choice(["3", "4", "5", "6"]),
    default="3",
    help="Tesseract's page segmentation mode.",
)
@flags.threads
def command(
    pages: tuple[Path, ...], model: Path | None, output: Path, psm: str, **options: Any
) -> None:
    """Cut page scans into lines with a transcription to correct.

    PAGES are PDFs, images, multi-page TIFFs or folders of them. Correct the lines with `ocrtrain
    review`, or correct each NAME.draft.txt and rename it to NAME.gt.txt. Until then it is not
    trained on. A page that cannot be read gives a message, and in the end status 1.

    \b
    Example:
      ocrtrain draft book.pdf --output my-lines
    """
    from ocrtrain.cli.stages import StageDisplay
    from ocrtrain.jobs.draft import draft

    with StageDisplay() as display:
        summary = draft(pages, model, output, psm=int(psm), on_event=display, **options)
    if summary.skipped:
        click.echo(
            f"Pages that the folder had already, and whose drafts stay: {summary.skipped:,}.",
            err=True,
        )
    aligned = f" {summary.aligned:,} have their truth from the text." if summary.aligned else ""
    if output.is_dir():
        click.echo(
            f"{output}: {summary.lines:,} lines.{aligned} Run `ocrtrain review` on the folder, or "
            "correct each NAME.draft.txt and rename it to NAME.gt.txt."
        )
    else:
        click.echo(f"{output}: {summary.aligned:,} lines with their truth from the text.")
    if failed := len(summary.failed):
        raise DataError(
            f"{failed:,} of {failed + summary.pages:,} pages could not be read; see above. The "
            "others are done, and the same command tries only these again."
        )
