import contextlib
import time
import webbrowser
from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("review")
@click.argument("folder", type=PATH, metavar="DIR")
@click.option(
    "--model",
    type=PATH,
    help="Marks doubtful characters, finds slips, and is what training starts from. "
    "Default: the model that `draft` or `adapt` began with.",
)
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8470, or the next free one.")
@click.option("--no_browser", is_flag=True, help="Print the address, but do not open it.")
@click.option(
    "--next",
    "count",
    type=click.IntRange(1),
    metavar="N",
    help="Serve nothing; print the N line images most worth correcting.",
)
def command(
    folder: Path, model: Path | None, port: int | None, no_browser: bool, count: int | None
) -> None:
    """Correct a folder's lines in the browser, the most useful ones first.

    \b
    Example:
      ocrtrain review my-lines --model frk
    """
    from ocrtrain.review.next_lines import next_lines
    from ocrtrain.review.server import serving

    if count:
        if model:
            click.echo(
                "--model has no effect with --next: the order comes from the drafts.", err=True
            )
        for image in next_lines(folder, count):
            click.echo(image)
        return
    with serving(folder, model, port) as address, contextlib.suppress(KeyboardInterrupt):
        click.echo(address)
        click.echo("Correct the lines at that address. Ctrl-C ends the server.", err=True)
        if not no_browser:
            webbrowser.open(address)
        while True:
            time.sleep(3600)
