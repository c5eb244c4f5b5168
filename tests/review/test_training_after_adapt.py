"""Training from the page, in a folder that `adapt` has made with the book's text."""

import dataclasses
import functools
import shutil

import pytest
from playwright.sync_api import expect

import ocrtrain
from ocrtrain.adapting import run as adapting
from ocrtrain.book.folder import LineFolder
from ocrtrain.review.server import serving
from tests.review.driving import Tab
from tests.scans.making import printed
from tests.support import official, run_json

TEXTS = [
    "The keeper of the light went down",
    "to the shore when the tide was out",
    "and found a boat among the rocks",
    "with nobody in it but a grey cat",
    "which followed him up the stairs",
    "and slept beside the great lamp",
]
ONLY_IN_PRINT = "Printed by Jones in Bristol"
ONLY_IN_TEXT = "zwieback"
BRIEFLY = {"max_iterations": 24}


def train(tab):
    tab.press("Escape", "t")
    expect(tab.page.locator("#training")).to_contain_text("adapted with")


@pytest.fixture(scope="module")
def trained(browser, tmp_path_factory):
    """The folder after `adapt`, Replace and Train, and the bytes of the model from `adapt`."""
    out = tmp_path_factory.mktemp("adapted")
    printed([*TEXTS, ONLY_IN_PRINT]).save(out / "page.png")
    (out / "book.txt").write_text(" ".join([*TEXTS, f"It liked {ONLY_IN_TEXT} best."]))
    eng = ocrtrain.load_model(official("eng"))
    # Without its large dictionary, which is slow to extend.
    ocrtrain.save_model(dataclasses.replace(eng, components={}), start := out / "start.traineddata")
    ocrtrain.adapt(out / "page.png", start, out / "book", text=out / "book.txt", **BRIEFLY)
    adapted = (out / "book.traineddata").read_bytes()
    shutil.copy(out / "book.traineddata", out / "from_adapt.traineddata")
    with (
        pytest.MonkeyPatch.context() as patch,
        serving(out / "book.lines", port=0) as address,
        browser.new_page() as page,
    ):
        patch.setattr(adapting, "adapt_folder", functools.partial(adapting.adapt_folder, **BRIEFLY))
        page.set_default_timeout(120_000)
        tab = Tab(page, address, out / "book.lines")
        tab.press("Mod+f")
        page.keyboard.insert_text("Jones")
        page.get_by_label("Replace with").fill("Ioanes")
        tab.press("Enter")
        page.get_by_role("dialog").get_by_role("button", name="Replace").click()
        assert "Printed by Ioanes in Bristol" in tab.texts(".draft.txt").values()
        tab.page.get_by_role("button", name="Close").first.click()
        expect(tab.field).to_be_focused()
        tab.open("Aligned")
        tab.press("Enter")
        train(tab)
        tab.reload()
        after_reload = (
            page.locator("#training").inner_text() if page.is_visible("#training") else ""
        )
    return out, adapted, after_reload


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained[0], tmp_path / "copy") / "book.lines"


def test_the_result_and_its_download_are_there_after_a_reload_and_a_restart(trained, visit):
    assert "adapted with" in trained[2]
    assert "Download the model" in trained[2]
    tab = visit()
    tab.page.get_by_role("button", name="Model").click()
    panel = tab.page.locator("#training")
    expect(panel).to_contain_text("adapted with")
    expect(panel.get_by_role("link", name="Download")).to_be_visible()


def test_the_model_from_adapt_is_kept_once(trained, folder, visit, monkeypatch):
    out, adapted, _ = trained
    assert (out / "book.traineddata").read_bytes() != adapted
    assert [copy.read_bytes() == adapted for copy in out.glob("*.bak*")] == [True]
    assert "The earlier model is kept as" in trained[2]

    other = functools.partial(adapting.adapt_folder, seed=1, **BRIEFLY)
    monkeypatch.setattr(adapting, "adapt_folder", other)
    tab = visit()
    tab.press("Escape", "t")
    expect(tab.page.locator("#training")).not_to_contain_text("The earlier model")
    expect(tab.page.locator("#training")).to_contain_text("adapted with")
    assert [copy.read_bytes() == adapted for copy in folder.parent.glob("*.bak*")] == [True]


def test_the_new_model_has_the_words_of_the_text(trained):
    def words(name):
        return run_json("info", trained[0] / name, "--list", "words")

    if ONLY_IN_TEXT not in words("from_adapt.traineddata"):
        pytest.fail("The model from `adapt` should have had the word.")
    assert ONLY_IN_TEXT in words("book.traineddata")


def test_a_draft_that_replace_changed_stays_changed(trained):
    texts = [line.text for line in LineFolder(trained[0] / "book.lines").lines()]
    assert "Printed by Ioanes in Bristol" in texts
