"""Keeps an OCR engine's uncorrected readings from being taken for the truth."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ocrtrain.data.line import Rejection
from ocrtrain.data.readers.description import PageDescription
from ocrtrain.data.readers.interface import BoxPage, Label
from ocrtrain.layout.page import Author

Content = Label | PageDescription | BoxPage

ADVICE = "If it has been corrected, or is good enough, give --accept_engine_output"

# What Tesseract and ocropy write beside the plain text of an image.
_ENGINE_SUFFIXES = (".hocr", ".tsv", ".llocs", ".prob")


def rejection_of(content: Content, file: Path) -> Rejection | None:
    """A rejection if all of the text is an engine's.

    Single drafts are rejected later, in `pages`.
    """
    if isinstance(content, PageDescription) and content.is_all_drafts():
        source = content.place_in(file)
    elif isinstance(content, Label) and content.engine_sign:
        source = str(file)
    else:
        return None
    return Rejection(source, "uncorrected engine output", f"{content.engine_sign}. {ADVICE}")


def marked(content: Content, sign: str) -> Content:
    """Marks the text as an engine's, for the reason `sign`, unless an editor has saved it since."""
    if isinstance(content, Label):
        return content._replace(engine_sign=sign)
    if isinstance(content, PageDescription) and not content.was_edited:
        return content.written_by(Author.ENGINE)._replace(engine_sign=sign)
    return content


def accepted(content: Content) -> Content:
    if isinstance(content, Label):
        return content._replace(engine_sign="")
    return content.written_by(Author.PERSON) if isinstance(content, PageDescription) else content


def without_text(content: Content) -> Content:
    """The same lines with empty texts, which the model of --teacher is to fill in."""
    if not isinstance(content, PageDescription):
        return Label("")
    return content.with_each_line(lambda line: replace(line, text="", author=Author.PERSON))


def sign_around_plain_text(siblings: Mapping[str, Path], folder_keeps_readings: bool) -> str:
    """Why a NAME.txt seems to be an engine's output, or "".

    Some sets keep their truth in such files.
    """
    for suffix in _ENGINE_SUFFIXES:
        if suffix in siblings:
            return f"an engine has written {siblings[suffix].name} beside it"
    if folder_keeps_readings:
        return "other images here have a .gt.txt as well as a .txt, so the .txt is a reading"
    return ""
