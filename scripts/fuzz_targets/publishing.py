"""A user's PDF that gets a text layer: its old text, its forms and its bookmarks."""

from pathlib import Path

from fuzz_targets import Target
from ocrtrain.layout.page import Box, Page, Region, TextLine
from ocrtrain.publishing import FORMATS, WriterOptions
from ocrtrain.scans.pages import list_pages

# It has no table of objects, so that a mutation may change any length. Both libraries rebuild it.
PDF = b"""%PDF-1.5
1 0 obj <</Type /Catalog /Pages 2 0 R /Outlines 8 0 R /Dests <</old [4 0 R /Fit]>>
/Names <</Dests <</Names [(end) <</D [4 0 R /XYZ 1 2 null]>>]>>>>>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R 4 0 R] /Count 2 /MediaBox [0 0 90 60] /Rotate 90
/Resources <</XObject <</I 6 0 R /X 7 0 R>> /ExtGState <</G <</ca 0>>>>>>>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /Contents 5 0 R /CropBox [1 1 80 50]
/Annots [<</Subtype /Link /Dest /old>>]>> endobj
4 0 obj <</Type /Page /Parent 2 0 R /Contents [5 0 R]>> endobj
5 0 obj <</Length 81>> stream
q 90 0 0 60 0 0 cm /I Do Q q /G gs /X Do Q BT /F 9 Tf 3 Tr (a) ' 0 Tr (b) Tj ET
endstream endobj
6 0 obj <</Subtype /Image /Width 1 /Height 1 /BitsPerComponent 8 /ColorSpace /DeviceGray
/Length 1>> stream
x
endstream endobj
7 0 obj <</Subtype /Form /BBox [0 0 90 60] /Length 30>> stream
BT /F 9 Tf 0 0 (c) " ET /X Do
endstream endobj
8 0 obj <</First 9 0 R /Last 9 0 R>> endobj
9 0 obj <</Title (One) /Dest [3 0 R /Fit] /First 10 0 R /Last 10 0 R /Count -1>> endobj
10 0 obj <</Title (Two) /A <</S /GoTo /D (end)>>>> endobj
trailer <</Root 1 0 R /Size 11>>
"""
LINE = TextLine(text="old mill", outline=Box(10, 10, 90, 30).corners())
PAGE = Page(size=(100, 160), regions=(Region(lines=(LINE,)),))


def add_layers(path: Path) -> None:
    """To the whole file, and to a part of it."""
    scans = list_pages(path)[:3]
    for chosen in (scans, scans[:1]):
        with FORMATS["pdf"](path.with_name("searchable.pdf"), WriterOptions("model")) as writer:
            for scan in chosen:
                writer.add(PAGE, scan)


TARGETS = [Target("searchable-pdf", "book.pdf", add_layers, lambda _: [PDF])]
