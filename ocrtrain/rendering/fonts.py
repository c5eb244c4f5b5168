"""Finds fonts by path, folder or name, and says what they can draw."""

import difflib
import functools
import importlib.util
import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import uharfbuzz as hb

from ocrtrain.errors import DataError, OcrtrainError
from ocrtrain.runtime.files import PathLike, read_start

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_OUTLINE_TABLES = {"glyf", "CFF ", "CFF2"}
_MOST_FACES = 1000
_FAMILY, _STYLE, _TYPOGRAPHIC_FAMILY, _TYPOGRAPHIC_STYLE = 1, 2, 16, 17
# These steer the shaping, and need no glyph.
_NO_GLYPH_NEEDED = frozenset(" \u200c\u200d")
# Latin, Greek and Cyrillic letters. In other scripts, shaping may replace an empty glyph.
_EUROPEAN = [p for p in (*range(0x530), *range(0x1E00, 0x2000)) if chr(p).isalpha()]

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Font:
    """One face of a file, or one named instance of a variable face."""

    path: Path
    family: str
    style: str
    face: Any = field(repr=False)
    coordinates: tuple[float, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """HarfBuzz's objects cannot be pickled, so another process opens the file again."""
        return _reopen, (self.path, self.family, self.style, self.face.index, self.coordinates)

    @property
    def name(self) -> str:
        return f"{self.family} {self.style}"

    @property
    def is_regular(self) -> bool:
        return self.style in ("Regular", "Book", "Roman")

    @functools.cached_property
    def _points(self) -> Any:
        """The code points that it can draw.

        Some unfinished fonts list letters with empty glyphs.
        """
        font, points = hb.Font(self.face), self.face.unicodes

        def is_empty(point: int) -> bool:
            if (glyph := font.get_nominal_glyph(point)) is None:  # The font's map is damaged.
                return True
            extents = font.get_glyph_extents(glyph)
            return extents is not None and not extents.width

        points.difference_update(hb.Set(filter(is_empty, filter(points.__contains__, _EUROPEAN))))
        return points

    def lacks(self, characters: Iterable[str]) -> set[str]:
        """The characters that it cannot draw, not even from their parts, as HarfBuzz would."""
        return {
            character
            for character in set(characters) - _NO_GLYPH_NEEDED
            if ord(character) not in self._points
            and not all(
                ord(part) in self._points for part in unicodedata.normalize("NFD", character)
            )
        }


def _reopen(
    path: Path, family: str, style: str, index: int, coordinates: tuple[float, ...]
) -> Font:
    return Font(path, family, style, hb.Face(hb.Blob.from_file_path(path), index), coordinates)


def fonts_in_file(path: Path) -> list[Font]:
    if read_start(path, 4) in (b"wOFF", b"wOF2"):
        raise DataError(
            f"{path}: WOFF fonts are not read. Unpack it with `fonttools ttLib.woff2 decompress`."
        )
    blob = hb.Blob.from_file_path(path)
    fonts = []
    for index in range(min(hb.Face(blob).count, _MOST_FACES)):
        face = hb.Face(blob, index)
        if not (
            face.glyph_count and any(len(face.reference_table(tag)) for tag in _OUTLINE_TABLES)
        ):
            continue
        family = face.get_name(_TYPOGRAPHIC_FAMILY) or face.get_name(_FAMILY) or path.stem
        style = face.get_name(_TYPOGRAPHIC_STYLE) or face.get_name(_STYLE) or "Regular"
        fonts += [
            Font(
                path,
                family,
                face.get_name(named.subfamily_name_id) or style,
                face,
                tuple(named.design_coords),
            )
            for named in face.named_instances
        ] or [Font(path, family, style, face)]
    if not fonts:
        raise DataError(
            f"{path}: it is not a font with outlines, or it is damaged. Give a .ttf, .otf or .ttc."
        )
    return fonts


def fonts_in_folder(folder: Path, quietly: bool = False) -> Iterator[Font]:
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in (*_SUFFIXES, ".woff", ".woff2") and not path.name.startswith("."):
            try:
                yield from fonts_in_file(path)
            except OcrtrainError as error:
                log.log(logging.DEBUG if quietly else logging.WARNING, "Left out: %s", error)


def system_font_folders() -> list[Path]:
    home, environment = Path(os.path.expanduser("~")), os.environ  # noqa: PTH111
    folders = [
        Path(environment.get("XDG_DATA_HOME") or home / ".local/share", "fonts"),
        home / ".fonts",
        Path("/usr/local/share/fonts"),
        Path("/usr/share/fonts"),
        home / "Library/Fonts",
        Path("/Library/Fonts"),
        Path("/System/Library/Fonts"),
        Path(environment.get("LOCALAPPDATA") or home, "Microsoft/Windows/Fonts"),
        Path(environment.get("WINDIR", "C:/Windows"), "Fonts"),
    ]
    return [folder for folder in folders if folder.is_dir()]


@functools.cache
def bundled_fonts() -> tuple[Font, ...]:
    """The DejaVu and STIX text fonts that come with matplotlib."""
    spec = importlib.util.find_spec("matplotlib")
    folder = Path(spec.origin if spec and spec.origin else "").parent / "mpl-data/fonts/ttf"
    files = sorted([*folder.glob("DejaVu*.ttf"), *folder.glob("STIXGeneral*.ttf")])
    text_files = (file for file in files if "Display" not in file.name)
    return tuple(font for file in text_files for font in fonts_in_file(file))


@functools.cache
def installed_fonts() -> tuple[Font, ...]:
    found = [
        font for folder in system_font_folders() for font in fonts_in_folder(folder, quietly=True)
    ]
    by_name: dict[str, Font] = {}
    for font in (*found, *bundled_fonts()):
        # One release of DejaVu says Book where another says Regular.
        by_name.setdefault(_key(font.name).replace("book", "regular"), font)
    return tuple(sorted(by_name.values(), key=lambda font: font.name))


def find_fonts(names: Iterable[PathLike], among: Sequence[Font] | None = None) -> list[Font]:
    """Each name is a file, FILE#FACE, a folder, a family with all its styles, or one style."""
    found = [font for name in names for font in _find(os.fspath(name), among)]
    return list({(font.path, font.name): font for font in found}.values())


def _find(name: str, among: Sequence[Font] | None) -> list[Font]:
    file, _, selector = name.rpartition("#")
    if name and Path(name).is_dir():
        if fonts := list(fonts_in_folder(Path(name))):
            return fonts
        raise DataError(f"{name}: this folder holds no .ttf, .otf or .ttc fonts. Name another.")
    if file and Path(file).is_file():
        faces = fonts_in_file(Path(file))
        return [font for font in faces if str(font.face.index) == selector] or _find(
            selector, faces
        )
    if Path(name).is_file() or name.lower().endswith(_SUFFIXES):
        return fonts_in_file(Path(name))
    candidates = installed_fonts() if among is None else among
    if fonts := fonts_named(name, candidates):
        return fonts
    known = {text.lower(): text for font in candidates for text in (font.family, font.name)}
    near = [known[match] for match in difflib.get_close_matches(name.lower(), known, 5, 0.5)]
    advice = (
        f"Did you mean: {', '.join(near)}?" if near else "`ocrtrain fonts` lists those installed."
    )
    raise DataError(f"There is no font file or font named {name!r}. {advice}")


def fonts_named(name: str, candidates: Sequence[Font]) -> list[Font]:
    """A family; else one style; else all families that start with these words, as in DejaVu."""
    key = _key(name)
    return (
        [font for font in candidates if _key(font.family) == key]
        or [font for font in candidates if key in (_key(font.name), _key(font.style))]
        or [font for font in candidates if font.family.lower().startswith(f"{name.lower()} ")]
    )


def _key(name: str) -> str:
    return re.sub(r"[\s,_-]", "", name.lower())


def undrawable(characters: Iterable[str], fonts: Iterable[Font]) -> set[str]:
    lacking = set(characters)
    for font in fonts:
        lacking = font.lacks(lacking)
    return lacking
