"""The options of `render`, and those that `train` shares with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ocrtrain.errors import UsageError
from ocrtrain.options import Kind, Options, option
from ocrtrain.runtime.files import PathLike

DEFAULT_LINES, DEFAULT_LINE_LENGTH = 10_000, 70
TEXT_AND_FONTS = "the text and fonts"
SCAN, PRESS, TYPEWRITER, PHOTO = "scan", "press", "typewriter", "photo"


@dataclass(frozen=True, kw_only=True)
class SharedOptions(Options):
    text: PathLike | None = option(
        Kind.PATH, "Render lines from this text.", is_input=True, identity=TEXT_AND_FONTS
    )
    lang: PathLike | None = option(
        Kind.NAME,
        "Compose lines: eng, deu, hin, ara, a langdata folder, a word list or a .traineddata.",
        is_input=True,
        identity=TEXT_AND_FONTS,
    )
    pattern: Sequence[str] = option(
        Kind.TEXTS,
        "Render codes that match, such as '[A-Z]{2}-[0-9]{4}'. May be repeated.",
        default=(),
        metavar="REGEX",
        identity=TEXT_AND_FONTS,
    )
    whole_alphabet: bool = option(
        Kind.SWITCH,
        "Add the letters, digits and marks of the language that its text lacks.",
        default=True,
        only_at_start=True,
    )
    font: Sequence[PathLike] = option(
        Kind.NAMES,
        "Files, folders, families or styles.",
        default=(),
        metavar="PATH_OR_NAME...",
        is_input=True,
        identity=TEXT_AND_FONTS,
    )
    vertical: bool = option(
        Kind.SWITCH,
        "Render top to bottom, for a *_vert model.",
        default=False,
        identity=TEXT_AND_FONTS,
    )
    second_font: Sequence[PathLike] = option(
        Kind.NAMES,
        "Set some words in these, such as roman in a Fraktur text.",
        default=(),
        metavar="PATH_OR_NAME...",
        is_input=True,
        identity=TEXT_AND_FONTS,
    )
    period: int | None = option(
        Kind.INTEGER,
        "Spell and space the text as printers did in this year.",
        metavar="YEAR",
        within=(1450, 2100),
        identity=TEXT_AND_FONTS,
    )
    blackletter: bool = option(
        Kind.SWITCH,
        "For --period: the fonts are black letter, such as Fraktur.",
        default=False,
        identity=TEXT_AND_FONTS,
    )
    degradation: str = option(
        Kind.TEXT,
        "How lines are worn. Default: scan.",
        default=SCAN,
        choices=(SCAN, PRESS, TYPEWRITER, PHOTO),
    )
    preview: PathLike | None = option(Kind.PATH, "Write a PNG of the first lines.")
    seed: int = option(
        Kind.INTEGER, "The same seed gives the same result.", default=0, within=(0, 2**63)
    )
    threads: int | None = option(Kind.INTEGER, "Default: every CPU that this process may use.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.blackletter and not self.period:
            raise UsageError("--blackletter needs --period, the year whose spelling it follows.")
        if (self.period or self.second_font) and self.pattern:
            raise UsageError("--period and --second_font are for text. Leave out --pattern.")


@dataclass(frozen=True, kw_only=True)
class RenderOptions(SharedOptions):
    output: PathLike | None = option(
        Kind.PATH, "X.records, X.lstmf, or a new folder for PNG pairs."
    )
    lines: int | None = option(
        Kind.INTEGER,
        f"Default: each line of --text once; otherwise {DEFAULT_LINES:,}.",
        within=(1, 2**63),
    )
    line_length: int = option(
        Kind.INTEGER,
        "The most characters in a line. CJK ones count double.",
        default=DEFAULT_LINE_LENGTH,
        within=(1, 501),
    )
    clean: bool = option(Kind.SWITCH, "No degradation, and no random styling.", default=False)
    size: float | None = option(Kind.NUMBER, "Pixels to the em. Default: 30 to 52; clean, 40.")
    letter_spacing: float | None = option(Kind.NUMBER, "Extra ems between letters.")
    word_spacing: float | None = option(Kind.NUMBER, "Extra ems between words.")
    bold: float | None = option(Kind.NUMBER, "Synthetic bold in ems, such as 0.02.")
    slant: float | None = option(Kind.NUMBER, "Synthetic slant, such as 0.2.")
    features: Mapping[str, int] | None = option(
        Kind.FEATURES, "OpenType features, such as onum,-liga."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(map(bool, (self.text, self.lang, self.pattern))) != 1:
            raise UsageError("Give either --text or --lang, or else --pattern.")
        if self.clean and self.degradation != SCAN:
            raise UsageError("--clean lines are not worn. Leave out that or --degradation.")
        if not (self.output or self.preview):
            raise UsageError("Give --output, or --preview to see a sample first.")
