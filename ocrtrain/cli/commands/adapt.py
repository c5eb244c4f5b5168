from pathlib import Path
from typing import Any

import click

from ocrtrain.adapting.events import RoundDone
from ocrtrain.adapting.options import AdaptOptions
from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import DataError, TrainingError
from ocrtrain.training.compiling import compiling_beside


@flags.command("adapt")
@click.argument("pages", type=PATH, nargs=-1, required=True)
@flags.declared(AdaptOptions)
def command(pages: tuple[Path, ...], **options: Any) -> None:
    """From page scans to a model that reads that book.

    PAGES are PDFs, images, multi-page TIFFs or folders of them. It learns from the book's text,
    from lines that you have corrected, and from its own sure readings. The same command again
    resumes, and takes up new corrections.

    \b
    Example:
      ocrtrain adapt book.pdf --model_output out/book --format txt --format pdf
    """
    click.get_current_context().with_resource(compiling_beside(options["threads"]))
    from ocrtrain.adapting.run import adapt
    from ocrtrain.cli.progress import Interruption
    from ocrtrain.cli.stages import StageDisplay

    interruption = Interruption(is_saving=True)
    with StageDisplay() as display, interruption.installed():

        def show(event: object) -> None:
            display(event)
            if isinstance(event, RoundDone) and event.cer_after is not None:
                click.echo(f"Round {event.number}: held-back CER {event.cer_after:.2f} %", err=True)

        result = adapt(pages, on_event=show, stop=interruption.stop, **options)
    if not result.finished:
        raise TrainingError(" ".join(result.summary()))
    click.echo("\n".join([*result.summary(), f"Report: {result.report}"]))
    if result.failed_pages:
        raise DataError(
            f"{len(result.failed_pages):,} of the pages could not be read; see above. The model "
            "has learnt from the others."
        )
