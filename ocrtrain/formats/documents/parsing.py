"""Parsing XML with lxml, within limits on size, and without opening any other file."""

import re

from lxml import etree

from ocrtrain.errors import DataError, FormatError

MAX_MARKUP_BYTES = 100_000_000
# A parsed element takes some 150 bytes, however short its tag is.
MAX_TAGS = 5_000_000


def require_markup_size(size: int, name: object) -> None:
    if size > MAX_MARKUP_BYTES:
        raise DataError(
            f"{name}: its markup is over the limit of {MAX_MARKUP_BYTES // 1_000_000} MB. Give "
            "only the volume that was scanned."
        )


def require_few_tags(data: bytes, name: object) -> None:
    if data.count(b"<") > MAX_TAGS:
        raise DataError(
            f"{name}: it has more than the limit of {MAX_TAGS:,} tags. Give only the volume that "
            "was scanned."
        )


def xml_tree(data: bytes, name: object) -> etree._Element:
    """The root element. No tag has a namespace, which is all that tells schema versions apart.

    The file's own entities are expanded, but libxml2 refuses those that multiply its size.
    """
    require_few_tags(data, name)
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(re.sub(rb"\A(\xef\xbb\xbf)?\s+(?=<)", b"", data), parser)
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
    except (etree.LxmlError, ValueError) as error:
        raise FormatError(
            f"{name}: the XML cannot be read ({error}). Export it again, or save it as plain text."
        ) from error
    return root
