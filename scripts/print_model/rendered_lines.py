"""Rendered lines, for the types, languages and letters that the scanned books lack."""

import string
import zlib
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import regex

from ocrtrain.arrays import Pixels
from ocrtrain.rendering.fonts import undrawable
from ocrtrain.rendering.options import PRESS, SCAN, TYPEWRITER
from ocrtrain.rendering.painter import LinePainter, Style
from ocrtrain.rendering.shaping import MissingGlyphs
from print_model import fonts
from print_model.convention import as_print_writes
from print_model.sentences import Sentences

_WESTERN = "en en en en fr fr de de it es nl pt ca"
_OTHERS = "cs da fi hu is lt lv nb pl ro sh sk sl sv tr cs pl sv da est cym mlt sqi gle fao"
_BLACK = f"{fonts.OTHER_BLACK_LETTER} {fonts.GOTICO_ANTIQUA} {fonts.FRAKTUR}"
_SERIF = f"{fonts.MODERN_SERIF} {fonts.OLD_ROMAN}"


class Kind(NamedTuple):
    name: str
    lines: int
    # A language that is named twice is drawn twice as often. Three letters name a dictionary.
    languages: str
    font_patterns: str
    years: tuple[int, int] | None = None
    wear: tuple[str, ...] = (PRESS,)
    blackletter: bool = False
    second_fonts: str = ""
    guest: str = "lat"
    # The share of the letters that are wrong.
    misprints: float = 0


KINDS = (
    Kind(
        "early Fraktur", 30_000, "de", fonts.FRAKTUR, (1520, 1760), (PRESS,), True, fonts.OLD_ROMAN
    ),
    Kind(
        "late Fraktur",
        9000,
        "de de de da sv nb cs fi lv est",
        fonts.FRAKTUR,
        (1760, 1940),
        (PRESS, SCAN),
        True,
        fonts.MODERN_SERIF,
    ),
    Kind(
        "black letter",
        14_000,
        "de de en en nl nl lat lat fr it es",
        _BLACK,
        (1470, 1680),
        (PRESS,),
        True,
    ),
    Kind(
        "old roman",
        18_000,
        f"{_WESTERN} lat lat it nl pl sv",
        fonts.OLD_ROMAN,
        (1480, 1820),
        (PRESS,),
        False,
        fonts.OLD_ROMAN,
    ),
    Kind(
        "modern",
        20_000,
        _WESTERN,
        f"{fonts.MODERN_SERIF} {fonts.SANS_SERIF}",
        None,
        (SCAN,),
        False,
        fonts.MODERN_SERIF,
        "en",
    ),
    Kind("modern by hand", 8000, _WESTERN, _SERIF, (1830, 1950), (PRESS,), False, _SERIF),
    Kind(
        "other languages",
        18_000,
        _OTHERS,
        f"{_SERIF} {fonts.SANS_SERIF}",
        (1830, 1990),
        (PRESS, SCAN),
        guest="en",
    ),
    Kind(
        "Greek",
        9000,
        "lat de en fr",
        _SERIF,
        (1750, 1950),
        (PRESS, SCAN),
        False,
        fonts.GREEK,
        "grc",
    ),
    Kind(
        "typewriter",
        24_000,
        f"{_WESTERN} {_WESTERN} fr fr it sv da pl cs hu fi",
        fonts.TYPEWRITER,
        None,
        (TYPEWRITER, TYPEWRITER, TYPEWRITER, SCAN),
        guest="en",
    ),
    # In scans, a c amid a word is mostly a worn e. Without these, the model tidies clear print too.
    Kind(
        "misprints",
        16_000,
        f"{_WESTERN} {_WESTERN} cs cs pl pl sk",
        f"{_SERIF} {fonts.MODERN_SERIF} {fonts.SANS_SERIF}",
        None,
        (SCAN,),
        guest="en",
        misprints=0.06,
    ),
)
_LOOK_ALIKES = "eco", "nu", "bh", "ilt", "tf", "vy", "aos", "rt"
_STYLES_OF_A_KIND = 24
_OLD_SPELLING_UNTIL = 1750
_ORNAMENTS = "❦❧☙❀❁❂❈✠✥✤✣✿❖◆●■☞☛🙐🙒🙘🙚🙠🙢🙪🙨"


