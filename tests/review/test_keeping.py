"""Nothing typed is lost."""

import errno
import json
import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.book.line_folders import add_page, write_aligned, write_drafts


@pytest.fixture
def lines(folder):
    return add_page(folder, ["the first of the lines", "second"])


def test_of_two_tabs_the_later_one_is_given_the_choice(lines, visit):
    one = visit()
    other = visit(one.address)
    other.retype("the other's")
    one.retype("one's")
    one.press("Enter")
    assert one.texts() == {"p1_001": "one's"}
    other.press("Enter")
    expect(other.alert).to_contain_text("1 line changed elsewhere")
    other.open("Not saved")
    expect(other.field).to_have_value("the other's")
    expect(other.row.locator(".note")).to_contain_text("one's")
    assert other.texts() == {"p1_001": "one's"}
    other.assert_accessible()
    other.press("Enter")
    assert other.texts() == {"p1_001": "the other's"}

    expect(one.fields.first).to_have_value("the other's")
    one.press("Mod+z")
    expect(one.row).to_contain_text("Your choice is needed")
    assert one.texts() == {"p1_001": "the other's"}


def test_an_editor_and_adapt_change_other_lines_but_not_the_one_in_hand(lines, folder, visit):
    tab = visit()
    write_drafts(lines, dict.fromkeys(["p1_001", "p1_002"], "newer"))
    expect(tab.fields.last).to_have_value("newer")
    expect(tab.field).to_have_value("the first of the lines")
    tab.retype("mine")
    write_aligned(lines, {"p1_001": "aligned"})
    (folder / "p1_002.gt.txt").write_text("an editor's")
    expect(tab.fields.last).to_have_value("an editor's")
    tab.press("Enter", "ArrowUp")
    expect(tab.row).to_contain_text("Aligned from a text meanwhile")
    tab.press("Mod+g")
    expect(tab.field).to_have_value("aligned")
    expect(tab.alert).to_be_empty()
    tab.press("Mod+z", "Enter")
    assert tab.texts() == {"p1_001": "mine", "p1_002": "an editor's"}


def test_a_full_or_read_only_disk_is_told_and_saving_goes_on_after_it(lines, visit, monkeypatch):
    tab, cause = visit(), [errno.ENOSPC]

    def fail(_):
        raise OSError(cause[0], os.strerror(cause[0]))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        tab.retype("mine")
        tab.press("Enter")
        for cause[0] in (errno.ENOSPC, errno.EROFS):
            expect(tab.alert).to_contain_text(os.strerror(cause[0]))
        expect(tab.row_of("p1_001").locator(".badge")).to_have_text("Not saved")
        assert tab.texts() == {}
    expect(tab.row_of("p1_001").locator(".badge")).to_have_text("Saved")
    expect(tab.alert).to_be_empty()
    assert tab.texts() == {"p1_001": "mine"}


def test_text_outlives_the_server_and_the_tab(lines, folder, visit, serve, servers):
    tab = visit()
    port = urlsplit(tab.address).port
    servers.close()
    tab.retype("confirmed")
    tab.press("Enter")
    tab.retype("half typed")
    expect(tab.alert).to_contain_text(f"--port {port}")
    expect(tab.row_of("p1_001").locator(".badge")).to_have_text("Not saved")
    tab.page.close()

    (folder / "p1_002.gt.txt").write_text("an editor's")
    tab = visit(serve(port=port))
    expect(tab.row_of("p1_002")).to_contain_text("Your choice is needed")
    tab.press("Enter")
    assert tab.texts() == {"p1_001": "confirmed", "p1_002": "half typed"}
    assert tab.page.evaluate("localStorage.length") == 0


def test_two_tabs_texts_for_one_line_both_outlive_the_server(lines, visit, serve, servers):
    one = visit()
    other = visit(one.address)
    one.retype("one's")
    other.retype("the other's")
    servers.close()
    for tab in (one, other):
        tab.press("Enter")
    other.page.close()

    tab = visit(serve(port=urlsplit(one.address).port))
    tab.reload()
    expect(tab.row).to_contain_text("Your choice is needed")
    assert tab.texts() == {}
    first = tab.field.input_value()
    tab.press("Mod+g")
    assert {first, second := tab.field.input_value()} == {"one's", "the other's"}
    tab.press("Enter")
    assert tab.texts() == {"p1_001": second}
    expect(tab.page.locator("#saving")).to_have_text("All saved")


def test_a_new_tab_leaves_alone_what_an_open_tab_is_typing(lines, visit):
    one = visit()
    one.retype("half typed")
    expect(visit(one.address).field).to_have_value("the first of the lines")


def test_decisions_without_typing_outlive_the_server(folder, visit, serve, servers):
    add_page(folder, ["right as it is", "a scrap", "| ,"])
    tab = visit()
    servers.close()
    for name, key in (("p1_001", "Enter"), ("p1_002", "Mod+d"), ("p1_003", "Mod+d")):
        tab.go_to(name)
        tab.press(key)
    tab.page.close()

    (folder / "p1_003.gt.txt").write_text("an editor's")
    tab = visit(serve(port=urlsplit(tab.address).port))
    assert tab.texts() == {"p1_001": "right as it is", "p1_003": "an editor's"}
    assert tab.texts(".aside.txt") == {"p1_002": "a scrap"}
    tab.reload()
    expect(tab.row).to_contain_text("Your choice is needed")
    tab.press("Enter")
    assert tab.texts(".aside.txt") == {"p1_002": "a scrap", "p1_003": "| ,"}


def test_a_text_file_that_cannot_be_read_is_named_and_the_typing_stays(lines, folder, visit):
    tab = visit()
    tab.retype("mine")
    (truth := folder / "p1_001.gt.txt").write_bytes("café".encode("latin-1"))
    expect(tab.alert).to_contain_text("1 line left out")
    tab.press("Enter")
    expect(tab.row_of("p1_001").locator(".note")).to_contain_text("p1_001.gt.txt")
    tab.page.close()

    tab = visit(tab.address)
    expect(tab.field).to_have_value("mine")
    expect(tab.row.get_by_role("img")).to_be_visible()
    truth.write_text("café", "utf-8")
    expect(tab.row).to_contain_text("The file has:café")
    tab.press("Enter")
    assert tab.texts() == {"p1_001": "mine"}


def test_a_change_that_can_never_be_saved_can_be_discarded(lines, folder, visit):
    tab = visit()
    (folder / "p1_001.png").unlink()
    tab.retype("mine")
    tab.press("Enter")
    tab.page.get_by_role("button", name="Discard my change").click()
    expect(tab.page.locator("#saving")).to_have_text("All saved")
    assert tab.page.evaluate("localStorage.length") == 0


def test_text_that_an_earlier_release_left_in_the_browser_comes_back(lines, visit):
    tab = visit()
    folder_id = tab.page.request.post(f"{tab.address}api/folder", data={}).json()["id"]
    kept = json.dumps({"text": "kept", "seen": {"status": "draft", "text": None}})
    tab.page.evaluate(
        "([key, kept]) => localStorage[key] = kept", [f"ocrtrain {folder_id} p1_002", kept]
    )
    tab.reload()
    assert (tab.name, tab.field.input_value()) == ("p1_002", "kept")
