"""Joins text and fonts into a supply of rendered lines."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ocrtrain.arrays import Pixels
from ocrtrain.errors import DataError
from ocrtrain.rendering.composer import Composer
from ocrtrain.rendering.fonts import Font, find_fonts, fonts_named, installed_fonts, undrawable
from ocrtrain.rendering.language import Language
from ocrtrain.rendering.options import DEFAULT_LINE_LENGTH
from ocrtrain.rendering.painter import LinePainter, Style
from ocrtrain.rendering.patterns import Patterns
from ocrtrain.rendering.shaping import MissingGlyphs
from ocrtrain.runtime.files import PathLike
from ocrtrain.text.normalise import name_characters

_MOST_AUTOMATIC_FONTS = 60

log = logging.getLogger(__name__)


def choose_fonts(names: Sequence[PathLike], language: Language) -> list[Font]:
    """Those named; else the language's suggestions; else installed ones that have its letters."""
    if names:
        return find_fonts([names] if isinstance(names, str) else names)
    installed = installed_fonts()
    letters = Counter(
        filter(str.isalpha, "".join([*language.prose, *language.words, *language.characters]))
    )
    suggested = [font for name in language.fonts for font in fonts_named(name, installed)]
    for candidates in (suggested, installed):
        fit = [
            f
            for f in candidates
            if sum(letters[c] for c in f.lacks(letters)) <= 0.1 * letters.total()
        ]
        if fit:
            break
    else:
        raise DataError(
            "No installed font can draw this text. Install one or give it with --font. The "
            f"commonest letters are:{name_characters(dict(letters.most_common(5)))}"
        )
    fonts = list(dict.fromkeys(fit))[:: -(-len(fit) // _MOST_AUTOMATIC_FONTS)]
    # Fonts for one script often lack brackets and Latin letters.
    lacking = undrawable(language.all_characters(), fonts)
    for font in (*suggested, *installed):
        if lacking and font.lacks(lacking) < lacking and font.is_regular:
            fonts.append(font)
            lacking = font.lacks(lacking)
    log.info("No --font is given. Using %s.", _families(fonts))
    return fonts


def require_some_letters(characters: set[str], lacking: set[str], fonts: Sequence[Font]) -> None:
    wanted = set(filter(str.isalpha, characters)) or characters - {" "}
    if wanted <= lacking:
        raise DataError(
            f"{_families(fonts)} can draw none of the text. `ocrtrain fonts --text FILE` finds "
            f"fonts that have:{name_characters(lacking, 12)}"
        )


def _require_all(patterns: Patterns, fonts: Sequence[Font]) -> None:
    if lacking := undrawable(patterns.characters, fonts):
        raise DataError(
            f"--pattern allows characters that are not in {_families(fonts)}. Add a --font that "
            f"has them, or leave them out:{name_characters(lacking)}"
        )


def _drawable(language: Language, fonts: Sequence[Font]) -> set[str]:
    wanted = language.all_characters() | {" "}
    lacking = undrawable(wanted, fonts)
    require_some_letters(wanted, lacking, fonts)
    if lacking:
        log.warning(
            "No font has these, so words with them are left out:%s", name_characters(lacking)
        )
    return wanted - lacking


def _fingerprint(
    language: Language, patterns: Sequence[str], fonts: Sequence[Font], style: Style
) -> str:
    """A digest of what is rendered.

    Checkpoints store it, so it must stay the same across releases.
    """
    wanted = replace(language, unseen=set()).all_characters() | {" "}
    characters = sorted(wanted - undrawable(wanted, fonts))
    description = [language.prose, language.words, language.numbers, language.punctuation]
    description += [characters, [font.name for font in fonts], [str(style.vertical), *patterns]]
    if style.period or style.second_font:
        seconds = [font.name for font in find_fonts(style.second_font)]
        description.append([str(style.spelling()), *seconds])
    digest = hashlib.sha256(repr(description).encode()).hexdigest()[:12]
    return f"{len(fonts)} fonts, {len(characters)} characters, {digest}"


def _families(fonts: Sequence[Font]) -> str:
    return ", ".join(dict.fromkeys(font.family for font in fonts))


class LineGenerator:
    """Lines of a language, lines that match patterns, or both in equal shares."""

    def __init__(
        self,
        language: Language | None,
        patterns: Sequence[str],
        font_names: Sequence[PathLike],
        style: Style,
        length: int = DEFAULT_LINE_LENGTH,
    ) -> None:
        codes = Patterns(patterns) if patterns else None
        in_codes = codes.characters if codes else set()
        text = Language.merged([language or Language(), Language(characters=in_codes)])
        fonts = choose_fonts(font_names, text)
        self.painter = LinePainter(fonts, style)
        self.characters = in_codes | {" "}
        self.unseen = text.unseen
        # The words for the trained model's dictionary.
        self.words: list[str] = []
        self._composers: list[Composer | Patterns] = []
        if codes:
            _require_all(codes, fonts)
            self._composers.append(codes)
        if language:
            characters = _drawable(language, fonts)
            self._composers.append(composer := Composer(language, characters, length))
            self.characters, self.words = self.characters | characters, composer.vocabulary()
        if period := style.spelling():
            self.characters |= period.characters()
        self.fingerprint = _fingerprint(text, patterns, fonts, style)

    def line(self, random: np.random.Generator) -> tuple[Pixels, str, str]:
        """The image, its text, and the font's name."""
        missing: set[str] = set()
        # One font may have the letter and another the mark on it, and none have both. Such a line
        # cannot be drawn, so another is composed.
        for _ in range(100):
            text = self._composers[random.integers(len(self._composers))].compose(random)
            try:
                pixels, text, font = self.painter.render(text, random)
            except MissingGlyphs as error:
                missing |= error.characters
            else:
                return pixels, text, font.name
        raise DataError(
            f"The fonts fail to draw these. Give another --font.{name_characters(missing)}"
        )
