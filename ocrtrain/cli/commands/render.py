from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.rendering.options import RenderOptions


@flags.command("render")
@flags.declared(RenderOptions)
def command(**options: Any) -> None:
    """Render text in fonts as lines that look scanned.

    \b
    Example:
      ocrtrain render --lang eng --font "DejaVu Serif" --lines 2000 --output lines.records
    """
    from ocrtrain.jobs.render import render

    count = render(processes=True, **options)
    click.echo(f"{options['output'] or options['preview']}: {count:,} lines.")
