"""The pages of the searchable PDF: the user's own, and those made of images."""

import io
import os
import sys

import numpy as np
import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name, OutlineItem
from PIL import Image

from ocrtrain.layout.page import Region
from ocrtrain.scans.pages import list_pages
from tests.publishing.books import line_at, page_of, publish
from tests.publishing.viewers import (
    image_streams,
    on_screen,
    overlap,
    page_sizes,
    pdfium_texts,
    poppler_text,
    searchable,
    selection,
    shown,
    text_object_count,
)
from tests.scans.making import encoded, group_4, image_object, noise, placed, stream, write_pdf

SCAN = image_object(noise(600, 400))
WHOLE = placed(0, 200, 300)
FONT = "/Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Times-Roman>>>>"
STAMP = "BT /F 12 Tf 0 Tr 20 10 Td (Digitised) Tj ET "


def read_page(size=(400, 600), text="old mill", **fields):
    return page_of(Region(lines=(line_at(text, 60, 100),)), size=size, **fields)


def old(mode, text="stale"):
    return f"BT /F 12 Tf {mode} Tr 20 150 Td ({text}) Tj ET "


def form(content, resources=""):
    entries = f"/Subtype /Form /BBox [0 0 200 300] /Resources <<{FONT} {resources}>>"
    return stream(entries, content.encode())


@pytest.mark.parametrize(
    ("entries", "quarter_turns"),
    [
        ("", 0),
        ("", 2),
        ("/Rotate 90", 0),
        ("/Rotate -90 /CropBox [20 30 190 280]", 1),
        ("/Rotate 180 /CropBox [250 280 10 -20] /UserUnit 2.5", 3),
    ],
)
def test_a_page_is_shown_upright_with_its_words_in_place(tmp_path, entries, quarter_turns):
    # The content leaves a changed matrix behind it.
    source = write_pdf(tmp_path / "in.pdf", (200, 300), [WHOLE + "2 0 0 2 9 9 cm"], [SCAN], entries)
    upright = np.rot90(shown(source), quarter_turns)
    page = read_page(upright.shape[::-1], quarter_turns=quarter_turns)
    path = searchable(tmp_path, source, [page])
    assert np.array_equal(shown(path), upright)
    assert overlap(selection(path, "mill", page.size), page.lines[0].words[1].box) > 0.9
    assert poppler_text(path).strip() == "old mill"
    assert image_streams(path) == image_streams(source)


@pytest.mark.parametrize("stamp", ["", STAMP])
@pytest.mark.parametrize(
    "content",
    [
        WHOLE + old(3),
        old(0) + WHOLE,
        WHOLE + "/X1 Do ",
        WHOLE + "q 3 Tr /X2 Do Q ",
        WHOLE + "/X3 Do ",
        WHOLE + "BT /F 12 Tf 3 Tr 14 TL 20 150 Td [(sta) 1 (le)] TJ (stale) ' 0 0 (stale) \" ET ",
    ],
    ids=["invisible", "under the image", "nested forms", "inherited", "transparent", "operators"],
)
def test_an_old_layer_is_replaced_and_a_stamp_stays(tmp_path, content, stamp):
    objects = [
        SCAN,
        form("3 Tr /Inner Do", "/XObject <</Inner 5 0 R>>"),
        form("BT /F 12 Tf 20 150 Td (stale) Tj ET"),
        form("/Clear gs " + old(0), "/ExtGState <</Clear <</ca 0>>>>"),
    ]
    source = write_pdf(tmp_path / "in.pdf", (200, 300), [content + stamp], objects)
    assert "stale" in poppler_text(source)
    path = searchable(tmp_path, source, [read_page()])
    assert poppler_text(path).split() == ["old", "mill", *["Digitised"] * bool(stamp)]
    assert np.array_equal(on_screen(path), on_screen(source))


def test_visible_text_stays_in_place_after_hidden_text_on_its_line(tmp_path):
    mixed = "BT /F 12 Tf 14 TL 20 50 Td 3 Tr (stale) ' T* (gap) Tj 0 Tr (seen) Tj ET"
    source = write_pdf(tmp_path / "in.pdf", (200, 300), [WHOLE + mixed], [SCAN])
    path = searchable(tmp_path, source, [read_page()])
    assert "stale" not in poppler_text(path)
    assert np.array_equal(on_screen(path), on_screen(source))


