"""The text of a TEI edition, P4 or P5, as its source prints it."""

from lxml import etree

from ocrtrain.errors import DataError
from ocrtrain.formats.documents.running_text import (
    BREAK_IN_WORD,
    CALL,
    NO_SPACE,
    ElementRole,
    drop_text_between_children,
    running_text,
)

_BLOCKS = (
    *("ab", "addrLine", "argument", "byline", "castItem", "cell", "closer", "dateline", "div"),
    *("docImprint", "entry", "epigraph", "head", "item", "l", "lg", "line", "opener", "p", "row"),
    *("salute", "signed", "sp", "speaker", "text", "titlePart", "trailer", "zone"),
)
# What an editor has added. `fw` is a running head, catchword or signature.
_UNPRINTED = (
    *("teiHeader", "facsimile", "standOff", "fw", "figDesc", "desc", "index", "interp"),
    *("ex", "supplied", "binaryObject", "rt"),
)
_ROLES: dict[str, ElementRole | str] = {
    **dict.fromkeys(_BLOCKS, ElementRole.BLOCK),
    **dict.fromkeys(_UNPRINTED, ""),
    "figure": ElementRole.ASIDE,
    "gap": CALL,
    "space": " ",
}
# Among an element's alternatives, these are what the source has.
_AS_PRINTED = {"choice": ("orig", "sic", "abbr", "am"), "app": ("lem", "rdg")}
_MARGINS = ("margin", "left", "right", "inner", "outer")


def tei_text(root: etree._Element, name: object) -> str:
    _require_whole(root, name)
    if any(piece.strip() for text in root.iter("text") for piece in text.itertext()):
        # An edition may hold a second transcription, arranged by the zones of the page. It is
        # dropped, or the text would come twice.
        etree.strip_elements(root, "sourceDoc")
    for element in list(root.iter(*_AS_PRINTED)):
        _keep_what_is_printed(element)
    for element in root.iter("w", "pc"):
        _join_to_neighbours(element)
    return running_text(root, _role)


def _require_whole(root: etree._Element, name: object) -> None:
    """A header in another file does not matter."""
    text = root.find(".//text")
    if (root if text is None else text).find(".//include") is not None:
        raise DataError(
            f"{name}: it includes other files, which are not opened. Join them with "
            "`xmllint --xinclude`, and give the result."
        )


def _keep_what_is_printed(element: etree._Element) -> None:
    printed = (child for tag in _AS_PRINTED[element.tag] for child in element.findall(tag))
    first = next(printed, None)
    element[:] = element[:1] if first is None else [first]
    drop_text_between_children(element)


def _join_to_neighbours(token: etree._Element) -> None:
    """In a text that is divided into tokens, `join` says on which side one has no space."""
    if token.get("join") in ("left", "both"):
        token.text = NO_SPACE + (token.text or "")
    if token.get("join") in ("right", "both"):
        token.tail = NO_SPACE + (token.tail or "")


def _role(element: etree._Element) -> ElementRole | str:
    if element.tag in ("lb", "cb", "pb"):
        return BREAK_IN_WORD if element.get("break") == "no" else "\n"
    if element.tag == "note":
        place = element.get("place", "")
        if place == "inline":
            return ElementRole.INLINE
        has_no_call = place.startswith(_MARGINS) or element.get("type") == "editorial"
        return ElementRole.ASIDE if has_no_call else ElementRole.FOOTNOTE
    return _ROLES.get(element.tag, ElementRole.INLINE)
