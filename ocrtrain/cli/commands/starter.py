from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH

# Scripts pass empty strings for lists that they do not have.
_OPTIONAL_PATH = click.Path(readable=False)


@flags.command("starter")
@click.option("--input_unicharset", type=PATH, required=True, help="From `ocrtrain charset`.")
@click.option("--lang", required=True, help="The model's name.")
@click.option("--output_dir", type=PATH, default=".", help="Gets LANG/LANG.traineddata.")
@click.option("--words", type=_OPTIONAL_PATH, help="A word list.")
@click.option(
    "--numbers", type=_OPTIONAL_PATH, help="Number patterns, with a space for each digit."
)
@click.option(
    "--puncs", type=_OPTIONAL_PATH, help="Punctuation patterns, with a space for the word."
)
@click.option(
    "--script_dir", type=PATH, help="The folder of radical-stroke.txt and LANG/LANG.config."
)
@click.option("--version_str", "version", default="", help="The text of the version component.")
@click.option(
    "--lang_is_rtl", "right_to_left", is_flag=True, help="Reverse the punctuation patterns."
)
@click.option("--pass_through_recoder", is_flag=True, help="One output per entry.")
@flags.legacy_flags
def command(input_unicharset: Path, lang: str, output_dir: Path, **options: Any) -> None:
    """Make a starter .traineddata: alphabet and dictionaries, but no network.

    \b
    Example:
      ocrtrain starter --input_unicharset my.unicharset --words my.wordlist --lang mymodel
    """
    from ocrtrain.formats.tesseract.dictionaries import NUMBERS, PUNCTUATION, WORDS
    from ocrtrain.stock_tools.starter import make_starter

    names = {
        WORDS: options.pop("words"),
        NUMBERS: options.pop("numbers"),
        PUNCTUATION: options.pop("puncs"),
    }
    lists = {suffix: Path(name) if name else None for suffix, name in names.items()}
    options["lists_may_be_missing"] = click.get_current_context().info_name == "combine_lang_model"
    click.echo(make_starter(input_unicharset, output_dir, lang, lists, **options))
