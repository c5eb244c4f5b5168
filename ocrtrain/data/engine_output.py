"""Keeps an OCR engine's uncorrected readings from being taken for the truth."""

from collections.abc import Mapping
from pathlib import Path

from ocrtrain.data.line import Rejection
from ocrtrain.data.readers.interface import BoxPage, Label
from ocrtrain.formats.layout import Layout

Content = Label | Layout | BoxPage

ADVICE = "If it has been corrected, or is good enough, give --accept_engine_output"

# What Tesseract and ocropy write beside the plain text of an image.
_ENGINE_SUFFIXES = (".hocr", ".tsv", ".llocs", ".prob")


def rejection_of(content: Content, file: Path) -> Rejection | None:
    """If all of its text is an engine's. Single drafts on a page are rejected when it is cut."""
    if isinstance(content, Layout) and content.is_all_drafts():
        source = content.place_in(file)
    elif isinstance(content, Label) and content.engine_sign:
        source = str(file)
    else:
        return None
    return Rejection(source, "uncorrected engine output", f"{content.engine_sign}. {ADVICE}")


def marked(content: Content, sign: str) -> Content:
    """For a file that `sign` shows to be an engine's. What an editor has saved since is trusted."""
    if isinstance(content, Label):
        return content._replace(engine_sign=sign)
    if isinstance(content, Layout) and not content.was_edited:
        return content.with_drafts(True)._replace(engine_sign=sign)
    return content


def accepted(content: Content) -> Content:
    if isinstance(content, Label):
        return content._replace(engine_sign="")
    return content.with_drafts(False) if isinstance(content, Layout) else content


def without_text(content: Content) -> Content:
    """The same lines, for a teacher to read."""
    if not isinstance(content, Layout):
        return Label("")
    return content._replace(
        lines=[line._replace(text="", is_draft=False) for line in content.lines]
    )


def sign_around_plain_text(siblings: Mapping[str, Path], folder_keeps_readings: bool) -> str:
    """What shows that a NAME.txt is an engine's. Published sets use that name for the truth too."""
    for suffix in _ENGINE_SUFFIXES:
        if suffix in siblings:
            return f"an engine has written {siblings[suffix].name} beside it"
    if folder_keeps_readings:
        return "other images here have a .gt.txt as well as a .txt, so the .txt is a reading"
    return ""
