from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.errors import UsageError

_DEGRADATION = ("rotate_image", "distort_image", "white_noise", "smooth_noise", "blur", "invert")
_LEGACY = (
    "render_ngrams",
    "output_word_boxes",
    "only_extract_font_properties",
    "bidirectional_rotation",
)
_SWITCHES = (*_DEGRADATION, *_LEGACY, "strip_unrenderable_words", "render_per_font", "ligatures")
_WITHOUT_EFFECT = {
    **dict.fromkeys((*_DEGRADATION, "exposure"), "--degrade_image varies all damage at random"),
    **dict.fromkeys(
        (*_LEGACY, "unicharset_file", "box_padding"), "only LSTM training data is made"
    ),
    **dict.fromkeys(
        ("underline_start_prob", "underline_continuation_prob"), "nothing is underlined"
    ),
    "strip_unrenderable_words": "such words are always left out, and reported",
    "render_per_font": "--find_fonts only lists the fonts",
    "ligatures": "the font's own ligatures are used",
    "fontconfig_tmpdir": "fontconfig is not used",
}


@flags.command("text2image")
@click.option("--text", type=PATH)
@click.option("--outputbase")
@click.option("--font", default="Arial")
@click.option("--fonts_dir")
@click.option("--ptsize", default=12.0)
@click.option("--resolution", type=click.IntRange(1), default=300)
@click.option("--leading", default=12)
@click.option("--char_spacing", default=0.0)
@click.option("--xsize", default=3600)
@click.option("--ysize", default=4800)
@click.option("--margin", type=click.IntRange(0), default=100)
@click.option("--max_pages", default=0)
@click.option(
    "--writing_mode",
    type=click.Choice(["horizontal"]),
    expose_value=False,
    help="For vertical text use `ocrtrain render --vertical`.",
)
@click.option("--degrade_image/--no_degrade_image", default=True)
@click.option("--list_available_fonts", is_flag=True)
@click.option("--find_fonts", is_flag=True)
@click.option("--min_coverage", default=1.0)
@flags.without_effect(_WITHOUT_EFFECT, _SWITCHES)
def command(
    text: Path | None, outputbase: str | None, font: str, fonts_dir: str | None, **options: Any
) -> None:
    """Render text to OUTPUTBASE.tif and OUTPUTBASE.box."""
    from ocrtrain.jobs.fonts import font_coverage
    from ocrtrain.rendering.fonts import find_fonts
    from ocrtrain.rendering.painter import Style
    from ocrtrain.stock_tools.text2image import Page, typeset

    folders = [fonts_dir] if fonts_dir else []
    if options["list_available_fonts"] or options["find_fonts"]:
        for number, found in enumerate(
            font_coverage(folders, text if options["find_fonts"] else None, None)
        ):
            if found["coverage"] >= 100 * options["min_coverage"]:
                click.echo(f"{number:3}: {found['name']}")
        return
    if not (text and outputbase):
        raise UsageError("Give --text and --outputbase.")
    styles = find_fonts([font], find_fonts(folders) or None)
    plain = next((style for style in styles if style.is_regular), styles[0])
    style = Style(
        clean=not options["degrade_image"],
        size=options["ptsize"] * options["resolution"] / 72,
        letter_spacing=options["char_spacing"],
        word_spacing=0,
        bold=0,
        slant=0,
    )
    page = Page(*(options[name] for name in ("xsize", "ysize", "margin", "leading", "resolution")))
    pages = typeset(text, outputbase, plain, style, page, options["max_pages"])
    click.echo(f"{outputbase}.tif: {pages} pages.")
