from pathlib import Path

import click

from ocrtrain.cli import flags, text2image
from ocrtrain.cli.commands import charset, combine, eval, starter, train
from ocrtrain.cli.flags import PATH
from ocrtrain.cli.stock_flags import LEGACY_FILES, with_idle_flags, without_empty_values
from ocrtrain.errors import UsageError
from ocrtrain.version import __version__


@flags.command("merge_unicharsets")
@click.argument("files", type=PATH, nargs=-1, required=True, metavar="INPUT... OUTPUT")
def _merge_unicharsets(files: tuple[Path, ...]) -> None:
    """Write the union of some unicharsets, keeping the earlier ids."""
    from ocrtrain.stock_tools.starter import make_unicharset

    if len(files) < 2:
        raise UsageError("Give the unicharsets to merge, then the file to write.")
    click.echo(f"{files[-1]}: {make_unicharset(files[:-1], files[-1], 1):,} entries.")


TOOLS = {
    "lstmtraining": with_idle_flags(train.command, LEGACY_FILES),
    "lstmeval": with_idle_flags(eval.command, LEGACY_FILES),
    "combine_tessdata": combine.command,
    "combine_lang_model": with_idle_flags(starter.command, LEGACY_FILES),
    "unicharset_extractor": with_idle_flags(charset.command, LEGACY_FILES),
    "merge_unicharsets": _merge_unicharsets,
    "text2image": with_idle_flags(text2image.command, text2image.IDLE_FLAGS | LEGACY_FILES),
}


@click.command(
    "stock",
    hidden=True,
    add_help_option=False,
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
@click.argument("tool", type=click.Choice(list(TOOLS)))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(tool: str, arguments: tuple[str, ...]) -> None:
    """What the launchers of `shims` call: a command under its stock name."""
    if arguments in (("-v",), ("--version",)):
        click.echo(f"ocrtrain {__version__}")
        return
    with TOOLS[tool].make_context(tool, without_empty_values(TOOLS[tool], arguments)) as context:
        TOOLS[tool].invoke(context)
