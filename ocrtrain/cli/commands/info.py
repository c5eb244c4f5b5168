from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH

_LISTS = {"words": "lstm-word-dawg", "numbers": "lstm-number-dawg", "puncs": "lstm-punc-dawg"}
_SYMBOLS_SHOWN = 300


@flags.command("info")
@click.argument("file", type=PATH)
@click.option(
    "--list", "entries", type=click.Choice(list(_LISTS)), help="Print a model's dictionary instead."
)
@flags.as_json
def command(file: Path, entries: str | None, as_json: bool) -> None:
    """Check a file of ours or of Tesseract's, and say what it holds.

    \b
    Example:
      ocrtrain info out/mymodel.traineddata
    """
    from ocrtrain.jobs.info import describe_file
    from ocrtrain.stock_tools.starter import dictionary_entries
    from ocrtrain.tesseract.installed import find_model

    file = find_model(file)
    if entries:
        words = list(dictionary_entries(file, _LISTS[entries]))
        flags.print_json(words) if as_json else click.echo("\n".join(words))
    elif as_json:
        flags.print_json(describe_file(file))
    else:
        for key, value in describe_file(file).items():
            click.echo(f"{key.replace('_', ' ')}: {_shown(key, value)}")


def _shown(key: str, value: object) -> str:
    if isinstance(value, dict):
        return "".join(f"\n  {name}: {size:,} bytes" for name, size in value.items())
    if isinstance(value, list) and key == "layers":
        return "".join(f"\n  {index}  {layer}" for index, layer in enumerate(value))
    if isinstance(value, list):
        more = " ..." * (len(value) > _SYMBOLS_SHOWN)
        return f"{len(value):,}\n  {' '.join(value[:_SYMBOLS_SHOWN])}{more}"
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)
