"""Training from the page."""

import shutil
import threading

from playwright.sync_api import expect

import ocrtrain
from ocrtrain.adapting import run as adapting
from ocrtrain.book.folder import LineFolder
from ocrtrain.errors import DataError
from ocrtrain.review.training import PageTraining
from ocrtrain.runtime.progress import Stage
from tests.book.line_folders import add_page, write_drafts
from tests.support import pairs, random_model


def test_training_improves_the_drafts_while_typing_goes_on(
    folder, visit, serve, learnt, training_lines, monkeypatch
):
    images, truths = (found[:44] for found in pairs(training_lines))
    for number, (image, truth) in enumerate(zip(images, truths, strict=True)):
        shutil.copy(image, folder)
        if number >= 3:
            (folder / f"{image.stem}.gt.txt").write_text(truth)
    write_drafts(LineFolder(folder), {image.stem: "poor" for image in images[:3]})
    typed, adapt_folder = threading.Event(), adapting.adapt_folder

    def briefly(*arguments, on_event, **options):
        def listen(event):
            on_event(event)
            assert typed.wait(600)

        return adapt_folder(*arguments, on_event=listen, max_iterations=80, **options)

    monkeypatch.setattr(adapting, "adapt_folder", briefly)
    tab = visit(serve(learnt.traineddata))
    panel = tab.page.locator("#training")
    try:
        tab.press("Escape", "t")
        expect(panel.locator("progress[value]")).to_be_visible()
        first = tab.name
        tab.retype("ab")
        tab.press("Enter")
        tab.retype("half typed")
        assert tab.texts()[first] == "ab"
        tab.press("ArrowDown", "ArrowDown")
    finally:
        typed.set()
    with tab.page.expect_download() as download:
        panel.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "book.traineddata"
    assert download.value.path().read_bytes() == folder.with_suffix(".traineddata").read_bytes()
    expect(panel.get_by_role("row").nth(1)).to_contain_text("%")
    expect(tab.fields.nth(2)).not_to_have_value("poor")
    expect(tab.fields.nth(1)).to_have_value("half typed")
    tab.assert_accessible()

    # Without --model, the next training starts where this one did, not from its result.
    starts = []
    monkeypatch.setattr(adapting, "adapt_folder", lambda _, start, *a, **k: starts.append(start))
    training = PageTraining(folder, None)
    training.start()
    training.job.close()
    assert (training.reader.path.name, starts) == ("book.traineddata", [[learnt.traineddata]])


def test_a_training_can_be_stopped_and_a_failure_is_told(folder, visit, serve, monkeypatch):
    add_page(folder, ["a"])
    ocrtrain.save_model(random_model(), folder.with_suffix(".traineddata"))
    calls, adapt_folder = [], adapting.adapt_folder

    def waiting(*arguments, on_event, stop, **options):
        calls.append(arguments)
        if len(calls) > 1:
            raise DataError("The cause, and the fix.")
        on_event(Stage("Waiting", 1, 2, "lines"))
        assert stop.wait(600)
        return adapt_folder(*arguments, on_event=on_event, stop=stop, **options)

    monkeypatch.setattr(adapting, "adapt_folder", waiting)
    tab = visit()
    panel = tab.page.locator("#training")
    tab.page.get_by_role("button", name="Train", exact=True).click()
    expect(panel).to_contain_text("1 of 2 lines")
    panel.get_by_role("button", name="Stop").click()
    expect(panel).to_contain_text("Stopped.")
    panel.get_by_role("button", name="Train again").click()
    expect(panel).to_contain_text("The cause, and the fix.")
