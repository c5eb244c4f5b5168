"""Downloading the finished book from the page."""

import shlex
import shutil

import pytest
from playwright.sync_api import expect

import ocrtrain
from ocrtrain.adapting import run as adapting
from ocrtrain.errors import DataError
from ocrtrain.jobs import read as reading
from ocrtrain.runtime.progress import Stage
from ocrtrain.tesseract.installed import BUILT_IN_FILE
from tests.book.line_folders import add_page
from tests.publishing.viewers import pdfium_texts
from tests.scans.making import OTHER_TEXTS, TEXTS, printed
from tests.support import run


@pytest.fixture
def scan(folder):
    """BASE.pdf, beside BASE.lines. `draft` has read it with start.traineddata."""
    printed().save(scan := folder.with_suffix(".pdf"), quality=95)
    ocrtrain.draft(scan, shutil.copy(BUILT_IN_FILE, folder.with_name("start.traineddata")), folder)
    return scan


def correct(tab, text):
    tab.go_to("book_0001")
    tab.retype(text)
    tab.press("Enter")


def download(tab, link):
    with tab.page.expect_download() as started:
        tab.page.get_by_role("link", name=link).click()
    return started.value


def test_the_book_has_the_corrections_and_no_outdated_one_is_offered(scan, visit):
    before, tab = scan.read_bytes(), visit()
    panel = tab.page.locator("#book")
    correct(tab, "The <first> correction")
    tab.page.get_by_role("button", name="Book").click()
    text = download(tab, "text")
    assert text.suggested_filename == "book.txt"
    assert text.path().read_text("utf-8").split() == " ".join(
        ["The <first> correction", *TEXTS[1:]]
    ).split(" ")
    expect(panel).to_contain_text("3 lines, 1 of them as a person wrote them")
    tab.assert_accessible()

    correct(tab, "A second thought")
    expect(panel).to_contain_text("Lines have changed since.")
    expect(panel.get_by_role("link")).to_have_count(0)
    tab.press("Escape", "b")
    expect(panel.get_by_role("link")).to_have_count(2)
    tab.reload()
    pdf = download(tab, "searchable PDF")
    assert pdf.suggested_filename == "book.pdf"
    assert pdfium_texts(pdf.path())[0].startswith("A second thought")
    assert scan.read_bytes() == before


def test_moved_or_replaced_scans_are_named_with_a_command_that_works(scan, visit):
    moved, tab = scan.rename(scan.with_name("moved.pdf")), visit()
    panel = tab.page.locator("#book")
    correct(tab, "Corrected")
    tab.press("Escape", "b")
    expect(panel).to_contain_text(f"The scans have moved: {scan} is not there.")
    _, *command = shlex.split(panel.locator("pre").inner_text())
    run(*(moved if word == "PAGES" else word for word in command))
    assert scan.with_name("book-read.txt").read_text("utf-8").startswith("Corrected\n")

    printed(OTHER_TEXTS).save(scan)
    panel.get_by_role("button", name="Write it again").click()
    expect(panel).to_contain_text(f"{scan} no longer has the pages of these lines.")


def test_a_folder_without_a_record_of_its_scans_says_so(folder, visit):
    add_page(folder, ["a"])
    tab = visit()
    tab.press("Escape", "b")
    expect(tab.page.locator("#book")).to_contain_text("does not record where its scans are")
    expect(tab.page.locator("#book pre")).to_contain_text("ocrtrain read PAGES --model print")


def test_writing_shows_its_progress_and_can_be_stopped(scan, visit, monkeypatch):
    read = reading.read

    def waiting(*arguments, on_event, stop, **options):
        on_event(Stage("Reading", 1, 2, "pages"))
        assert stop.wait(600)
        return read(*arguments, on_event=on_event, stop=stop, **options)

    monkeypatch.setattr(reading, "read", waiting)
    tab = visit()
    panel = tab.page.locator("#book")
    tab.press("Escape", "b")
    expect(panel).to_contain_text("1 of 2 pages")
    panel.get_by_role("button", name="Stop").click()
    expect(panel).to_contain_text("Stopped.")
    expect(panel.get_by_role("link")).to_have_count(0)


def test_training_starts_from_the_model_that_made_the_folder(scan, visit, monkeypatch, caplog):
    def tell_start(folder, start, *arguments, **options):
        raise DataError(f"It began with {[path.name for path in start]}.")

    monkeypatch.setattr(adapting, "adapt_folder", tell_start)
    tab = visit()
    tab.press("Escape", "t")
    expect(tab.page.locator("#training")).to_contain_text("It began with ['start.traineddata'].")

    scan.with_name("start.traineddata").unlink()
    tab = visit()
    tab.press("Escape", "t")
    expect(tab.page.locator("#training")).to_contain_text("Training needs a model to start from.")
    assert "start.traineddata" in caplog.text
