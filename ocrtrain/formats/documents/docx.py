"""The text of a Word document, with its tracked changes accepted."""

import re

from lxml import etree

from ocrtrain.errors import FormatError
from ocrtrain.formats.documents.archive import DocumentArchive
from ocrtrain.formats.documents.running_text import (
    CALL,
    ElementRole,
    drop_text_between_children,
    running_text,
)

# Word for the web numbers the main part.
_MAIN_PART = re.compile(r"word/document\d*\.xml")
_NOTE_PARTS = ("word/footnotes.xml", "word/endnotes.xml")
_ROLES: dict[str, ElementRole | str] = {
    "p": ElementRole.BLOCK,
    "txbxContent": ElementRole.ASIDE,
    **dict.fromkeys(("br", "cr"), "\n"),
    **dict.fromkeys(("tab", "ptab"), " "),
    "noBreakHyphen": "-",
    "softHyphen": "\xad",
    **dict.fromkeys(("footnoteReference", "endnoteReference"), CALL),
    # A paragraph's settings, deleted text, ruby, and a text box's copy for older programs.
    **dict.fromkeys(("pPr", "del", "moveFrom", "rt", "Fallback"), ""),
}


def docx_text(archive: DocumentArchive) -> str:
    main = next(filter(_MAIN_PART.fullmatch, archive.names), None)
    if main is None:
        raise FormatError(f"{archive.path}: this Word document has no text part. Save it again.")
    parts = [main, *(name for name in _NOTE_PARTS if name in archive.names)]
    return "".join(_part_text(archive.xml(name)) for name in parts)


def _part_text(root: etree._Element) -> str:
    # Only `t` holds what is printed. Other elements hold field codes and measures.
    for element in root.iter():
        if element.tag != "t":
            drop_text_between_children(element)
    return running_text(root, _role)


def _role(element: etree._Element) -> ElementRole | str:
    is_hidden = element.tag == "r" and _setting(element, "rPr/vanish") in ("", "1", "true", "on")
    is_table_of_contents = (
        element.tag == "sdt"
        and _setting(element, "sdtPr/docPartObj/docPartGallery") == "Table of Contents"
    )
    return "" if is_hidden or is_table_of_contents else _ROLES.get(element.tag, ElementRole.INLINE)


def _setting(element: etree._Element, path: str) -> str | None:
    """The value of the setting at `path`. It is "" if that is there without one."""
    setting = element.find(path)
    return None if setting is None else "".join(setting.attrib.values())
