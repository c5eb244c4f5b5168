"""Making a PDF's objects with pikepdf, and what reading damaged ones raises."""

import zlib

from pikepdf import Name, OutlineStructureError, PasswordError, Pdf, PdfError, Stream

# What pikepdf raises for a damaged file. An object of the wrong kind gives one of Python's own.
DAMAGE_ERRORS = (
    *(PdfError, PasswordError, OutlineStructureError, UserWarning),
    *(RuntimeError, ValueError, TypeError, LookupError, AttributeError),
)


def compressed_stream(document: Pdf, data: bytes) -> Stream:
    """The file is saved with every stream as it stands, so a new one is compressed here."""
    return Stream(document, zlib.compress(data, 9), Filter=Name.FlateDecode)
