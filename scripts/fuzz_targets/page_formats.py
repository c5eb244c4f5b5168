"""The descriptions of pages, from their bytes to the lines that are cut by them."""

import io
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from fuzz_targets import Target
from fuzz_targets.sources import PIXELS, PNG
from ocrtrain.data.sources import Intake
from ocrtrain.data.truth import true_pages
from ocrtrain.data.untranscribed import untranscribed_area

PAGE = """<PcGts><Page imageFilename="p.png" imageWidth="20" imageHeight="12"><ReadingOrder>
<RegionRefIndexed index="0" regionRef="r"/></ReadingOrder><TextRegion id="r" orientation="90"
readingDirection="top-to-bottom"><TextLine id="a"><Coords points="1,1 18,2 18,9 1,8"/>
<Baseline points="1,7 9,6 18,8"/><Word><Coords points="1,1 5,5"/><TextEquiv index="1"><Unicode>ab
</Unicode></TextEquiv></Word><Word><Coords points="6,1 9,5"/><Glyph><TextEquiv index="0"><Unicode>,
</Unicode></TextEquiv></Glyph></Word></TextLine></TextRegion><TextLine><Baseline points="18,9 2,8"/>
</TextLine></Page></PcGts>"""
ALTO = """<alto><MeasurementUnit>mm10</MeasurementUnit><Page WIDTH="40" HEIGHT="24" ROTATION="30">
<TextLine HPOS="2" VPOS="2" WIDTH="30" HEIGHT="16" BASELINE="2 14 30 15" BASEDIRECTION="rtl"><Shape>
<Polygon POINTS="2 2 30 3 30 18"/></Shape><String CONTENT="a"/><SP/><HYP/></TextLine><TextLine
HPOS="1" VPOS="1" WIDTH="9" HEIGHT="20"><String CONTENT="中" HPOS="1" VPOS="1" WIDTH="4" HEIGHT="4"
/><String CONTENT="(" HPOS="5" VPOS="1" WIDTH="4" HEIGHT="4"/></TextLine></Page></alto>"""
HOCR = """<!DOCTYPE html><html>
<div class='ocr_page' title='image "p.png"; bbox 0 0 20 12; ppageno 0'>
<p dir=rtl><span class=ocr_line title="bbox 1 1 18 9; baseline 0.1 -2"><span class=ocrx_word
title="bbox 1 1 5 9; x_wconf 9">a&amp;<del>b</del></span> <span class=ocrx_word title="bbox 6 1 9 9"
>.</span></span><br><span class=ocr_header
title="poly 1 1 9 1 9 9; textangle 90">c&#173;</span></div>
<div class=ocr_page></div></html>"""
ABBYY = """<document producer="FineReader"><page width="20" height="12"><text
orientation="RotatedClockwise"><line l="1" t="1" r="18" b="9"><formatting>a¬</formatting>
<formatting><charParams suspicious="1">b<charRecVariants/></charParams></formatting></line>
</text></page></document>"""

PAGE_WITH_REGION_TEXT = """<PcGts><Metadata><Creator>Tesseract</Creator></Metadata>
<Page imageFilename="p.png"><TextRegion><Coords points="0,0 19,11"/><TextLine>
<Coords points="1,1 18,5"/><Baseline points="1,4 17,4 9,2 18,9"/></TextLine><TextLine>
<Coords points="1,6 9,11"/></TextLine><TextEquiv conf="1"><Unicode>a b
c d</Unicode></TextEquiv></TextRegion><TextRegion><Coords points="2,2 5,5"/></TextRegion>
</Page></PcGts>"""
ALTO_BY_ENGINE = """<alto><Description><OCRProcessing/></Description><Page PHYSICAL_IMG_NR="1">
<TextLine HPOS="8" VPOS="1" WIDTH="9" HEIGHT="9" CS="true"><String CONTENT="a b" WC="1" HPOS="1"
VPOS="1" WIDTH="6" HEIGHT="9" SUBS_TYPE="HypPart1"/><HYP HPOS="8" WIDTH="2"/></TextLine><TextBlock
HPOS="1" VPOS="1" WIDTH="5" HEIGHT="5"/></Page></alto>"""


def use_page(path: Path) -> None:
    Intake(path, accept_engine_output=True)
    for page in true_pages(path).pages:
        untranscribed_area(page)


def _seeds(*texts: str) -> Callable[[Path], list[bytes]]:
    def seeds(folder: Path) -> list[bytes]:
        (folder / "p.png").write_bytes(PNG)
        tagged, exif = io.BytesIO(), Image.Exif()
        exif[0x0112] = 3
        Image.fromarray(PIXELS).save(tagged, "PNG", exif=exif, dpi=(300, 300))
        (folder / "q.png").write_bytes(tagged.getvalue())
        return [
            text.replace("p.png", name).encode() for text in texts for name in ("p.png", "q.png")
        ]

    return seeds


TARGETS = [
    Target("page", "p.xml", use_page, _seeds(PAGE, PAGE_WITH_REGION_TEXT)),
    Target("alto", "q.xml", use_page, _seeds(ALTO, ALTO_BY_ENGINE)),
    Target("hocr", "p.hocr", use_page, _seeds(HOCR)),
    Target("abbyy", "p.xml", use_page, _seeds(ABBYY)),
]
