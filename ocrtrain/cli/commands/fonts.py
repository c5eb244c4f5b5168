from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


@flags.command("fonts")
@click.argument("names", nargs=-1, metavar="[PATH_OR_NAME]...")
@click.option("--text", type=PATH, help="Show how much of this text each font can draw.")
@click.option("--lang", help="The same for a language.")
@flags.as_json
def command(names: tuple[str, ...], text: Path | None, lang: str | None, as_json: bool) -> None:
    """List the installed or named fonts, best coverage first.

    \b
    Example:
      ocrtrain fonts --lang hin
    """
    from ocrtrain.jobs.fonts import font_coverage

    fonts = font_coverage(names, text, lang)
    if as_json:
        flags.print_json(fonts)
        return
    for font in fonts:
        share = f"{font['coverage']:6.2f} %  " if text or lang else ""
        missing = font["missing"]
        lacks = f"  lacks {' '.join(missing[:12])}{' ...' * (len(missing) > 12)}" if missing else ""
        click.echo(f"{share}{font['name']}  ({font['path']}){lacks}")
