"""Small pages, PDFs written object by object, and a stand-in for `tesseract`."""

import io
import struct
import sys
import zlib

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.support import SERIF

TEXTS = [
    "The first line of this page is here",
    "and a second line follows it closely",
    "before the third one ends the page.",
]
OTHER_TEXTS = ["Another leaf begins with other words", "which nobody has read until today."]


def printed(texts=TEXTS, font=SERIF, **options):
    page = Image.new("L", (760, 100 + 50 * len(texts)), 255)
    for row, text in enumerate(texts):
        ImageDraw.Draw(page).text(
            (40, 50 + 50 * row), text, 0, ImageFont.truetype(font, 30, **options)
        )
    return page


def noise(height=61, width=43, *channels, seed=0):
    """Any resampling changes it."""
    return np.random.default_rng(seed).integers(0, 256, (height, width, *channels), np.uint8)


def encoded(pixels, kind, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def stream(entries, data):
    return f"<<{entries} /Length {len(data)}>>\nstream\n".encode() + data + b"\nendstream"


def image_object(pixels, compression="FlateDecode", data=None, entries=None):
    space = "DeviceRGB" if pixels.ndim == 3 else "DeviceGray"
    entries = (
        entries or f"/ColorSpace /{space} /BitsPerComponent {1 if pixels.dtype == bool else 8}"
    )
    return stream(
        f"/Subtype /Image /Width {pixels.shape[1]} /Height {pixels.shape[0]} {entries} "
        f"/Filter /{compression}",
        zlib.compress(pixels.tobytes()) if data is None else data,
    )


def group_4(ink):
    """CCITT Group 4 data in which True is black."""
    tiff = encoded(ink, "TIFF", compression="group4")
    with Image.open(io.BytesIO(tiff)) as image:
        [start], [length] = image.tag_v2[273], image.tag_v2[279]
    return tiff[start : start + length]


def jbig2(ink):
    """A page and one generic region, which JBIG2 allows to be in Group 4."""

    def segment(number, kind, data):
        return struct.pack(">IBBBI", number, kind, 0, 1, len(data)) + data

    size = struct.pack(">II8x", ink.shape[1], ink.shape[0])
    return segment(0, 48, size + bytes(3)) + segment(1, 38, size + b"\0\1" + group_4(ink))


def write_pdf(path, size, contents, objects=(), page="", trailer=""):
    """A page for each of `contents`. They draw `objects` as /X0, /X1..., and write in /F.

    Those objects have the numbers from 3.
    """
    names = " ".join(f"/X{number} {3 + number} 0 R" for number in range(len(objects)))
    font = "/Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Times-Roman>>>>"
    first = 3 + len(objects)
    kids = " ".join(f"{first + 2 * number} 0 R" for number in range(len(contents)))
    parts = [
        b"<</Type /Catalog /Pages 2 0 R>>",
        f"<</Type /Pages /Kids [{kids}] /Count {len(contents)}>>".encode(),
        *objects,
    ]
    for content in contents:
        entries = (
            f"/Type /Page /Parent 2 0 R /MediaBox [0 0 {size[0]} {size[1]}] {page} "
            f"/Resources <</XObject <<{names}>> {font}>> /Contents {len(parts) + 2} 0 R"
        )
        parts += [f"<<{entries}>>".encode(), stream("", content.encode())]
    data, table = b"%PDF-1.5\n", f"xref\n0 {len(parts) + 1}\n0000000000 65535 f \n"
    for number, part in enumerate(parts, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, part)
    table += f"trailer\n<</Size {len(parts) + 1} /Root 1 0 R {trailer}>>\n"
    path.write_bytes(data + f"{table}startxref\n{len(data)}\n%%EOF\n".encode())
    return path


def placed(number, width, height, left=0, bottom=0):
    return f"q {width} 0 0 {height} {left} {bottom} cm /X{number} Do Q "


def typeset(texts, mode=0):
    """For a page of 220 by 80 points. Mode 3 is invisible."""
    return f"BT /F 10 Tf {mode} Tr 14 TL 15 70 Td " + " ".join(f"({t}) '" for t in texts) + " ET"


def stand_in(folder, monkeypatch, code, version="5.3.0"):
    """Python `code` takes the place of `tesseract`."""
    script = folder / "stand-in.py"
    answer = f"if '--version' in sys.argv: print('tesseract {version}'); sys.exit()"
    script.write_text(f"import os, sys, time\n{answer}\n{code}\n")
    launcher = folder / ("tesseract.bat" if sys.platform == "win32" else "tesseract")
    call = f'"{sys.executable}" -S "{script}"'
    launcher.write_text(f"@{call} %*" if launcher.suffix else f'#!/bin/sh\nexec {call} "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("TESSERACT", str(launcher))
