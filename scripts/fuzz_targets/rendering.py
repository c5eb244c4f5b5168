"""Fonts, and the files of a langdata folder."""

import io
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from fuzz_targets import Target
from ocrtrain.rendering.fonts import fonts_in_file
from ocrtrain.rendering.language import load_language


def use_font(path: Path) -> None:
    for font in fonts_in_file(path):
        font.lacks(font.name)


def font_seeds(_: Path) -> list[bytes]:
    pen, builder, names = TTGlyphPen(None), FontBuilder(1000), [".notdef", "a"]
    pen.moveTo((0, 0))
    pen.lineTo((500, 0))
    pen.lineTo((0, 500))
    pen.closePath()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord("a"): "a"})
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (600, 0)))
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": "Sample", "styleName": "Regular"})
    builder.save(file := io.BytesIO())
    return [file.getvalue()]


def use_langdata(path: Path) -> None:
    """The input serves as each of the folder's files."""
    for name in ("a.numbers", "a.punc", "desired_characters", "okfonts.txt"):
        path.with_name(name).unlink(missing_ok=True)
        path.with_name(name).write_bytes(path.read_bytes())
    load_language(str(path.parent)).all_characters()


TARGETS = [
    Target("font", "a.ttf", use_font, font_seeds),
    Target("langdata", "a.training_text", use_langdata, lambda _: ["(W),\n ٣.  %\nſo\n".encode()]),
]
