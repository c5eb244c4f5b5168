import re
from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH


def _features(_: click.Context, __: click.Parameter, value: str | None) -> dict[str, int]:
    features = {}
    for word in (value or "").replace(",", " ").split():
        if not (match := re.fullmatch(r"([+-]?)(\w{4})(?:=(\d{1,3}))?", word, re.ASCII)):
            raise click.BadParameter(f"{word!r} is not like smcp, -liga or salt=2.")
        features[match[2]] = int(match[3] or match[1] != "-")
    return features


@flags.command("render")
@click.option("--text", type=PATH, help="Text to render, line by line. Long lines are wrapped.")
@click.option(
    "--lang",
    help="Compose lines: eng, deu, hin, ara, a langdata folder, a word list or a .traineddata.",
)
@flags.font
@click.option("--output", type=PATH, help="X.records, X.lstmf, or a new folder for PNG pairs.")
@click.option("--preview", type=PATH, help="Write a PNG of the first lines.")
@click.option("--lines", type=int, help="Default: each line of --text once; 10,000 for --lang.")
@click.option(
    "--line_length", default=70, help="The most characters in a line. CJK ones count double."
)
@click.option("--seed", default=0, help="The same seed gives the same lines.")
@click.option("--clean", is_flag=True, help="No degradation, and no random styling.")
@click.option("--size", type=float, help="Pixels to the em. Default: 30 to 52; clean, 40.")
@click.option("--letter_spacing", type=float, help="Extra ems between letters.")
@click.option("--word_spacing", type=float, help="Extra ems between words.")
@click.option("--bold", type=float, help="Synthetic bold in ems, such as 0.02.")
@click.option("--slant", type=float, help="Synthetic slant, such as 0.2.")
@click.option("--features", callback=_features, help="OpenType features, such as onum,-liga.")
@click.option("--vertical", is_flag=True, help="Top to bottom, for a *_vert model.")
@flags.threads
def command(output: Path | None, **options: Any) -> None:
    """Render text in fonts as lines that look scanned.

    \b
    Example:
      ocrtrain render --lang eng --font "DejaVu Serif" --lines 2000 --output lines.records
    """
    from ocrtrain.jobs.render import render

    count = render(output, processes=True, **options)
    click.echo(f"{output or options['preview']}: {count:,} lines.")
