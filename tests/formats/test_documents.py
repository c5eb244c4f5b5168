import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrtrain.errors import DataError, FormatError, OcrtrainError
from ocrtrain.formats.documents import is_document, parsing, read_document

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def epub(**other_files):
    return {
        "META-INF/container.xml": '<container xmlns="urn:x"><rootfiles>'
        '<rootfile full-path="OPS/book.opf"/></rootfiles></container>',
        "OPS/book.opf": """<package xmlns="http://www.idpf.org/2007/opf"><manifest>
            <item id="a" href="a.xhtml"/><item id="z" href="../Text/M%C3%BChle%201.xhtml"/>
            <item id="notes" href="notes.xhtml"/><item id="nav" href="a.xhtml" properties="nav"/>
            </manifest><spine><itemref idref="nav"/><itemref idref="notes" linear="no"/>
            <itemref idref="z"/><itemref idref="a"/><itemref idref="z"/></spine></package>""",
        "OPS/a.xhtml": "<html><body><p>second</p></body></html>",
        "OPS/notes.xhtml": "<html><body><p>last</p></body></html>",
        "text/Mu\u0308hle 1.xhtml": '<?xml version="1.0" encoding="UTF-8"?>'
        '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head>'
        '<body><p><span epub:type="pagebreak"/>ﬁrſt&nbsp;one</p></body></html>',
    } | other_files


@pytest.fixture
def read(tmp_path):
    def read(data, name="book"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        assert is_document(tmp_path / name)
        return read_document(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "<h1>Mill</h1><p>An <i>old</i> m<b>ill</b><br>stood<td>a<td>b",
            "Mill\nAn old mill\nstood\na\nb",
        ),
        ("<nav>Home</nav><script>a<b</script><style>p{}</style>mill<!-- x -->s", "mills"),
        ("<p hidden>a</p><p style='display: none'>b</p><ruby>山<rt>やま</rt></ruby>中", "山中"),
        (
            "wa<span class='pagenum'>[Pg 5]</span>ter &amp; &lt;b&gt; m&uuml;hle",
            "water & <b> mühle",
        ),
        (
            "<img alt='T' src='t.png'>he <img alt='A wheel'>mill</body></html> stood",
            "The mill stood",
        ),
        (
            "mill <a epub:type='noteref'>1</a><aside>Of oak.</aside> stood<sup><a href='#n'>2</a>"
            "</sup> 1<sup>st</sup><div class='footnote'>Long.<a role='doc-backlink'>↩</a></div>",
            "mill[*] stood[*] 1st\nOf oak.\nLong.",
        ),
        ("<font>a " * 1000, " ".join("a" * 1000)),
    ],
    ids=lambda value: value[:20],
)
def test_html_gives_what_is_printed(read, body, text):
    assert read(f"<!DOCTYPE html><title>Title</title>{body}") == f"{text}\n"


@pytest.mark.parametrize(
    ("text", "declared", "saved_as"),
    [
        ("Мельница", "windows-1251", "cp1251"),
        ("Мельница", "windows-1251", "utf-8"),
        ("„Mühle“", "ISO-8859-1", "cp1252"),
        ("„Mühle“", "", "utf-8-sig"),
        ("„Mühle“", "utf-8", "utf-16"),
        ("山中", "shift_jis", "shift_jis"),
    ],
)
def test_html_is_the_same_in_any_encoding(read, text, declared, saved_as):
    page = f'<html><meta charset="{declared}"><p>{text}</p></html>'
    assert read(page.encode(saved_as)) == f"{text}\n"


def test_html_that_is_too_deep_is_not_cut_short_silently(read):
    with pytest.raises(FormatError, match="cannot be read to its end"):
        read("<font>a " * 3000, "book.html")


def test_an_epub_is_read_in_the_order_of_its_spine(read):
    assert read(zipped(epub())) == "ﬁrſt one\nsecond\nlast\n"


