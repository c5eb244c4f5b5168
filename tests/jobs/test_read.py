import os
import runpy
import threading

import pytest

import ocrtrain
from ocrtrain.tesseract.installed import BUILT_IN_FILE
from tests.scans.making import OTHER_TEXTS, TEXTS, printed, stand_in
from tests.support import ROOT, font, refusal, run

BOOK = "".join("".join(f"{line}\n" for line in page) + "\f" for page in (TEXTS, OTHER_TEXTS))


@pytest.fixture
def book(tmp_path):
    printed().save(
        tmp_path / "book.pdf", save_all=True, append_images=[printed(OTHER_TEXTS)], quality=95
    )
    return tmp_path / "book.pdf"


def text_of(path):
    return path.read_text("utf-8").replace("\n\n", "\n")


def test_a_pdf_is_all_that_it_needs(book, tmp_path):
    done = run("read", book, "--output", tmp_path / "out/book")
    assert text_of(tmp_path / "out/book.txt") == BOOK
    assert done.stdout == f"{tmp_path / 'out/book.txt'}: 2 pages, 5 lines.\n"
    assert [path.name for path in (tmp_path / "out").glob("[!.]*")] == ["book.txt"]


def test_corrections_come_out_as_written_and_known_pages_are_not_searched(
    book, tmp_path, monkeypatch
):
    ocrtrain.draft(book, "print", lines := tmp_path / "m.lines")
    ocrtrain.save_model(ocrtrain.load_model(BUILT_IN_FILE), tmp_path / "m.traineddata")
    (lines / "book_p001_0001.gt.txt").write_text(typed := "The <first> line & ſo on", "utf-8")
    (lines / "book_p001_0002.draft.txt").rename(lines / "book_p001_0002.aside.txt")
    (lines / "book_p002_0001.draft.txt").write_text(edited := "Edited and not renamed")
    stand_in(tmp_path, monkeypatch, "sys.exit(1)")
    result = ocrtrain.read(book, tmp_path / "out", model=tmp_path / "m.traineddata")
    assert (
        text_of(result.outputs["txt"]) == f"{typed}\n{TEXTS[2]}\n\f{edited}\n{OTHER_TEXTS[1]}\n\f"
    )
    assert (result.lines, result.typed_lines) == (4, 2)


def test_only_a_page_that_is_not_plainly_upright_text_needs_the_line_finder(tmp_path, monkeypatch):
    texts = [*TEXTS, *OTHER_TEXTS] * 2
    printed(texts).save(upright := tmp_path / "upright.png")
    printed(texts).rotate(180).save(turned := tmp_path / "turned.png")
    expected = "".join(f"{line}\n" for line in texts) + "\f"
    assert text_of(ocrtrain.read(turned, tmp_path / "a").outputs["txt"]) == expected
    stand_in(tmp_path, monkeypatch, "sys.exit(1)")
    result = ocrtrain.read([upright, turned], tmp_path / "b")
    assert text_of(result.outputs["txt"]) == expected + "\f"
    assert [page.source for page in result.failed] == [str(turned)]


def test_nothing_is_overwritten_but_its_own_unchanged_files(book, tmp_path):
    scan, base = book.read_bytes(), tmp_path / "sub/../book"
    (tmp_path / "sub").mkdir()
    os.link(book, tmp_path / "other.pdf")
    for output in (base, tmp_path / "book.pdf", tmp_path / "other"):
        assert "it is an input" in refusal(
            "read", book, "--output", output, "--format", "pdf", status=2
        )
    assert "it is an input" in refusal(
        "adapt", book, "--model_output", base, "--format", "pdf", status=2
    )
    assert book.read_bytes() == scan
    for _ in range(2):
        run("read", book, "--output", base)
    (tmp_path / "book.txt").write_text("proofread")
    assert "has been changed since" in refusal("read", book, "--output", base)
    assert (tmp_path / "book.txt").read_text() == "proofread"


def test_a_bad_page_keeps_its_place(tmp_path):
    (scans := tmp_path / "scans").mkdir()
    (scans / "1.png").write_bytes(b"no image")
    printed(OTHER_TEXTS).save(scans / "2.png")
    assert "1 of 2 pages could not be read" in refusal("read", scans, "--output", tmp_path / "out")
    assert text_of(tmp_path / "out.txt") == "\f" + BOOK.split("\f")[1] + "\f"


def test_a_stopped_run_does_not_search_its_pages_again(book, tmp_path, monkeypatch):
    stop = threading.Event()
    stopped = ocrtrain.read(
        book, tmp_path / "out", stop=stop, on_event=lambda e: e.done == 2 and stop.set()
    )
    assert (stopped.outputs, (tmp_path / "out.txt").exists()) == ({}, False)
    stand_in(tmp_path, monkeypatch, "sys.exit(1)")
    assert text_of(ocrtrain.read(book, tmp_path / "out").outputs["txt"]) == BOOK


def test_recognize_points_to_read(book, tmp_path):
    printed(TEXTS * 6).save(tmp_path / "page.png")
    for whole in (book, tmp_path / "page.png"):
        assert "`ocrtrain read" in refusal("recognize", "--model", "print", whole)


def test_a_page_that_is_upside_down_or_on_its_side_is_read(tmp_path):
    (scans := tmp_path / "scans").mkdir()
    for turns in range(4):
        printed([*TEXTS, *OTHER_TEXTS] * 2).rotate(90 * turns, expand=True).save(
            scans / f"{turns}.png"
        )
    pages = text_of(ocrtrain.read(scans, tmp_path / "out").outputs["txt"]).split("\f")
    assert [page.splitlines() for page in pages[:4]] == [[*TEXTS, *OTHER_TEXTS] * 2] * 4


def test_word_boxes_lie_around_the_ink_on_skewed_and_noisy_pages(tmp_path):
    script = runpy.run_path(ROOT / "scripts/benchmark_word_boxes.py")
    settings = [
        script["Setting"](font("DejaVu Serif Book"), size=24, degrees=-1, noise=10),
        script["Setting"](font("DejaVu Sans Bold"), size=36, degrees=0.6, noise=15),
    ]
    for overlaps in script["measure"](tmp_path, settings, rows=5, seed=0):
        assert len(overlaps) > 40
        assert sum(overlap >= 0.8 for overlap in overlaps) >= 0.95 * len(overlaps)