def test_a_footer_that_was_read_is_not_there_twice(tmp_path):
    source = write_pdf(
        tmp_path / "in.pdf", (200, 300), [placed(0, 200, 250, 0, 50) + STAMP], [SCAN]
    )
    lines = line_at("old mill", 60, 100), line_at("Digitised", 30, 550)
    path = searchable(tmp_path, source, [page_of(Region(lines=lines), size=(400, 600))])
    assert poppler_text(path).split() == ["old", "mill", "Digitised"]


@pytest.mark.parametrize("picture", ["", placed(0, 40, 60, 150, 0)])
def test_a_page_of_real_text_is_left_alone(tmp_path, picture):
    content = picture + "BT /F 20 Tf 30 236 Td (real words) Tj ET"
    source = write_pdf(tmp_path / "in.pdf", (200, 300), [content], [SCAN])
    with pikepdf.open(searchable(tmp_path, source, [read_page()])) as document:
        assert document.pages[0].Contents.read_bytes() == content.encode()


def test_writing_again_replaces_our_own_layer(tmp_path):
    source = write_pdf(tmp_path / "in.pdf", (200, 300), [WHOLE], [SCAN])
    first = searchable(tmp_path, source, [read_page()]).rename(tmp_path / "first.pdf")
    path = searchable(tmp_path, first, [read_page(text="new weir")])
    assert (pdfium_texts(path), text_object_count(path)) == (["new weir"], 2)


def test_a_page_that_was_not_read_stays_as_it_was(tmp_path):
    source = write_pdf(tmp_path / "in.pdf", (200, 300), [WHOLE + old(3)] * 3, [SCAN])
    path = searchable(tmp_path, source, [None, read_page(), page_of(size=(400, 600))])
    assert pdfium_texts(path) == ["stale", "old mill", "stale"]


def book_with_bookmarks(path, title):
    """Four pages, which inherit their turn. The first has a link to the last, by name."""
    contents = [WHOLE + old(3, f"{title}{number}") for number in range(4)]
    with pikepdf.open(
        io.BytesIO(write_pdf(path, (200, 300), contents, [SCAN]).read_bytes())
    ) as pdf:
        pdf.docinfo.Title = title
        with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
            metadata["dc:title"] = title
        pdf.Root.Pages.Rotate = 90
        pdf.Root.PageLabels = Dictionary(Nums=[0, Dictionary(S=Name.r)])
        pdf.Root.Names = Dictionary(Dests=Dictionary(Names=["end", [pdf.pages[3].obj, Name.Fit]]))
        link = Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], Dest="end")
        pdf.pages[0].Annots = Array([pdf.make_indirect(link)])
        with pdf.open_outline() as outline:
            outline.root += [OutlineItem(f"{title} one", 0), OutlineItem(f"{title} two", 1)]
            outline.root[1].children += [
                OutlineItem("part", 2, "XYZ", left=5, top=7.5),
                OutlineItem("index", action=Dictionary(S=Name.GoTo, D="end")),
            ]
        pdf.save(path)
    return path


def test_a_whole_pdf_keeps_its_bookmarks_and_metadata(tmp_path):
    source = book_with_bookmarks(tmp_path / "in.pdf", "Mühle")
    path = searchable(tmp_path, source, [read_page((600, 400))] * 4)
    with pikepdf.open(source) as before, pikepdf.open(path) as after:
        assert dict(after.docinfo) == dict(before.docinfo)
        assert after.Root.Metadata.read_bytes() == before.Root.Metadata.read_bytes()
        assert [item.title for item in after.open_outline().root] == ["Mühle one", "Mühle two"]
        assert [page.label for page in after.pages] == ["i", "ii", "iii", "iv"]


