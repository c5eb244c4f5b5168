"""The forms in which a line's characters go into a file."""

import re
import unicodedata

from ocrtrain.text.normalise import normalise

_ROW_AND_PAGE_BREAKS = re.compile("[\t-\r\x1c-\x1f\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")
# Python keeps the undecodable bytes of a file's name as surrogates.
_NO_CHARACTERS = re.compile("[\ud800-\udfff\ufffe\uffff]")

# The Medieval Unicode Font Initiative's private-use characters that transcribers of print use.
_MUFI_LETTERS = {
    "\ue42c": "ä",
    "\ue644": "ö",
    "\ue72b": "ü",
    "\ue8bf": "qꝫ",
    "\ueada": "st",
    "\ueba1": "sh",
    "\ueba2": "si",
    "\ueba3": "sl",
    "\ueba6": "ss",
    "\ueba7": "ssi",
    "\ueec4": "ck",
    "\ueec5": "ct",
    "\ueedc": "tz",
    "\uf502": "ch",
}
_PLAIN_LETTERS = str.maketrans(
    {"ſ": "s", "ẛ": "ṡ", "ꝛ": "r", "Ꝛ": "R"} | dict.fromkeys("‐‑⸗⹀¬\xad", "-") | _MUFI_LETTERS
)
# Ligatures, Greek letters in their other shapes, and the positional forms of Hebrew and Arabic.
_SHAPES_OF_LETTERS = re.compile("[Ĳĳϐϑϕϖϰϱϵ\ufb00-\ufdff\ufe70-\ufefc]")
_E_ABOVE_A_VOWEL = re.compile("(?<=[aouAOU])\u0364")


def storable(text: str) -> str:
    """`text` without what would end a row or a page, or what XML cannot hold.

    Tabs and breaks become spaces. The other control characters leave no ink, and are left out.
    """
    text = _CONTROLS.sub("", _ROW_AND_PAGE_BREAKS.sub(" ", text))
    return _NO_CHARACTERS.sub("\ufffd", text)


def search_form(text: str) -> str:
    """`text` with the letters that people type into a search box."""
    text = normalise(text).translate(_PLAIN_LETTERS)
    text = _SHAPES_OF_LETTERS.sub(lambda shape: unicodedata.normalize("NFKC", shape[0]), text)
    return normalise(_E_ABOVE_A_VOWEL.sub("\u0308", text))
