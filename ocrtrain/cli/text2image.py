from pathlib import Path
from typing import Any

import click

from ocrtrain.cli import flags
from ocrtrain.cli.flags import PATH
from ocrtrain.cli.stock_flags import LEGACY_FLAGS, IdleFlag
from ocrtrain.errors import UsageError

_RANDOM = "--degrade_image varies all damage at random"
_LSTM_ONLY = "only LSTM training data is made"

IDLE_FLAGS = LEGACY_FLAGS | {
    "exposure": IdleFlag(_RANDOM),
    "rotate_image": IdleFlag("--degrade_image tilts each line a little", is_switch=True, anyway=()),
    "distort_image": IdleFlag(_RANDOM, is_switch=True),
    "white_noise": IdleFlag(_RANDOM, is_switch=True, anyway=()),
    "smooth_noise": IdleFlag(_RANDOM, is_switch=True, anyway=()),
    "blur": IdleFlag(_RANDOM, is_switch=True, anyway=()),
    "invert": IdleFlag("text is always black on white", is_switch=True),
    "render_ngrams": IdleFlag(_LSTM_ONLY, is_switch=True),
    "output_word_boxes": IdleFlag(_LSTM_ONLY, is_switch=True),
    "only_extract_font_properties": IdleFlag(_LSTM_ONLY, is_switch=True),
    "bidirectional_rotation": IdleFlag(_LSTM_ONLY, is_switch=True),
    "output_individual_glyph_images": IdleFlag(_LSTM_ONLY, is_switch=True),
    "glyph_resized_size": IdleFlag(_LSTM_ONLY),
    "glyph_num_border_pixels_to_pad": IdleFlag(_LSTM_ONLY),
    "unicharset_file": IdleFlag(_LSTM_ONLY),
    "box_padding": IdleFlag("each box is that of a line, which has a margin"),
    "underline_start_prob": IdleFlag("nothing is underlined"),
    "underline_continuation_prob": IdleFlag("nothing is underlined"),
    "strip_unrenderable_words": IdleFlag(
        "such words are always left out, and reported", is_switch=True, anyway=(True,)
    ),
    "render_per_font": IdleFlag("--find_fonts only lists the fonts", is_switch=True),
    "ligatures": IdleFlag("the font's own ligatures are used", is_switch=True),
    "fontconfig_tmpdir": IdleFlag("fontconfig is not used"),
    "tlog_level": IdleFlag("there is no debug log"),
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
    type=click.Choice(["horizontal", "vertical", "vertical-upright"]),
    default="horizontal",
    help="In the last, Latin letters stand upright too.",
)
@click.option("--degrade_image/--no_degrade_image", default=True)
@click.option("--list_available_fonts", is_flag=True)
@click.option("--find_fonts", is_flag=True, help="List those that can draw the text.")
@click.option("--min_coverage", default=1.0)
def command(
    text: Path | None, outputbase: str | None, font: str, fonts_dir: str | None, **options: Any
) -> None:
    """Render text to OUTPUTBASE.tif and OUTPUTBASE.box."""
    from ocrtrain.rendering.fonts import find_fonts
    from ocrtrain.rendering.painter import Style
    from ocrtrain.stock_tools.text2image import Compositor, Paper, typeset

    folders = [fonts_dir] if fonts_dir else []
    if options["list_available_fonts"] or options["find_fonts"]:
        sample = text if options["find_fonts"] else None
        _list_fonts(folders, sample, options["min_coverage"], outputbase)
        return
    if not (text and outputbase):
        raise UsageError("Give --text and --outputbase.")
    faces = find_fonts([font], find_fonts(folders) or None)
    plain = next((face for face in faces if face.is_regular), faces[0])
    style = Style(
        clean=not options["degrade_image"],
        size=options["ptsize"] * options["resolution"] / 72,
        letter_spacing=options["char_spacing"],
        word_spacing=0,
        bold=0,
        slant=0,
        vertical=options["writing_mode"] != "horizontal",
    )
    paper = Paper(
        width=options["xsize"],
        height=options["ysize"],
        margin=options["margin"],
        leading=options["leading"],
        resolution=options["resolution"],
    )
    compositor = Compositor(plain, style, full_width=options["writing_mode"] == "vertical-upright")
    pages = typeset(text, outputbase, compositor, paper, options["max_pages"])
    click.echo(f"{outputbase}.tif: {pages} pages.")


def _list_fonts(folders: list[str], text: Path | None, least: float, base: str | None) -> None:
    from ocrtrain.jobs.fonts import font_coverage
    from ocrtrain.stock_tools.text2image import write_font_list

    fonts = font_coverage(folders, text, None)
    names = [font["name"] for font in fonts if font["coverage"] >= 100 * least]
    for number, name in enumerate(names):
        click.echo(f"{number:3}: {name}")
    if text and base and names:
        write_font_list(base, names, text)