def test_a_range_of_mixed_inputs_keeps_the_bookmarks_that_have_a_page(tmp_path):
    inputs = [
        book_with_bookmarks(tmp_path / "a.pdf", "a"),
        tmp_path / "plate.jpg",
        book_with_bookmarks(tmp_path / "@b.pdf", "b"),
    ]
    Image.fromarray(noise(400, 600)).save(inputs[1], dpi=(144, 144))
    pages = [read_page((600, 400), f"leaf {number}") for number in range(6)]
    path = searchable(tmp_path, inputs, pages, "1,3,5-7,9")
    assert pdfium_texts(path) == [f"leaf {number}" for number in range(6)]
    assert page_sizes(path) == [(300, 200)] * 6
    with pikepdf.open(path) as document:

        def leads_to(destination):
            return pikepdf.Page(destination[0]).index

        def listed(items):
            return [(i.title, leads_to(i.destination), *listed(i.children)) for i in items]

        bookmarks = document.open_outline().root
        assert listed(bookmarks) == [
            ("a one", 0),
            ("part", 1),
            ("b one", 3),
            ("b two", 4, ("index", 5)),
        ]
        assert list(bookmarks[1].destination[1:4]) == [Name.XYZ, 5, 7.5]
        assert "/Dest" not in document.pages[0].Annots[0]
        assert leads_to(document.pages[3].Annots[0].Dest) == 5
        assert (document.docinfo.Title, document.pages[1].label) == ("a", "iii")
        streams = (each for each in document.objects if isinstance(each, pikepdf.Stream))
        assert not any(b"(a1)" in each.read_raw_bytes() for each in streams)
    assert {each.name for each in tmp_path.iterdir()} == {"out.pdf", *(i.name for i in inputs)}


@pytest.mark.parametrize("page_range", ["1-2", "2"])
def test_a_pdf_with_only_an_owners_password_keeps_it(tmp_path, page_range):
    with pikepdf.open(write_pdf(tmp_path / "in.pdf", (200, 300), [WHOLE] * 2, [SCAN])) as document:
        document.save(tmp_path / "locked.pdf", encryption=pikepdf.Encryption(owner="mill", user=""))
    scans = list_pages(tmp_path / "locked.pdf", page_range)
    path = publish("pdf", tmp_path / "out.pdf", [read_page()] * len(scans), scans)
    assert pdfium_texts(path) == ["old mill"] * len(scans)
    assert image_streams(path) == image_streams(tmp_path / "in.pdf")
    with pikepdf.open(path) as document:
        assert document.is_encrypted


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_unicode(tmp_path):
    source = write_pdf(tmp_path / os.fsdecode(b'M\xfchle "\n.pdf'), (200, 300), [WHOLE] * 2, [SCAN])
    assert pdfium_texts(searchable(tmp_path, source, [read_page()], "2")) == ["old mill"]


@pytest.mark.parametrize("kind", ["JPEG", "JPEG2000", "PNG"])
def test_an_image_goes_in_as_it_is(tmp_path, kind):
    data = encoded(noise(600, 400, 3), kind)
    (tmp_path / "scan").write_bytes(data)
    path = searchable(tmp_path, tmp_path / "scan", [read_page()])
    [embedded] = image_streams(path)
    # A PNG has its data in chunks.
    assert embedded == data or (
        kind == "PNG" and embedded[:9999] in data and embedded[-99:] in data
    )
    assert np.array_equal(shown(path), shown(tmp_path / "scan"))


