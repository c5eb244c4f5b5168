"""Turns one text into one line image, in a font and a style chosen at random."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.errors import UsageError
from ocrtrain.rendering import degradation
from ocrtrain.rendering.drawing import FAINT, Ink, draw
from ocrtrain.rendering.fonts import Font, find_fonts
from ocrtrain.rendering.options import PHOTO, PRESS, SCAN, TYPEWRITER, SharedOptions
from ocrtrain.rendering.period import Period
from ocrtrain.rendering.shaping import UNITS, MissingGlyphs, Setting, shape
from ocrtrain.rendering.typesetting import set_line, typed
from ocrtrain.runtime.files import PathLike

_CLEAN_EM = 40
_WEAR = {
    SCAN: degradation.scanned,
    PRESS: degradation.hand_pressed,
    TYPEWRITER: degradation.typewritten,
    PHOTO: degradation.photographed,
}
# Until about this year, type had figures of uneven height, and ligatures such as ct and st.
_OLD_STYLE_UNTIL = 1820


@dataclass(frozen=True, kw_only=True)
class Style:
    """Lengths are in ems. What is None varies from line to line, or is plain in clean lines."""

    clean: bool = False
    degradation: str = SCAN
    # Pixels to the em.
    size: float | None = None
    letter_spacing: float | None = None
    word_spacing: float | None = None
    bold: float | None = None
    slant: float | None = None
    features: Mapping[str, int] = field(default_factory=dict)
    vertical: bool = False
    second_font: Sequence[PathLike] = ()
    period: int | None = None
    blackletter: bool = False

    def __post_init__(self) -> None:
        ranges = {"size": (8, 400), "letter_spacing": (-0.2, 2), "word_spacing": (-0.2, 4)}
        for name, (least, most) in (ranges | {"bold": (-0.03, 0.1), "slant": (-0.6, 0.6)}).items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise UsageError(f"--{name} must be from {least} to {most}, not {value}.")

    @staticmethod
    def of(options: SharedOptions) -> "Style":
        """From the options of the same names."""
        given = {each.name: getattr(options, each.name, None) for each in fields(Style)}
        return Style(**{name: value for name, value in given.items() if value is not None})

    def spelling(self) -> Period | None:
        return Period(self.period, self.blackletter) if self.period else None


class PaintedLine(NamedTuple):
    pixels: Pixels
    # As it is printed, which in a `period` is not the text that was given.
    text: str
    font: Font


class LinePainter:
    def __init__(self, fonts: Sequence[Font], style: Style) -> None:
        self.fonts, self._style = list(fonts), style
        self._second_fonts = find_fonts(style.second_font)
        # A family with many styles must not crowd out the others.
        styles = Counter(font.family for font in fonts)
        # Most print is neither bold nor italic, so those styles are drawn less often.
        self._weights = np.array(
            [(4 if f.is_regular else 1) / styles[f.family] ** 0.5 for f in fonts]
        )

    def render(self, text: str, random: np.random.Generator) -> PaintedLine:
        """Raises MissingGlyphs if the fonts together cannot draw `text`."""
        style, fonts = self._style, self._fonts_for(text, random)
        if period := style.spelling():
            text = period.spell(text, fonts[0], random)
        ink = self._ink(text, fonts, random)
        if ink.coverage.max() <= FAINT:
            raise MissingGlyphs(set(text) - {" "})
        if style.clean:
            return PaintedLine(degradation.clean(ink, style.vertical), text, fonts[0])
        return PaintedLine(_WEAR[style.degradation](ink, style.vertical, random), text, fonts[0])

    def _fonts_for(self, text: str, random: np.random.Generator) -> list[Font]:
        """In random order, but the first has all the letters or, failing that, most of them."""
        order = np.argsort(random.exponential(size=len(self.fonts)) / self._weights)
        fonts = [self.fonts[index] for index in order]
        letters = Counter(filter(str.isalpha, text)) or Counter(text)
        first = next((font for font in fonts if not font.lacks(letters)), None)
        first = first or min(fonts, key=lambda font: sum(letters[c] for c in font.lacks(letters)))
        return [first, *sorted(fonts, key=lambda font: font.style != first.style)]

    def _ink(self, text: str, fonts: list[Font], random: np.random.Generator) -> Ink:
        style, uniform = self._style, random.uniform

        def choose(given: float | None, chance: float, low: float, high: float) -> float:
            varied = uniform(low, high) if random.random() < chance and not style.clean else 0
            return varied if given is None else given

        # Labels and plates are often spaced out.
        is_print = style.degradation != PHOTO
        widest = 0.05 if is_print else 0.12
        letter_spacing = choose(style.letter_spacing, 0.7, -0.035, widest)
        features = dict(style.features)
        if letter_spacing > 0.02:
            features.setdefault("liga", 0)
        if style.period and style.period <= _OLD_STYLE_UNTIL:
            features.setdefault("onum", 1)
            features.setdefault("dlig", int(letter_spacing <= 0.02 and random.random() < 0.4))
        is_typed = style.degradation == TYPEWRITER and not style.clean
        if is_typed:
            features = {"liga": 0, "kern": 0} | features
        # Black letter and typewriters have neither small capitals nor italics.
        has_variants = is_print and not (is_typed or style.blackletter)
        setting = Setting(
            letter_spacing,
            choose(style.word_spacing, 0.7, -0.06, 0.35) + max(0, letter_spacing),
            choose(style.bold, 0.1, 0, 0.02),
            features,
            style.vertical,
            later_capitals=1 - choose(None, 0.2 * has_variants, 0.18, 0.3),
        )
        by_hand = bool(style.period) and not (is_typed or style.clean)
        if by_hand or self._second_fonts:
            seconds = self._second_fonts
            second = seconds[random.integers(len(seconds))] if seconds else None
            glyphs, length = set_line(text, fonts, second, setting, random, by_hand=by_hand)
        else:
            glyphs, length = shape(text, fonts, setting)
        if is_typed:
            glyphs = typed(glyphs, random)
        upright = not any(word in fonts[0].style for word in ("Italic", "Oblique"))
        slant = choose(style.slant, 0.06 * upright * (not is_typed), 0.05, 0.25)
        if style.clean:
            return draw(glyphs, length, style.size or _CLEAN_EM, slant=slant)
        ems = np.array([glyph.x for glyph in glyphs]) / UNITS
        skew = np.clip(
            random.normal(0, 0.003), -0.3 * UNITS / max(length, 1), 0.3 * UNITS / max(length, 1)
        )
        rises = skew * (ems - length / UNITS / 2)
        rises += choose(None, 0.3, 0, 0.03) * np.sin(ems / uniform(1, 6) + uniform(0, 7))
        unevenness = 0.014 if style.degradation == PRESS else 0.008
        rises += random.normal(0, uniform(0, unevenness), len(glyphs))
        stretch = float(np.exp(uniform(-0.2, 0.12)))
        return draw(glyphs, length, style.size or uniform(30, 52), stretch, slant, rises)
