from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.jobs.read_options import ReadOptions
from ocrtrain.training.compiling import compiling_beside


@flags.command("read")
@click.argument("pages", type=PATH, nargs=-1, required=True)
@flags.declared(ReadOptions)
def command(pages: tuple[Path, ...], **options: Any) -> None:
    """From page scans to the book's text, a searchable PDF, ALTO, PAGE or hOCR.

    PAGES are PDFs, images, multi-page TIFFs or folders of them. Lines that you have corrected come
    out as you wrote them. The same command goes on after a stop.

    \b
    Example:
      ocrtrain read book.pdf --model out/book.traineddata --output out/book --format pdf
    """
    click.get_current_context().with_resource(compiling_beside(options["threads"]))
    from ocrtrain.cli.progress import Interruption
    from ocrtrain.cli.stages import StageDisplay
    from ocrtrain.jobs.read import read

    interruption = Interruption(is_saving=True)
    with StageDisplay() as display, interruption.installed():
        book = read(pages, on_event=display, stop=interruption.stop, **options)
    if not book.outputs:
        raise OcrtrainError("Stopped. The same command goes on from the last page read.")
    click.echo(book.summary())
    if book.failed:
        raise DataError(
            f"{len(book.failed):,} of {book.pages:,} pages could not be read; see above. They keep "
            "their places, without text."
        )
