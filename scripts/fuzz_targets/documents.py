"""E-texts with markup."""

import io
import zipfile

from fuzz_targets import Target
from ocrtrain.formats.documents import read_document

HTML = b"""<!DOCTYPE html><meta charset="latin-1"><nav>Home</nav><p><img alt="T">he m\xfchle<sup>
<a href="#n">1</a></sup><span class="pagenum">4</span><aside epub:type="footnote">Oak</aside>"""
TEI = b"""<!DOCTYPE TEI [<!ENTITY s "&#383;">]><TEI xmlns="urn:x"><teiHeader/><text><p>&s;o <choice>
<reg>u</reg><orig>v</orig></choice><note place="foot">Oak</note> wa<lb break="no"/>ter
<pc join="left">,</pc><app><lem>a</lem></app></p></text><sourceDoc/></TEI>"""
ALTO = b"""<alto><Tags><OtherTag ID="a" LABEL="MarginTextZone"/></Tags><TextBlock TAGREFS="a">
<TextLine><String CONTENT="cold"/><SP/><String CONTENT="wa"/><HYP/></TextLine></TextBlock></alto>"""
PAGE = b"""<PcGts><Page><ReadingOrder><RegionRefIndexed index="0" regionRef="a"/></ReadingOrder>
<TextRegion id="a" type="paragraph"><TextLine><Word><TextEquiv index="1"><Unicode>mill</Unicode>
</TextEquiv></Word></TextLine></TextRegion></Page></PcGts>"""
EPUB = {
    "META-INF/container.xml": '<container><rootfile full-path="a/b.opf"/></container>',
    "META-INF/encryption.xml": '<encryption><CipherReference URI="a/font"/></encryption>',
    "a/b.opf": '<package><manifest><item id="c" href="c.html"/></manifest>'
    '<spine><itemref idref="c"/></spine></package>',
    "a/c.html": HTML,
}
DOCX = {
    "word/document.xml": "<document><p><r><rPr><vanish val='0'/></rPr><t>mill</t>"
    "<footnoteReference/></r><txbxContent><t>box</t></txbxContent></p></document>",
    "word/footnotes.xml": "<footnotes><p><t>Oak</t></p></footnotes>",
}


def zipped(files: dict, method: int) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def archives(_: object) -> list[bytes]:
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    return [zipped(files, method) for files in (EPUB, DOCX) for method in methods]


TARGETS = [
    Target("html_text", "book.html", read_document, lambda _: [HTML]),
    Target("xml_text", "book.xml", read_document, lambda _: [TEI, ALTO, PAGE]),
    Target("zipped_text", "book.epub", read_document, archives),
]
