"""The text of an EPUB 2 or EPUB 3 book."""

import posixpath
import urllib.parse

from ocrtrain.errors import DataError, FormatError
from ocrtrain.formats.documents.archive import DocumentArchive
from ocrtrain.formats.documents.html import html_text

EPUB_CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"


def epub_text(archive: DocumentArchive) -> str:
    chapters = _chapters(archive)
    if _encrypted_parts(archive) & set(chapters):
        raise DataError(
            f"{archive.path}: its text is encrypted (DRM). Get an edition that is not locked."
        )
    return "".join(
        html_text(archive.read(name), f"{archive.path}, part {name!r}") for name in chapters
    )


def _chapters(archive: DocumentArchive) -> list[str]:
    """In the spine's order. Those outside the linear order, which are mostly notes, come last."""
    root_file = archive.xml(EPUB_CONTAINER).find(".//rootfile[@full-path]")
    if root_file is None:
        raise FormatError(f"{archive.path}: this EPUB names no package. Get a new copy of it.")
    package_name = root_file.get("full-path")
    package = archive.xml(package_name)
    items = {item.get("id"): item for item in package.iterfind("manifest/item")}
    spine = package.findall("spine/itemref")
    chapters = []
    for entry in sorted(spine, key=lambda entry: entry.get("linear") == "no"):
        item = items.get(entry.get("idref"))
        if item is None:
            raise FormatError(
                f"{archive.path}: its chapter {entry.get('idref')!r} is missing. Get a new copy "
                "of it."
            )
        is_navigation = "nav" in item.get("properties", "").split()
        if not is_navigation and not item.get("media-type", "").startswith("image/"):
            chapters.append(_part_name(posixpath.dirname(package_name), item.get("href", "")))
    return list(dict.fromkeys(chapters))


def _encrypted_parts(archive: DocumentArchive) -> set[str]:
    """The names of the encrypted parts. Many books without copy protection encrypt their fonts."""
    if _ENCRYPTION not in archive.names:
        return set()
    references = archive.xml(_ENCRYPTION).iter("CipherReference")
    return {_part_name("", reference.get("URI", "")) for reference in references}


def _part_name(folder: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(folder, urllib.parse.unquote(link.partition("#")[0])))