def rendered(kind: Kind, folder: Path, seed: int) -> Iterator[tuple[Pixels, str]]:
    random = np.random.default_rng([seed, zlib.crc32(kind.name.encode())])
    sentences = Sentences(folder, Random(int(random.integers(2**63))))
    faces = fonts.fonts_of(folder, kind.font_patterns)
    seconds = fonts.font_files(folder, kind.second_fonts)
    # Greek words fall back on the fonts that follow the first, so those are among its own.
    greek = fonts.fonts_of(folder, fonts.GREEK) if kind.guest == "grc" else []
    painters = []
    for number in range(_STYLES_OF_A_KIND):
        year = (
            round(np.interp(number, (0, _STYLES_OF_A_KIND - 1), kind.years)) if kind.years else None
        )
        wear = kind.wear[number % len(kind.wear)]
        style = Style(
            degradation=wear, period=year, blackletter=kind.blackletter, second_font=seconds
        )
        painters.append((year, LinePainter(faces + greek, style)))
    made = 0
    while made < kind.lines:
        year, painter = painters[random.integers(len(painters))]
        language = str(random.choice(kind.languages.split()))
        text = sentences.line(
            language, kind.guest, is_old=bool(year and year < _OLD_SPELLING_UNTIL)
        )
        if kind.misprints:
            text = "".join(
                _mistaken(c, random) if random.random() < kind.misprints else c for c in text
            )
        if kind.name == "typewriter":
            text = _as_typed(text, random)
        elif kind.blackletter:
            text = _for_black_letter(text, random)
        if kind.name != "typewriter" and random.random() < 0.85:
            text = _with_curled_quotes(text)
        try:
            pixels, printed, _ = painter.render(text, random)
        except MissingGlyphs:
            continue
        if label := as_print_writes(printed, keep_spacing=True):
            made += 1
            yield pixels, label


def _mistaken(letter: str, random: np.random.Generator) -> str:
    """What a compositor might set in its place: mostly a letter that looks like it."""
    if letter not in string.ascii_lowercase:
        return letter
    alike = "".join(group for group in _LOOK_ALIKES if letter in group)
    choices = alike if alike and random.random() < 0.8 else string.ascii_lowercase
    return str(random.choice([other for other in choices if other != letter]))


def _as_typed(text: str, random: np.random.Generator) -> str:
    """Typists differ in the spaces at punctuation, and have few signs to choose from."""
    text = text.translate(str.maketrans({"„": '"', "—": "-", "†": "+", "»": '"', "«": '"'}))
    habit = random.random()
    if habit < 0.15:
        text = text.replace(", ", ",").replace(". ", ".")
    elif habit < 0.35:
        text = text.translate({ord(mark): f" {mark}" for mark in ";:!?"})
    if random.random() < 0.15 and text[-1].isalpha():
        text += "-"
    return text


def _with_curled_quotes(text: str) -> str:
    opened = regex.sub(r"(?<!\S)'", "‘", regex.sub(r'(?<!\S)"', "“", text))
    return opened.replace("'", "’").replace('"', "“" if "„" in text else "”")


def _for_black_letter(text: str, random: np.random.Generator) -> str:
    """It has one capital for I and J, which transcribers write as J, and is seldom all capitals."""
    if text.isupper() and random.random() < 0.9:
        text = text.title()
    return text.replace("I", "J")


def ornaments(count: int, folder: Path, seed: int) -> Iterator[tuple[Pixels, str]]:
    """Rows of flowers, and rules. They are no text."""
    random = np.random.default_rng([seed, 0])
    painter = LinePainter(fonts.fonts_of(folder, fonts.ORNAMENTS), Style(degradation=PRESS))
    drawable = sorted(set(_ORNAMENTS) - undrawable(_ORNAMENTS, painter.fonts))
    for _ in range(count):
        if random.random() < 0.3:
            yield _rule(random), ""
        else:
            unit = "".join(random.choice(drawable, random.integers(1, 3)))
            yield painter.render(unit * int(random.integers(1, 12)), random).pixels, ""


def _rule(random: np.random.Generator) -> Pixels:
    """Far longer than a dash, and broken here and there."""
    height, width = int(random.integers(12, 48)), int(random.integers(160, 700))
    rows = np.arange(height)[:, None] - random.uniform(-0.2, 0.2) * height * np.linspace(
        -1, 1, width
    )
    ink = np.abs(rows - random.uniform(0.3, 0.7) * height) < random.uniform(0.6, 3)
    ink &= np.repeat(random.random(width // 8 + 1) > random.choice([0, 0.1]), 8)[:width]
    return np.clip(random.normal(220 - 170 * ink, 8), 0, 255).astype(np.uint8)
