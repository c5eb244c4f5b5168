"""Folders, METS workspaces and zip files, in which a page's files lie apart or several times."""

import gc
import logging
import zipfile

import pytest

from ocrtrain.data.readers import zip_file
from ocrtrain.data.truth import true_lines, true_pages
from ocrtrain.errors import DataError, FormatError
from tests.data import sheets
from tests.data.sheets import TEXTS, assert_upright, load, page_lines, page_xml, save, sheet, write
from tests.support import refusal, run

WRONG = page_lines(["Jurnpy", "eigbt"])


def mets_xml(groups, areas=False):
    """Of one page."""
    files = "".join(
        f'<m:fileGrp USE="{group}"><m:file ID="{group}_1"><m:FLocat x:href="{href}"/></m:file>'
        "</m:fileGrp>"
        for group, href in groups.items()
    )
    pointer = '<m:fptr><m:area FILEID="{}_1"/></m:fptr>' if areas else '<m:fptr FILEID="{}_1"/>'
    return (
        '<m:mets xmlns:m="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink">'
        f'<m:fileSec><m:fileGrp ID="MASTER">{files}</m:fileGrp></m:fileSec><m:structMap><m:div>'
        f"<m:div>{''.join(map(pointer.format, groups))}</m:div></m:div></m:structMap></m:mets>"
    )


def zipped(folder, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder))
    return path


@pytest.mark.parametrize(
    ("image", "name"),
    [
        ("scan 1.png", "scan 1.png"),
        ("images/scan.png", "scan.png"),
        ("images/scan.png", "scan.tif"),
        ("images/gt.png", ""),
        ("gt/img/scan.png", "C:\\old\\scan.png"),
        ("IMG/scan 1.png", "file://IMG/scan%201.png"),
    ],
)
def test_an_image_in_another_folder_is_found(image, name, tmp_path):
    save(sheet(), tmp_path / image)
    assert_upright(load(write(tmp_path / "gt" / "gt.xml", page_xml(image=name))))
    assert_upright(load(tmp_path))


def test_another_books_image_is_not_taken_for_a_missing_one(tmp_path):
    for book in "ab":
        write(tmp_path / book / "p.xml", page_xml())
    save(sheet(), tmp_path / "b" / "p.png")
    assert_upright(load(tmp_path), reasons=["image not found"])
    (tmp_path / "b" / "p.xml").rename(tmp_path / "b" / "q.xml")
    with pytest.raises(DataError, match="was not found"):
        load(tmp_path / "a" / "p.xml")


def test_pages_of_one_name_in_two_folders_are_two_pages(tmp_path):
    for book in "ab":
        save(sheet(), tmp_path / "books" / book / "p.png")
        write(tmp_path / "books" / book / "p.xml", page_xml())
        run("pack", tmp_path / "books" / book, "--output", tmp_path / f"{book}.records")
    run("pack", tmp_path / "books", "--output", tmp_path / "both.records")
    alone = load(tmp_path / "books" / "a").corpus.table["page_hash"][0]
    assert alone == 0x82079EB1  # the CRC of "p", as checkpoints' held-out pages were chosen by
    for source in (["books"], ["both.records"], ["a.records", "b.records"]):
        first, second, third, fourth = load(map(tmp_path.joinpath, source)).corpus.table[
            "page_hash"
        ]
        assert alone == first == second != third == fourth


def test_a_page_in_several_formats_counts_once(tmp_path, caplog):
    caplog.set_level(logging.INFO, "ocrtrain")
    save(sheet(), tmp_path / "p.png")
    write(tmp_path / "p.hocr", sheets.hocr_page(["Jurnpy"]))
    write(tmp_path / "alto" / "p.xml", sheets.alto_xml())
    write(tmp_path / "page" / "p.xml", page_xml())
    loaded = load(tmp_path)
    assert_upright(loaded)
    assert loaded.corpus.line(0).source == f"{tmp_path / 'page' / 'p.xml'}#l0"
    assert f"same image:\n  {tmp_path / 'p.hocr'}\n  {tmp_path / 'alto' / 'p.xml'}" in caplog.text
    write(tmp_path / "page" / "p.xml", page_xml(page_lines(["", ""])))
    assert_upright(load(tmp_path))


