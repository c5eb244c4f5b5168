from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import OcrtrainError


@flags.command("recognize")
@click.argument("images", type=PATH, nargs=-1, required=True)
@click.option(
    "--model", type=PATH, required=True, help="A .traineddata, .lstm, checkpoint or language."
)
@click.option("--traineddata", type=PATH, help="The alphabet of an .lstm or stock checkpoint.")
@flags.as_json
@flags.as_tesseract
@flags.threads
def command(
    images: tuple[Path, ...],
    model: Path,
    traineddata: Path | None,
    as_json: bool,
    as_tesseract: str | None,
    threads: int | None,
) -> None:
    """Print one line of text, or one JSON object, per line image.

    An image that cannot be read gives an empty line, a message, and in the end status 1.

    \b
    Example:
      ocrtrain recognize --model out/mymodel.traineddata line1.png line2.png
    """
    from ocrtrain.jobs.recognize import read_each
    from ocrtrain.recognition.recogniser import runnable_model

    failures = 0
    results = read_each(runnable_model(model, traineddata), images, threads, as_tesseract)
    for image, result in zip(images, results, strict=True):
        if isinstance(result, OcrtrainError):
            failures += 1
            click.echo(f"Error: {result}", err=True)
            record: dict[str, object] = {"text": "", "error": str(result)}
        else:
            characters = [character._asdict() for character in result.characters]
            record = {
                "text": result.text,
                "confidence": result.confidence,
                "characters": characters,
            }
        if as_json:
            flags.print_json({"image": str(image), **record})
        else:
            click.echo(record["text"])
    if failures:
        raise OcrtrainError(f"{failures} of {len(images)} images could not be read.")
