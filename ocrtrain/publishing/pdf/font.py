"""A font that draws nothing, and gives every character of the book the same box."""

import io
import itertools

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name, Object, Pdf

from ocrtrain.errors import DataError
from ocrtrain.publishing.pdf.drawing_order import LEFT_TO_RIGHT_MARK, RIGHT_TO_LEFT_MARK
from ocrtrain.publishing.pdf.objects import compressed_stream

# A character's box, as shares of the font's size.
WIDTH, ASCENT, DESCENT = 0.5, 0.8, 0.2

_NAME = "OcrtrainInvisible"
_UNITS = 1000
_WIDTH, _ASCENT, _DESCENT = (round(share * _UNITS) for share in (WIDTH, ASCENT, DESCENT))
_CODES_WITHOUT_WIDTH = {LEFT_TO_RIGHT_MARK: 1, RIGHT_TO_LEFT_MARK: 2}
_LAST_CODE = 0xFFFF
# The most that one section of a character map may have.
_ENTRIES_IN_A_SECTION = 100
_SYMBOLIC = 0b100
_UNICODE_MAP = """/CIDInit /ProcSet findresource begin
12 dict begin
begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def
/CMapType 2 def
1 begincodespacerange
<0000> <FFFF>
endcodespacerange
{sections}endcmap
CMapName currentdict /CMap defineresource pop
end
end
"""


def width_of(text: str) -> float:
    """As a share of the font's size."""
    return WIDTH * sum(character not in _CODES_WITHOUT_WIDTH for character in text)


class InvisibleFont:
    """Characters get two-byte codes as they are met, so those beyond U+FFFF have one too."""

    def __init__(self) -> None:
        self._codes = dict(_CODES_WITHOUT_WIDTH)

    def string(self, text: str) -> str:
        """`text` as a string in a content stream. In hexadecimal, no character has a meaning."""
        codes = [self._codes.setdefault(character, len(self._codes) + 1) for character in text]
        if len(self._codes) > _LAST_CODE:
            raise DataError(
                f"The book has over {_LAST_CODE:,} different characters, which is the limit for "
                "one PDF. Write it in parts, with --page_range."
            )
        return "<" + "".join(f"{code:04X}" for code in codes) + ">"

    def embed(self, document: Pdf) -> Object:
        """With the characters that have been met so far."""
        program = _truetype_program()
        font_file = compressed_stream(document, program)
        font_file.Length1 = len(program)
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name(f"/{_NAME}"),
            Flags=_SYMBOLIC,
            FontBBox=[0, -_DESCENT, _WIDTH, _ASCENT],
            ItalicAngle=0,
            Ascent=_ASCENT,
            Descent=-_DESCENT,
            CapHeight=_ASCENT,
            StemV=80,
            FontFile2=font_file,
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=Name(f"/{_NAME}"),
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=document.make_indirect(descriptor),
            DW=_WIDTH,
            W=[1, [0] * len(_CODES_WITHOUT_WIDTH)],
            CIDToGIDMap=compressed_stream(document, self._glyph_map()),
        )
        font = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=Name(f"/{_NAME}"),
            Encoding=Name("/Identity-H"),
            DescendantFonts=[document.make_indirect(glyphs)],
            ToUnicode=compressed_stream(document, self._unicode_map().encode()),
        )
        return document.make_indirect(font)

    def _glyph_map(self) -> bytes:
        """For each code from 0, the number of its glyph: 1 is the box, and 2 has no width."""
        glyphs = (b"\0\2" if each in _CODES_WITHOUT_WIDTH else b"\0\1" for each in self._codes)
        return b"\0\0" + b"".join(glyphs)

    def _unicode_map(self) -> str:
        entries = (
            f"<{code:04X}> <{character.encode('utf-16-be').hex()}>\n"
            for character, code in self._codes.items()
        )
        sections = []
        while section := list(itertools.islice(entries, _ENTRIES_IN_A_SECTION)):
            sections.append(f"{len(section)} beginbfchar\n{''.join(section)}endbfchar\n")
        return _UNICODE_MAP.format(sections="".join(sections))


def _truetype_program() -> bytes:
    # PDFium takes a character's box from its outline. Two strokes without area span the box.
    pen = TTGlyphPen(None)
    for x, y, inwards in ((0, -_DESCENT, 1), (_WIDTH, _ASCENT, -1)):
        pen.moveTo((x, y))
        pen.lineTo((x + inwards, y))
        pen.closePath()
    glyphs = {
        ".notdef": TTGlyphPen(None).glyph(),
        "box": pen.glyph(),
        "mark": TTGlyphPen(None).glyph(),
    }
    builder = FontBuilder(_UNITS, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (_WIDTH, 0)) | {"mark": (0, 0)})
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=-_DESCENT)
    builder.setupNameTable({"familyName": _NAME, "styleName": "Regular", "psName": _NAME})
    builder.setupPost(keepGlyphNames=False)
    # A fixed date, 1 January 2000, so that the same book gives the same bytes.
    builder.updateHead(created=3_029_529_600, modified=3_029_529_600)
    program = io.BytesIO()
    builder.save(program)
    return program.getvalue()
