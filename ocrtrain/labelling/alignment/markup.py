"""From an e-text as it is typed to one long row of what a printer would have set."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import regex

from ocrtrain.text.normalise import normalise
from ocrtrain.text.writing import HYPHENS, UNSPACED

# `normalise` drops control characters, so these can mark places until their positions are known.
_BREAK, _SEAM = "\x01", "\x02"
_PLACES = re.compile(f"{_BREAK}.|{_SEAM}")

# Project Gutenberg's notes. Of a footnote or sidenote only the wrapping goes.
_PICTURE = re.compile(r"\[(?:Illustration|Decoration|Blank Page)\b:?([^][]{0,2000})\]", re.I)
_NOTE = re.compile(r"\[(?:Footnote [^]:[]{1,9}|Sidenote):((?:[^][]|\[[^][]{0,99}\]){0,9999})\]")
_PAGE_NUMBER = re.compile(r"[\[{](?:Pg|Page|p|S)(?:\.? ?\d{1,5}|[. ]+[ivxlc]{1,8})[]}]", re.I)
_ITALICS = re.compile(r"(?<![^\W_])(?<!_)_(?![\s_])([^_]{1,2000})(?<!\s)_(?!_)")
_TYPED_DASH = re.compile(r"(?<!-)--(?!-)")
_NOTE_CALL = re.compile(r"(?<=[^\s])\[(?:\d{1,4}|[A-Z*])\]")
_BROKEN_WORD = regex.compile(rf"(?<=[\p{{L}}\p{{M}}])([{HYPHENS}\xad])\n(?=\p{{L}})")
_UNSPACED_WRAP = regex.compile(rf"(?V1)(?<={UNSPACED})\n(?={UNSPACED})")


class PlainText(NamedTuple):
    text: str
    # Where the e-text itself broke a word at the end of a row, with the hyphen that it had there.
    breaks: dict[int, str]
    # In order, where something was taken out that may be printed, such as the call of a footnote.
    seams: list[int]
    # How often each kind of markup was met.
    markup: Counter[str]


def plain_text(parts: Iterable[str]) -> PlainText:
    rows = (normalise(row) for part in parts for row in part.splitlines())
    text = "\n".join(filter(None, rows))
    markup: Counter[str] = Counter()
    for kind, pattern, replacement in (
        ("[Illustration] and the like", _PICTURE, r"\1"),
        ("[Footnote: ...] and the like", _NOTE, r"\1"),
        ("page numbers in brackets", _PAGE_NUMBER, ""),
        ("_italics_", _ITALICS, r"\1"),
        ("footnote calls such as [1]", _NOTE_CALL, _SEAM),
    ):
        text, markup[kind] = pattern.subn(replacement, text)
    if "—" not in text:
        text, markup["-- for a dash"] = _TYPED_DASH.subn("—", text)
    if markup.total():
        text = "\n".join(filter(None, (" ".join(row.split()) for row in text.split("\n"))))
    text = _BROKEN_WORD.sub(lambda match: _BREAK + match[1].replace("\xad", "-"), text)
    text = _UNSPACED_WRAP.sub("", text).replace("\n", " ").replace("\xad", "")
    breaks, seams, removed = {}, [], 0
    for place in _PLACES.finditer(text):
        # A hyphen at the end of a row may be part of the word, so a break is a seam too.
        seams.append(place.start() - removed)
        if place[0] != _SEAM:
            breaks[seams[-1]] = place[0][1]
        removed += len(place[0])
    return PlainText(_PLACES.sub("", text), breaks, seams, +markup)
