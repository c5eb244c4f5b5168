import numpy as np
import pytest

import ocrtrain
from ocrtrain.errors import UsageError
from ocrtrain.rendering.fonts import bundled_fonts, fonts_named
from ocrtrain.rendering.painter import LinePainter, Style
from ocrtrain.rendering.period import Period
from ocrtrain.rendering.shaping import Setting, shape

SERIF = fonts_named("DejaVu Serif Book", bundled_fonts())[0]
TEXT = "und das Wasser, schön und klar, davon kommen wir"


def spellings(period, text=TEXT):
    return [period.spell(text, SERIF, np.random.default_rng(seed)) for seed in range(200)]


def test_early_fraktur_has_its_habits():
    period = Period(1650, blackletter=True)
    lines = spellings(period)
    assert any(line.startswith("vnd das Waſſer/ ſchoͤn vnd klar/ dauon") for line in lines)
    assert not any("daſ " in line for line in lines)
    assert set("".join(lines)) <= set(TEXT) | period.characters()


def test_a_modern_year_only_breaks_words():
    assert set(spellings(Period(1960), "a fine morning")) == {"a fine morning", "a fine mor-"}


def test_a_mark_that_the_font_lacks_is_made_of_its_own_letter():
    assert SERIF.lacks("\u0364")
    (*_, letter, mark), _ = shape("oͤ", [SERIF], Setting())
    assert mark.number == letter.font.get_nominal_glyph(ord("e"))
    assert mark.size < 0.5 and mark.y > letter.font.get_glyph_extents(letter.number).y_bearing


@pytest.mark.parametrize("wear", ["press", "typewriter"])
def test_worn_lines_keep_their_label_and_differ(wear):
    painter = LinePainter([SERIF], Style(degradation=wear, second_font=["DejaVu Sans Bold"]))
    lines = [painter.render("one, two words", np.random.default_rng(seed)) for seed in range(20)]
    assert {line.text for line in lines} == {"one, two words"}
    assert len({line.pixels.shape for line in lines}) > 15
    assert all(int(line.pixels.max()) - int(line.pixels.min()) > 40 for line in lines)


def test_render_labels_lines_as_they_are_printed(tmp_path):
    (tmp_path / "text.txt").write_text("these last messages\n" * 10, encoding="utf-8")
    ocrtrain.render(tmp_path / "out", text=tmp_path / "text.txt", font=[SERIF.path], period=1700)
    labels = {file.read_text("utf-8").strip() for file in (tmp_path / "out").glob("*.gt.txt")}
    assert "theſe laſt meſſages" in labels


def test_blackletter_needs_a_year(tmp_path):
    with pytest.raises(UsageError, match="--period"):
        ocrtrain.render(tmp_path / "out", lang="deu", blackletter=True)