def test_an_epub_is_refused_if_its_text_is_locked_but_not_if_its_fonts_are(read):
    def locking(name):
        listed = f'<encryption><CipherReference URI="{name}"/></encryption>'
        return zipped(epub(**{"META-INF/encryption.xml": listed}))

    assert "second" in read(locking("OPS/font.otf"))
    with pytest.raises(DataError, match="DRM"):
        read(locking("OPS/a.xhtml"))


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<head>Mill</head><lg><l>one</l><l>two</l></lg>", "Mill\none\ntwo"),
        ("a<choice>\n <reg>u</reg>\n <orig>v</orig>\n</choice>ff", "avff"),
        (
            "<choice><corr>the</corr><sic><choice><expan>tem</expan><abbr>tẽ</abbr></choice></sic></choice>",
            "tẽ",
        ),
        (
            "<app><rdg>mull</rdg><lem>mill</lem></app> d<ex>omin</ex>us<supplied>,</supplied>",
            "mill dus",
        ),
        (
            'wa \n <lb break="no"/> ter wa⸗<lb break="no"/>ter wa-<lb/>\nter',
            "wa\xad\nter wa⸗\nter wa-\nter",
        ),
        ('山<lb break="no"/>中 12<lb break="no"/>34', "山中 1234"),
        ('wa<lb break="no"/><fw>ter</fw><lb/><pb/><fw>12</fw><lb/>ter', "wa\xad\nter"),
        (
            'mill<note n="1">Of <hi>oak</hi>.</note> by<note place="margin">1650</note> it',
            "mill[*] by it\nOf oak.\n1650",
        ),
        ('<w>mill</w>\n<pc join="left">,</pc>\n<w>a</w><gap/>', "mill,\na[*]"),
        ("&long-s;o &old;", "ſo old"),
    ],
)
def test_tei_gives_what_its_source_prints(read, body, text):
    entities = '<!ENTITY long-s "&#383;"><!ENTITY old "<hi>old</hi>">'
    document = (
        f'<!DOCTYPE TEI [{entities}]><TEI xmlns="http://www.tei-c.org/ns/1.0">'
        f"<teiHeader><title>Title</title></teiHeader><text><body>{body}</body></text></TEI>"
    )
    assert read(document) == read(document.encode("utf-16")) == f"{text}\n"


def test_docx_gives_its_text_with_changes_accepted_and_then_its_notes(read):
    body = """
        <w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>The m</w:t></w:r>
          <w:del><w:r><w:delText>u</w:delText></w:r></w:del><w:ins><w:r><w:t>i</w:t></w:r></w:ins>
          <w:r><w:t>ll</w:t><w:footnoteReference/><w:instrText>PAGE</w:instrText><w:tab/></w:r>
          <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
          <w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>wa</w:t><w:noBreakHyphen/><w:br/></w:r>
          <w:r><w:posOffset>914400</w:posOffset>
            <w:txbxContent><w:p><w:r><w:t>Box</w:t></w:r></w:p></w:txbxContent>
            <w:Fallback><w:t>Box</w:t></w:Fallback><w:t>ter</w:t></w:r></w:p>
        <w:p><w:r><w:t>End</w:t></w:r></w:p>"""
    files = {
        "word/document.xml": f"<w:document {WORD}>{body}</w:document>",
        "word/header1.xml": f"<w:hdr {WORD}><w:t>Head</w:t></w:hdr>",
        "word/footnotes.xml": f"<w:footnotes {WORD}><w:p><w:t>Of oak.</w:t></w:p></w:footnotes>",
    }
    assert read(zipped(files)) == "The mill[*] wa-\nter\nEnd\nBox\nOf oak.\n"