@pytest.fixture(params=["OCR-D", "Transkribus", "eScriptorium"])
def export(request, tmp_path):
    root = tmp_path / "export"
    if request.param == "OCR-D":
        groups = {
            "OCR-D-IMG": "IMG/0001.tif",
            "OCR-D-GT-SEG-LINE": "GT/gt_1.xml",
            "OCR-D-GT-SEG-PAGE": "SEG/seg_1.xml",
            "OCR-D-OCR-TESS": "OCR/ocr_1.xml",
        }
        save(sheet(), root / "IMG" / "0001.tif")
        for name, lines in (("GT/gt_1", None), ("SEG/seg_1", []), ("OCR/ocr_1", WRONG)):
            write(root / f"{name}.xml", page_xml(lines, image="https://example.org/iiif/1/full"))
        write(root / "mets.xml", mets_xml(groups))
    elif request.param == "Transkribus":
        folder = root / "123" / "Tagebuch Bär"
        save(sheet(), folder / "0001_a.png")
        write(folder / "page" / "0001_b.xml", page_xml(image="original.jpg"))
        write(folder / "alto" / "0001_b.xml", sheets.alto_xml(['<String CONTENT="old"/>']))
        write(folder / "metadata.xml", "<trpDocMetadata/>")
        groups = {"IMG": "0001_a.png", "PAGEXML": "page/0001_b.xml", "ALTO": "alto/0001_b.xml"}
        write(folder / "mets.xml", mets_xml(groups, areas=True))
    else:
        save(sheet(), root / "f1.png")
        write(root / "f1.xml", sheets.alto_xml())
        write(root / "METS.xml", mets_xml({"image": "f1.png", "export": "f1.xml"}))
    return root


def test_an_export_gives_its_truth_once_as_folder_mets_and_zip(export, tmp_path):
    mets = next(file for file in export.rglob("*") if file.name.lower() == "mets.xml")
    archive = zipped(export, tmp_path / "export.zip")
    for source in (export, mets, archive):
        assert_upright(load(source))
        truth = true_pages(source)
        assert [(true_lines(page), page.image.exists()) for page in truth.pages] == [(TEXTS, True)]
    assert load(archive).corpus.line(0).source.startswith(str(archive))
    assert_upright(load(tmp_path))


def test_a_folder_of_zip_files_is_read_and_leaves_nothing_behind(tmp_path):
    save(sheets.drawn(TEXTS[:1]), tmp_path / "lines" / "a.png")
    write(tmp_path / "lines" / "a.gt.txt", TEXTS[0])
    (tmp_path / "zips").mkdir()
    zipped(tmp_path / "lines", tmp_path / "zips" / "a.zip")
    loaded = load(tmp_path / "zips")
    assert_upright(loaded, TEXTS[:1])
    unpacked = loaded.corpus.intake.inputs[-1]
    assert unpacked.exists()
    del loaded
    gc.collect()
    assert not unpacked.parent.exists()


@pytest.mark.parametrize(
    "name", ["../a.txt", "x/../../a.txt", "..\\a.txt", "x/C:a.txt", "{}/a.txt"]
)
def test_a_member_outside_its_folder_is_refused(name, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary" / "below").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name.format(tmp_path), "text")
    with pytest.raises(FormatError, match="would lie outside"):
        load(tmp_path / "a.zip")
    assert not list(tmp_path.rglob("a.txt"))


def test_a_member_cannot_name_an_image_outside_the_zip_file(tmp_path):
    image = save(sheet(), tmp_path / "private" / "p.png")
    write(tmp_path / "export" / "x.xml", page_xml(image=image))
    loaded = load(zipped(tmp_path / "export", tmp_path / "a.zip"))
    assert [(r.source, r.reason) for r in loaded.corpus.rejected] == [
        (str(tmp_path / "a.zip" / "x.xml"), "image not found")
    ]


def test_an_export_without_images_finds_them_beside_the_zip_file(tmp_path):
    save(sheet(), tmp_path / "p.png")
    write(tmp_path / "export" / "x.xml", page_xml())
    assert_upright(load(zipped(tmp_path / "export", tmp_path / "a.zip")))


def test_broken_and_oversized_zip_files_are_refused_by_their_own_name(tmp_path, monkeypatch):
    write(tmp_path / "export" / "x.xml", page_xml()[:-5])
    archive = zipped(tmp_path / "export", tmp_path / "a.zip")
    assert f"{archive / 'x.xml'}: the XML is malformed" in refusal("check", archive)
    monkeypatch.setattr(zip_file, "MAX_UNPACKED_BYTES", 100)
    assert "bytes; the limit is 100" in refusal("check", archive)
    archive.write_bytes(archive.read_bytes()[:-30])
    assert f"{archive}: the zip file cannot be unpacked" in refusal("check", archive)


def test_a_mets_file_without_its_files_says_so(tmp_path):
    write(tmp_path / "mets.xml", mets_xml({"FULLTEXT": "https://example.org/alto/1.xml"}))
    with pytest.raises(DataError, match="none of its pages has a PAGE"):
        load(tmp_path / "mets.xml")


def test_no_file_that_was_read_is_overwritten(export, tmp_path):
    write(char_map := tmp_path / "map.records", "a b\n")
    flags = "--char_map", char_map, "--output", char_map
    assert "it is an input" in refusal("pack", export, *flags, status=2)
    save(sheet(), tmp_path / "pairs" / "a.png")
    write(tmp_path / "pairs" / "a.gt.txt", "a")
    read = [*(tmp_path / "pairs").iterdir(), char_map, *export.rglob("[mM]ets.xml")]
    (page,) = true_pages(export).pages
    flags = "--eval_listfile", export, "--char_map", char_map
    for file in [*read, page.file, page.image]:
        said = refusal("check", tmp_path / "pairs", *flags, "--report", file, status=2)
        assert "it is an input" in said
