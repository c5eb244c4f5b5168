"""What is known of a language: from langdata, from a word list, or from a model's dictionaries."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ocrtrain.errors import DataError
from ocrtrain.formats.identify import FileKind, identify
from ocrtrain.formats.models import Starter, load_starter
from ocrtrain.formats.tesseract.dictionaries import NUMBERS, PUNCTUATION, WORDS, list_from_dawg
from ocrtrain.formats.wordlist import read_words
from ocrtrain.rendering.texts import text_lines
from ocrtrain.runtime.files import read_text
from ocrtrain.text.normalise import normalise
from ocrtrain.text.order import base_level

# A wheel has langdata inside the package; a checkout has it beside.
_PACKAGE = Path(__file__).parent.parent
BUNDLED = (_PACKAGE if (_PACKAGE / "langdata").is_dir() else _PACKAGE.parent) / "langdata"
# Letters of Hebrew and Arabic that only ever end a word.
_FINAL_LETTERS = tuple("ךםןףץة")


@dataclass(frozen=True)
class Language:
    # Running text, word by word.
    prose: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    # Whether `words` are in alphabetical order. Otherwise the commonest come first.
    is_alphabetical: bool = False
    # Patterns of numbers. A space stands for any digit, and a digit for any of its own script.
    numbers: list[str] = field(default_factory=list)
    # Patterns of punctuation around a word. A space stands for the word.
    punctuation: list[str] = field(default_factory=list)
    # Characters that are to be learnt, besides those in the texts and patterns above.
    characters: set[str] = field(default_factory=set)
    fonts: list[str] = field(default_factory=list)
    # The rest of the alphabet, which none of the above has.
    unseen: set[str] = field(default_factory=set)

    @staticmethod
    def merged(languages: list["Language"]) -> "Language":
        lists = {
            name: [item for language in languages for item in getattr(language, name)]
            for name in ("prose", "words", "numbers", "punctuation", "fonts")
        }
        return Language(
            characters=set().union(*(each.characters for each in languages)),
            is_alphabetical=any(each.is_alphabetical for each in languages),
            unseen=set().union(*(each.unseen for each in languages)),
            **lists,
        )

    def all_characters(self) -> set[str]:
        parts = (self.prose, self.words, self.numbers, self.punctuation)
        digits = {
            chr(ord(c) - int(c) + digit)
            for c in set("".join(self.numbers).replace(" ", "0"))
            if c.isdecimal()
            for digit in range(10)
        }
        return self.characters.union(self.unseen, digits, *("".join(part) for part in parts))


def bundled_languages() -> list[str]:
    return sorted(folder.name for folder in BUNDLED.iterdir() if folder.is_dir())


def load_language(name: str) -> Language:
    """`name` is a bundled language, a langdata folder, a .traineddata or a word list."""
    path = BUNDLED / name if name in bundled_languages() else Path(name)
    if path.is_dir():
        language = _from_folder(path)
    elif not path.exists():
        raise DataError(
            f"--lang {name}: there is no such language or path. Give one of "
            f"{', '.join(bundled_languages())}, a langdata folder, a word list or a .traineddata."
        )
    elif identify(path) == FileKind.TRAINEDDATA:
        language = language_of(load_starter(path), path)
    else:
        language = Language(words=read_words(path))
    if not (language.prose or language.words or language.characters):
        raise DataError(
            f"{path}: it holds no words. A folder needs a *.training_text or a *.wordlist."
        )
    return language


def _words(rows: Iterable[str]) -> list[str]:
    return [word for row in rows for word in normalise(row).split()]


def _from_folder(folder: Path) -> Language:
    def rows(pattern: str) -> list[str]:
        files = sorted(folder.glob(pattern))
        return [row for file in files for row in read_text(file).splitlines() if row.strip()]

    prose = (line for file in sorted(folder.glob("*.training_text")) for line in text_lines(file))
    return Language(
        prose=[
            word for line, _ in zip(prose, range(100_000), strict=False) for word in line.split()
        ],
        words=[word for file in sorted(folder.glob("*.wordlist")) for word in read_words(file)],
        numbers=rows("*.numbers"),
        # Ours write W for the word, since editors strip the spaces that Tesseract's files use.
        punctuation=[row if " " in row else row.replace("W", " ") for row in rows("*.punc")],
        characters=set("".join(_words(rows("desired_characters")))),
        fonts=[row.strip() for row in rows("okfonts.txt")],
    )


def language_of(model: Starter, name: object) -> Language:
    def entries(suffix: str) -> list[str]:
        data = model.components.get(suffix)
        return list(list_from_dawg(data, model.alphabet.symbols, name)) if data else []

    words = entries(WORDS)
    # Official dawgs hold right-to-left words in logical order; combine_lang_model reverses them.
    backwards = sum(w.startswith(_FINAL_LETTERS) - w.endswith(_FINAL_LETTERS) for w in words) > 0
    symbols = model.alphabet.readable.values()
    return Language(
        words=_words(word[::-1] if backwards and base_level(word) else word for word in words),
        is_alphabetical=True,
        numbers=entries(NUMBERS),
        punctuation=entries(PUNCTUATION),
        characters={
            symbol for symbol in symbols if len(symbol) == 1 and normalise(symbol) == symbol
        },
    )