def test_alto_gives_its_lines_with_their_hyphens(read):
    document = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
        <Tags><OtherTag ID="a" LABEL="RunningTitleZone"/><OtherTag ID="b" LABEL="MarginTextZone"/></Tags>
        <TextBlock TAGREFS="a"><TextLine><String CONTENT="Head"/></TextLine></TextBlock>
        <TextBlock TAGREFS="b"><TextLine><String CONTENT="Note"/></TextLine></TextBlock>
        <TextBlock><TextLine><String CONTENT="cold"/><SP/><String CONTENT="wa" SUBS_CONTENT="water"/>
        <HYP CONTENT="⸗"/></TextLine><TextLine><String CONTENT="ter"/><String CONTENT="山"/>
        <String CONTENT="中"/></TextLine></TextBlock></alto>"""  # noqa: E501
    assert read(document) == "cold wa⸗\nter 山中\nNote\n"


def test_page_xml_gives_its_best_readings_in_reading_order(read):
    def says(text, index=0):
        return f'<TextEquiv index="{index}"><Unicode>{text}</Unicode></TextEquiv>'

    document = f"""<PcGts><Page><ReadingOrder><OrderedGroup>
        <RegionRefIndexed index="1" regionRef="a"/><RegionRefIndexed index="0" regionRef="b"/>
        </OrderedGroup></ReadingOrder>
        <TextRegion id="c" type="catch-word">{says("next")}</TextRegion>
        <TextRegion id="a">{says("whole region")}</TextRegion>
        <TextRegion id="b"><TextLine>{says("wrong", 1)}{says("right")}</TextLine>
        <TextLine><Word>{says("by")}</Word><Word>{says("words")}</Word></TextLine>{says("again")}
        </TextRegion></Page></PcGts>"""
    assert read(document) == "right\nby words\nwhole region\n"


def test_entities_neither_multiply_nor_open_files(read, tmp_path):
    growing = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    (tmp_path / "other.txt").write_text("other")
    other_file = f'<!ENTITY e12 SYSTEM "{(tmp_path / "other.txt").as_uri()}">'
    for entities in (f'<!ENTITY e0 "mill">{growing}', other_file):
        with pytest.raises(FormatError, match="book: the XML cannot be read"):
            read(f"<!DOCTYPE TEI [{entities}]><TEI><text>&e12;</text></TEI>")


def test_the_limits_hold_for_all_of_an_archive_once_it_is_unpacked(read, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_MARKUP_BYTES", 10_000)
    monkeypatch.setattr(parsing, "MAX_TAGS", 100)
    with pytest.raises(DataError, match="over the limit"):
        read(zipped(epub(**dict.fromkeys(("OPS/a.xhtml", "OPS/notes.xhtml"), "a" * 6000))))
    with pytest.raises(DataError, match="limit of 100 tags"):
        read(zipped(epub(**{"OPS/a.xhtml": "<p>" * 101})))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"content.xml": "text"}), "neither EPUB nor DOCX"),
        (zipped(epub())[:-30], "damaged, cut short"),
        (zipped(epub(), zipfile.ZIP_BZIP2), "unusual kind of compression"),
        (zipped({name: text for name, text in epub().items() if "notes" not in name}), "missing"),
        ("<TEI><text><p>cut", "XML cannot be read"),
        ('<TEI><text><xi:include xmlns:xi="urn:x" href="a.xml"/></text></TEI>', "includes other"),
    ],
    ids=range(6),
)
def test_an_unusable_document_is_refused_with_the_cause(read, data, cause):
    with pytest.raises(OcrtrainError, match=f"book: .*{cause}"):
        read(data)


@pytest.mark.parametrize("text", ["The <html> tag", "<1> The mill", "<i>The</i> mill", ""])
def test_plain_text_with_angle_brackets_is_no_document(tmp_path, text):
    (tmp_path / "book.txt").write_text(text)
    assert not is_document(tmp_path / "book.txt")


@given(st.lists(st.sampled_from(["mill", "ſo", "山中", "a&amp;b"]), min_size=1), st.randoms())
def test_inline_markup_changes_no_text(tmp_path_factory, words, chance):
    path = tmp_path_factory.getbasetemp() / "marked.xml"
    marked = " ".join(chance.choice(["{}", "<hi>{}</hi>", "{}<a/>"]).format(word) for word in words)
    for root in ("html", "TEI"):
        path.write_text(f"<{root}><text>{marked}</text></{root}>", "utf-8")
        assert read_document(path) == " ".join(words).replace("&amp;", "&") + "\n"