@pytest.mark.parametrize("rows_in_a_strip", [600, 64])
def test_the_pages_of_a_fax_tiff_stay_in_group_4(tmp_path, rows_in_a_strip):
    papers = [noise(600, 400, seed=seed) > 30 for seed in range(2)]
    first, second = map(Image.fromarray, papers)
    options = {"compression": "group4", "tiffinfo": {278: rows_in_a_strip}, "dpi": (200, 100)}
    first.save(tmp_path / "scan.tif", save_all=True, append_images=[second], **options)
    path = searchable(tmp_path, tmp_path / "scan.tif", [read_page(), None])
    assert page_sizes(path) == [(144, 432)] * 2
    coded = papers if rows_in_a_strip == 600 else [~paper for paper in papers]
    assert image_streams(path) == sorted(map(group_4, coded))
    assert np.array_equal(shown(path, 1)[::2] > 127, papers[1])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("kind", "options"),
    [("JPEG", {}), ("PNG", {}), ("TIFF", {"compression": "group4"}), ("WEBP", {"lossless": True})],
)
def test_an_image_is_turned_by_its_exif_and_then_upright(tmp_path, kind, options, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(noise() > 99).save(tmp_path / "scan", kind, exif=exif, **options)
    upright = np.rot90(shown(tmp_path / "scan"), orientation % 3)
    page = read_page(upright.shape[::-1], quarter_turns=orientation % 3)
    path = publish("pdf", tmp_path / "out.pdf", [page], list_pages(tmp_path / "scan"))
    assert np.array_equal(shown(path), upright)


@pytest.mark.parametrize(
    ("mode", "kind"), [("RGBA", "PNG"), ("I;16", "PNG"), ("P", "PNG"), ("1", "PNG"), ("L", "TIFF")]
)
def test_any_kind_of_pixels_is_shown_as_it_was_read(tmp_path, mode, kind):
    Image.fromarray(noise()).convert(mode).save(tmp_path / "scan", kind)
    path = searchable(tmp_path, tmp_path / "scan", [None])
    assert np.array_equal(shown(path), shown(tmp_path / "scan"))


@pytest.mark.parametrize(
    ("stated", "type_height", "dpi"),
    [(400, 36, 400), (None, 36, 300), (72, 36, 300), (96, 14, 96), (None, 20, 150), (1, 90, 600)],
)
def test_a_page_gets_its_true_size(tmp_path, stated, type_height, dpi):
    options = {"dpi": (stated, stated)} if stated else {}
    scans = [tmp_path / f"{number}.png" for number in range(3)]
    for scan in scans:
        Image.new("1", (1200, 2400), 1).save(scan, **options)
    pages = [
        page_of(
            Region(lines=(line_at("mill", 9, 99, ascent=height, descent=0),)), size=(1200, 2400)
        )
        for height in (4 * type_height, type_height, type_height)
    ]
    size = (1200 * 72 / dpi, 2400 * 72 / dpi)
    assert page_sizes(searchable(tmp_path, scans, pages)) == [size] * 3


def test_a_file_that_cannot_be_decoded_is_a_blank_page(tmp_path, caplog):
    scans = [tmp_path / name for name in ("cut.jpg", "sound.jpg", "empty.pdf")]
    data = encoded(noise(600, 400), "JPEG", dpi=(200, 200))
    for scan, contents in zip(scans, (data[:5000], data, b""), strict=True):
        scan.write_bytes(contents)
    path = searchable(tmp_path, scans, [None, read_page(), None])
    assert (pdfium_texts(path), image_streams(path)) == (["", "old mill", ""], [data])
    assert page_sizes(path) == [(144, 216)] * 3
    assert "cut.jpg" in caplog.text
    assert "empty.pdf" in caplog.text


def test_a_pdf_that_only_pdfium_can_mend_goes_in_as_images(tmp_path, caplog):
    source = write_pdf(tmp_path / "in.pdf", (200, 300), [WHOLE] * 2, [SCAN])
    source.write_bytes(source.read_bytes().replace(b"/Count 2", b"/Count 1"))
    path = searchable(tmp_path, source, [read_page(resolution=144)])
    assert (pdfium_texts(path), page_sizes(path)) == (["old mill"], [(200, 300)])
    assert np.array_equal(shown(path), shown(source))
    assert "in.pdf is damaged" in caplog.text


@pytest.mark.parametrize("damage", ["1 2", ") 0 0 9 9 re f"])
def test_damaged_contents_are_not_written_anew(tmp_path, caplog, damage):
    source = write_pdf(tmp_path / "in.pdf", (200, 300), [WHOLE + old(3) + damage], [SCAN])
    path = publish("pdf", tmp_path / "out.pdf", [read_page()], list_pages(source))
    assert pdfium_texts(path)[0].split() == ["old", "mill", "stale"]
    assert "its old text layer is damaged, and stays" in caplog.text
