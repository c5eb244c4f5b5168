import shutil
from pathlib import Path

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont
from fontTools.ttLib.tables.TupleVariation import TupleVariation

from ocrtrain.rendering.fonts import find_fonts
from tests.support import SANS, SERIF, pairs, pixels_of, refusal, render_texts, run, run_json


def names(*given):
    return [font.name for font in find_fonts(given)]


def test_a_path_a_folder_a_family_and_a_style(tmp_path):
    shutil.copy(SERIF, tmp_path)
    assert names(SERIF) == names(tmp_path) == names("dejavu serif book") == ["DejaVu Serif Book"]
    assert {"DejaVu Serif Bold", "DejaVu Serif Italic"} < set(names("DejaVu Serif"))


def test_a_face_of_a_collection(tmp_path):
    collection = TTCollection()
    collection.fonts = [TTFont(SANS), TTFont(SERIF)]
    collection.save(path := tmp_path / "both.ttc")
    collection.close()
    assert len(names(path)) == 2
    assert names(f"{path}#1") == names(f"{path}#DejaVu Serif") == ["DejaVu Serif Book"]


def test_an_instance_of_a_variable_font(tmp_path):
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0))
    for corner in ((0, 700), (100, 700), (100, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder.setupGlyphOrder([".notdef", "l"])
    builder.setupCharacterMap({ord("l"): "l"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "l": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (500, 0), "l": (500, 0)})
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": "Bar", "styleName": "Regular"})
    instances = [
        {"location": {"wght": w}, "stylename": s} for w, s in ((400, "Thin"), (900, "Fat"))
    ]
    builder.setupFvar([("wght", 400, 400, 900, "Weight")], instances)
    wider = [(0, 0), (0, 0), (200, 0), (200, 0), *[(0, 0)] * 4]
    builder.setupGvar({"l": [TupleVariation({"wght": (0, 1, 1)}, wider)]})
    builder.save(path := tmp_path / "bar.ttf")
    thin, fat = (
        np.sum(
            255
            - pixels_of(render_texts(["l"], tmp_path / s, fonts=[f"{path}#{s}"]) / "0000001.png")
        )
        for s in ("Thin", "Fat")
    )
    assert fat / thin == pytest.approx(3, rel=0.05)


def test_an_unknown_name_gets_near_matches_and_junk_is_refused(tmp_path):
    assert "Did you mean: DejaVu Serif" in refusal("fonts", "DejaVu Sherif")
    (tmp_path / "junk.ttf").write_text("junk")
    assert "junk.ttf: it is not a font" in refusal("fonts", tmp_path / "junk.ttf")


def test_a_missing_character_is_never_drawn_as_a_box(tmp_path):
    (text := tmp_path / "text").write_text("one\ntwo אב\n", "utf-8")
    said = run("render", "--text", text, "--font", SERIF, "--output", tmp_path / "alone").stderr
    assert "א U+05D0 HEBREW LETTER ALEF" in said
    assert pairs(tmp_path / "alone")[1] == ["one"]
    run("render", "--text", text, "--font", SERIF, SANS, "--output", tmp_path / "both")
    assert pairs(tmp_path / "both")[1] == ["one", "two אב"]
    listed = run_json("fonts", SERIF, SANS, "--text", text)
    assert [(font["coverage"], font["missing"]) for font in listed] == [(100, []), (75, ["א", "ב"])]


def test_a_font_that_draws_nothing_stops_with_the_characters(tmp_path):
    (text := tmp_path / "text").write_text("中文", "utf-8")
    assert "U+4E2D" in refusal("render", "--text", text, "--font", SANS, "--output", tmp_path / "o")
    assert not (tmp_path / "o").exists()


def test_a_damaged_name_of_an_unneeded_table_does_no_harm(tmp_path):
    (path := tmp_path / "damaged.ttf").write_bytes(
        Path(SERIF).read_bytes().replace(b"post", b"p\x89st", 1)
    )
    assert names(path) == names(SERIF)
