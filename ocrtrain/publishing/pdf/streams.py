"""New streams of a PDF."""

import zlib

from pikepdf import Name, Pdf, Stream


def compressed_stream(document: Pdf, data: bytes) -> Stream:
    """The file is saved with every stream as it stands, so a new one is compressed here."""
    return Stream(document, zlib.compress(data, 9), Filter=Name.FlateDecode)
