"""From text to positioned glyphs: HarfBuzz shapes each run of one direction, script and font."""

import itertools
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import regex
import uharfbuzz as hb
from fontTools.unicodedata import script as script_of

from ocrtrain.rendering.fonts import Font
from ocrtrain.text.bidi import visual_order
from ocrtrain.text.order import line_levels

# Glyph outlines and positions are in this many units to the em.
UNITS = 2048
_SHARED_SCRIPTS = ("Zyyy", "Zinh", "Zzzz")
# Spacing out the letters of these would break their joins.
_JOINED_SCRIPTS = frozenset(
    {"Arab", "Syrc", "Mong", "Nkoo", "Adlm", "Deva", "Beng", "Guru", "Tibt"}
)
_CENTRE_OF_LATIN = 0.35
# For a font that lacks a combining mark: the character that stands in for it, and its width in ems.
_MARKS_FROM = {"\u0364": ("e", 0.17), "\u0303": ("~", 0.33)}
_MARK_CLEARANCE = 0.04
_CAPITAL_AFTER_CAPITAL = regex.compile(r"(?<=\p{Lu}\p{M}*)\p{Lu}")
_cluster = regex.compile(r"\X")


@dataclass(frozen=True)
class Setting:
    """How a line is set. Lengths are in ems."""

    letter_spacing: float = 0
    word_spacing: float = 0
    bold: float = 0
    features: Mapping[str, int] = field(default_factory=dict)
    # Top to bottom, then turned on its side as Tesseract turns it for a *_vert model.
    vertical: bool = False
    # The size of a capital that follows another, as in names that are set in small capitals.
    later_capitals: float = 1


class Glyph(NamedTuple):
    font: Any
    number: int
    # In units, with y upwards.
    x: float
    y: float
    turned: bool
    size: float


class _Run(NamedTuple):
    start: int
    end: int
    level: int
    script: str
    font: Font
    upright: bool


class MissingGlyphs(Exception):
    def __init__(self, characters: set[str]) -> None:
        super().__init__(characters)
        self.characters = characters


def shape(text: str, fonts: Sequence[Font], setting: Setting) -> tuple[list[Glyph], float]:
    """The glyphs, and the line's length. What the first font lacks comes from the others."""
    text, marks = _without_lacking_marks(text, fonts[0])
    runs, points = list(_runs(text, fonts, setting.vertical)), list(map(ord, text))
    sized = {font: _sized(font, setting.bold) for font in {run.font for run in runs}}
    glyphs, pen = [], 0.0
    for run in (runs[index] for index in visual_order([run.level for run in runs])):
        buffer = hb.Buffer()
        buffer.add_codepoints(points, run.start, run.end - run.start)
        buffer.direction = "ttb" if run.upright else "rtl" if run.level % 2 else "ltr"
        buffer.script = run.script
        # A circle under a stray vowel sign would be ink with no label.
        buffer.flags = hb.BufferFlags.DO_NOT_INSERT_DOTTED_CIRCLE
        hb.shape(sized[run.font], buffer, dict(setting.features))
        tracking = 0 if run.script in _JOINED_SCRIPTS else setting.letter_spacing * UNITS
        drop = _CENTRE_OF_LATIN * UNITS * setting.vertical
        previous = None
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            if info.codepoint == 0:
                raise MissingGlyphs({text[info.cluster]})
            if info.cluster != previous:
                pen += tracking + (text[info.cluster] == " ") * setting.word_spacing * UNITS
                previous = info.cluster
            x, y = (
                (-place.y_offset, place.x_offset)
                if run.upright
                else (place.x_offset, place.y_offset - drop)
            )
            is_later = _CAPITAL_AFTER_CAPITAL.match(text, info.cluster)
            size = setting.later_capitals if is_later else 1
            font, number = sized[run.font], info.codepoint
            glyphs.append(Glyph(font, number, pen + size * x, size * y, run.upright, size))
            if mark := marks.pop(info.cluster, None):
                glyphs.append(_mark_above(glyphs[-1], mark))
            pen += size * (-place.y_advance if run.upright else place.x_advance)
    if marks:  # Their letters have gone into ligatures.
        raise MissingGlyphs(set(marks.values()))
    return glyphs, pen


def _without_lacking_marks(text: str, font: Font) -> tuple[str, dict[int, str]]:
    """Takes out the marks that `_mark_above` has to draw, and lists them by their letter's place.

    Few black-letter fonts have them, and a letter from another font would look out of place.
    """
    bare, marks = "", {}
    for cluster in _cluster.findall(text):
        parts = unicodedata.normalize("NFD", cluster)
        letter, mark = parts[0], parts[1:]
        can_draw = mark in _MARKS_FROM and not font.lacks(letter + _MARKS_FROM[mark][0])
        if can_draw and font.lacks(cluster):
            # The joiner keeps the letter out of a ligature with the one before.
            bare += "\u200c"
            marks[len(bare)] = mark
            cluster = letter
        bare += cluster
    return bare, marks


def _mark_above(letter: Glyph, mark: str) -> Glyph:
    character, width = _MARKS_FROM[mark]
    number = letter.font.get_nominal_glyph(ord(character))
    below, own = map(letter.font.get_glyph_extents, (letter.number, number))
    size = letter.size * width * UNITS / max(1, own.width)
    centre = letter.x + letter.size * (below.x_bearing + below.width / 2)
    bottom = letter.y + letter.size * below.y_bearing + _MARK_CLEARANCE * UNITS
    return letter._replace(
        number=number,
        x=centre - size * (own.x_bearing + own.width / 2),
        y=bottom - size * (own.y_bearing + own.height),  # The height is negative.
        size=size,
    )


def emboldened(glyph: Glyph, bold: float) -> Glyph:
    """The glyph with strokes that are `bold` ems thicker on each side."""
    font = hb.Font(glyph.font)
    font.synthetic_bold = bold, bold, True
    return glyph._replace(font=font)


def _sized(font: Font, bold: float) -> Any:
    sized = hb.Font(font.face)
    sized.scale = UNITS, UNITS
    if font.coordinates:
        sized.set_var_coords_design(list(font.coordinates))
    if bold:
        sized.synthetic_bold = bold, bold, False
    return sized


def _runs(text: str, fonts: Sequence[Font], vertical: bool) -> Iterator[_Run]:
    scripts = {character: script_of(character) for character in set(text)}
    # Spaces, digits and punctuation take the script of the letters before them.
    script = next((scripts[c] for c in text if scripts[c] not in _SHARED_SCRIPTS), "Latn")
    levels, lacking = line_levels(text), fonts[0].lacks(text)
    keys: list[tuple[int, str, Font, bool]] = []
    for cluster in _cluster.findall(text):
        font = fonts[0]
        if not lacking.isdisjoint(cluster):
            font = next((other for other in fonts if not other.lacks(cluster)), font)
            if missing := font.lacks(cluster):
                raise MissingGlyphs(missing)
        script = script if scripts[cluster[0]] in _SHARED_SCRIPTS else scripts[cluster[0]]
        upright = vertical and unicodedata.east_asian_width(cluster[0]) in "WF"
        keys += [(levels[len(keys)], script, font, upright)] * len(cluster)
    start = 0
    for key, members in itertools.groupby(keys):
        end = start + len(list(members))
        yield _Run(start, end, *key)
        start = end
