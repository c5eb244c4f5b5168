from pathlib import Path

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import UsageError

# The least and most arguments of each of combine_tessdata's forms.
_FORMS = {
    "": (1, 1),
    "e": (2, 1000),
    "u": (2, 2),
    "o": (2, 1000),
    "c": (1, 1),
    "d": (1, 1),
    "l": (1, 1),
    "dl": (1, 1),
}


@flags.command("combine")
@click.argument("arguments", nargs=-1, required=True, metavar="PART...")
@click.option("--output", type=PATH, help="The .traineddata to write.")
@click.option("--base", type=PATH, help="A .traineddata that supplies the other components.")
@click.option("-e", is_flag=True, help="FILE PART...: extract.")
@click.option("-u", is_flag=True, help="FILE PREFIX: unpack everything.")
@click.option("-o", is_flag=True, help="FILE PART...: replace in place.")
@click.option("-c", is_flag=True, help="FILE: convert to an int model in place.")
@click.option("-d", is_flag=True, help="FILE: list the components.")
@click.option("-l", is_flag=True, help="FILE: describe the network.")
def command(
    arguments: tuple[str, ...], output: Path | None, base: Path | None, **letters: bool
) -> None:
    """Check components and put them into a .traineddata.

    It also takes the forms of combine_tessdata, including PREFIX alone to pack PREFIX.*.

    \b
    Example:
      ocrtrain combine new.lstm --base eng.traineddata --output new.traineddata
    """
    from ocrtrain.jobs.info import describe_file
    from ocrtrain.stock_tools import combine as components
    from ocrtrain.tesseract.installed import find_model

    form = "".join(sorted(letter for letter, given in letters.items() if given))
    file, *parts = paths = [Path(argument) for argument in arguments]
    if output and not form:
        components.combine(paths, output, base and find_model(base))
        click.echo(output)
        return
    least, most = _FORMS.get(form, (0, 0))
    if output or base or not least <= len(arguments) <= most:
        raise UsageError(
            "Give PART... --output FILE, or one of the forms that `ocrtrain combine --help` lists."
        )
    if form not in ("", "o", "c"):  # Those write to FILE, which must not mean an installed model.
        file = find_model(file)
    if form == "":
        file = components.pack_prefix(arguments[0])
    elif form == "e":
        components.extract(file, parts)
    elif form == "u":
        components.unpack(file, arguments[1])
    elif form == "o":
        components.combine(parts, file, file)
    elif form == "c":
        components.convert_to_int(file)
    if form != "l":
        click.echo("\n".join(components.directory(file)))
    if "l" in form:
        facts = describe_file(file)
        click.echo(
            f"LSTM: network={facts.get('spec', 'none')}, int_mode={int(facts.get('int', 0))}"
        )
