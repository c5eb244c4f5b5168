from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.training.compiling import compiling_beside


@flags.command("demo")
@click.option("--output", type=PATH, default="ocrtrain-demo", help="The folder for the results.")
@click.option("--max_iterations", type=click.IntRange(1), default=8000, help="Lines to train on.")
@flags.threads
def command(output: Path, max_iterations: int, threads: int | None) -> None:
    """Render English, train on it, evaluate, and read a line back. Needs no downloads.

    \b
    Example:
      ocrtrain demo --output ocrtrain-demo
    """
    click.get_current_context().with_resource(compiling_beside(threads))
    from ocrtrain.cli.commands.train import train_with_display
    from ocrtrain.jobs.demo import prepare_demo
    from ocrtrain.jobs.recognize import recognize

    click.echo("Rendering English in the DejaVu fonts, and training on it.", err=True)
    options, image, truth = prepare_demo(output)
    result = train_with_display(options | {"max_iterations": max_iterations, "threads": threads})
    click.echo(f"{result.traineddata}: eval CER {result.cer:.2f} %.\nReport: {result.report}")
    click.echo(
        f"{image} says: {truth}\nThe model reads: {recognize(result.traineddata, [image])[0].text}"
    )
    click.echo(f'Try: tesseract "{image}" stdout --tessdata-dir "{output}" -l demo --psm 7')
