"""The text of a web page or of an EPUB's chapter."""

import codecs
import re

from lxml import etree

from ocrtrain.errors import FormatError
from ocrtrain.formats.documents.parsing import require_few_tags
from ocrtrain.formats.documents.running_text import CALL, ElementRole, running_text
from ocrtrain.runtime.files import decode_text

_BLOCKS = {
    *("address", "article", "blockquote", "br", "caption", "center", "dd", "div", "dl", "dt"),
    *("footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "ol", "p"),
    *("pre", "section", "table", "td", "th", "tr", "ul"),
}
# Ruby, `rt`, is printed beside the line and is no part of it.
_UNPRINTED_TAGS = {
    *("head", "title", "script", "noscript", "style", "template", "nav", "svg", "annotation"),
    *("button", "select", "textarea", "iframe", "rt", "rp"),
}
# These are values of `epub:type`, of `role` and of `class`. The classes are those of Project
# Gutenberg, Wikisource and Pandoc.
_UNPRINTED_KINDS = {
    *("navigation", "toc", "landmarks", "page-list", "pagebreak", "backlink"),
    *("pagenum", "pageno", "pg-boilerplate", "footnote-back"),
    *("ws-noexport", "mw-editsection", "mw-cite-backlink"),
}
_CALL_KINDS = {"noteref", "fnanchor", "footnote-ref"}
_ASIDE_KINDS = {"footnote", "footnotes", "endnote", "endnotes", "rearnote", "sidenote"}
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_DECLARED_ENCODING = re.compile(rb"""<[^<>]*(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)


def html_text(data: bytes, name: object) -> str:
    require_few_tags(data, name)
    # With `huge_tree`, tags that were never closed may nest 2,048 deep, and not only 256.
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # The parser drops whatever follows an end tag of the page, where browsers show it.
    text = re.sub(r"(?i)</(?:body|html)\s*>", "", _decoded(data, name))
    root = etree.fromstring(text.encode(errors="replace") or b" ", parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise FormatError(
            f"{name}: the HTML cannot be read to its end ({fatal[0].message.strip()}). Open it in "
            "a browser, and save it as plain text."
        )
    return "" if root is None else running_text(root, _role)


def _decoded(data: bytes, name: object) -> str:
    """By the encoding that the page declares, unless it has been saved as Unicode since."""
    declared = _DECLARED_ENCODING.search(data[:4096])
    if not declared or data.decode("utf-8", "ignore").encode() == data:
        return decode_text(data, name, is_excerpt=True)
    try:
        encoding = codecs.lookup(declared[1].decode()).name
        # Browsers read these two as Windows-1252, so pages rely on that.
        return data.decode("cp1252" if encoding in ("iso8859-1", "ascii") else encoding)
    except (LookupError, ValueError):
        return decode_text(data, name, is_excerpt=True)


def _role(element: etree._Element) -> ElementRole | str:
    tag = element.tag
    stated = " ".join(element.get(name, "") for name in ("epub:type", "role", "class"))
    kinds = {kind.removeprefix("doc-") for kind in stated.lower().split()}
    if tag in ("html", "body"):
        return ElementRole.BLOCK
    if tag in _UNPRINTED_TAGS or kinds & _UNPRINTED_KINDS:
        return ""
    if kinds & _CALL_KINDS or _is_raised_link(element) or (tag == "a" and kinds & _ASIDE_KINDS):
        return CALL
    if tag in ("aside", "figure") or kinds & _ASIDE_KINDS:
        return ElementRole.ASIDE
    if "hidden" in element.attrib or _HIDDEN.search(element.get("style", "")):
        return ""
    if tag == "img":
        # An ornamented initial is a picture of one letter.
        letter: str = element.get("alt", "").strip()
        return letter if len(letter) == 1 and letter.isupper() else ""
    return ElementRole.BLOCK if tag in _BLOCKS else ElementRole.INLINE


def _is_raised_link(element: etree._Element) -> bool:
    """A superscript that links to an anchor is the usual call of a footnote."""
    if len(element) != 1 or {element.tag, element[0].tag} != {"a", "sup"}:
        return False
    has_other_text = (element.text or "").strip(" [(") or (element[0].tail or "").strip(" ])")
    return not has_other_text and "#" in element.get("href", element[0].get("href", ""))
