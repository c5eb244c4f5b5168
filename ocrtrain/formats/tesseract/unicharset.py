"""The unicharset: a count, then a line of text and properties per symbol.

Only the text is read. Stock's tools corrupt the properties a little each time they rewrite a
file, so they are worked out afresh from Unicode on writing.
"""

import unicodedata
from collections.abc import Mapping, Sequence

from fontTools import unicodedata as font_unicodedata

from ocrtrain.errors import FormatError
from ocrtrain.formats.binary import COPY_AGAIN
from ocrtrain.text.alphabet import SPECIAL_SYMBOLS
from ocrtrain.text.normalise import tesseract_normed

_NO_METRICS = "0,255,0,255,0,0,0,0,0,0"
# Position is ICU's number for the class.
_DIRECTIONS = "L R EN ES ET AN CS B S WS ON LRE LRO AL RLE RLO PDF NSM BN FSI LRI RLI PDI".split()  # noqa: SIM905
# Letter 1, lower case 2, upper case 4, digit 8, punctuation 16. Private use counts as a letter.
_PROPERTIES = {"Ll": 3, "Lu": 5, "Lt": 1, "Lm": 1, "Lo": 1, "Co": 1, "Nd": 8}


def looks_like_unicharset(start: bytes) -> bool:
    words = start.removeprefix(b"\xef\xbb\xbf").split(maxsplit=2)
    return len(words) > 1 and words[0].isdigit() and words[1] == b"NULL"


def parse_unicharset(data: bytes, name: object) -> tuple[str, ...]:
    def failure(problem: str) -> FormatError:
        return FormatError(f"{name}: {problem}. {COPY_AGAIN}")

    if not data:
        raise failure("it is empty")
    try:
        header, *rows = data.decode("utf-8-sig").replace("\r\n", "\n").rstrip(" \n").split("\n")
    except UnicodeDecodeError as error:
        raise failure(f"the unicharset is not UTF-8 at byte {error.start}") from error
    count = header.strip()
    if not (count.isascii() and count.isdigit() and len(count) < 9):
        raise failure("it is not a unicharset, whose first line is the number of entries")
    if int(count) != len(rows) or not rows:
        raise failure(f"cut short or damaged: it promises {count} entries and has {len(rows)}")
    symbols = []
    for number, row in enumerate(rows, 2):
        symbol, _, properties = row.partition(" ")
        if not symbol or not properties:
            raise failure(f"cut short or damaged: line {number} is not a unicharset entry")
        symbols.append(" " if symbol == "NULL" else symbol)
    return tuple(symbols)


def unicharset_to_bytes(symbols: Sequence[str]) -> bytes:
    ids = {symbol: number for number, symbol in enumerate(symbols)}
    rows = [_row(number, symbol, ids) for number, symbol in enumerate(symbols)]
    return "".join(f"{row}\n" for row in [len(symbols), *rows]).encode()


def _row(number: int, symbol: str, ids: Mapping[str, int]) -> str:
    if symbol == " ":
        return f"NULL 0 Common {number}"
    properties, script, direction = 0, "Common", "ON"
    other_case = mirror = number
    if symbol not in SPECIAL_SYMBOLS:
        for category in map(unicodedata.category, symbol):
            properties |= 16 if category[0] == "P" else _PROPERTIES.get(category, 0)
        script = font_unicodedata.script_name(font_unicodedata.script(symbol[0])).replace(" ", "_")
        direction = unicodedata.bidirectional(symbol[0]) or "L"
        # Tesseract takes a word with an AN digit for a Latin one, and misplaces its punctuation.
        direction = "EN" if direction == "AN" else direction
        other_case = ids.get(symbol.swapcase(), number)
        mirrored = "".join(chr(font_unicodedata.mirrored(ord(c)) or ord(c)) for c in symbol)
        mirror = ids.get(mirrored, number)
    normed = tesseract_normed(symbol)
    if normed.split() != [normed] or len(normed.encode()) > 60:
        normed = symbol
    fields = [symbol, f"{properties:x}", _NO_METRICS, script, other_case]
    fields += [_DIRECTIONS.index(direction), mirror, normed]
    return " ".join(map(str, fields)) + f"\t# {symbol}"
