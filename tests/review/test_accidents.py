"""A held key, a double click or a stray click decides nothing that the person has not read."""

import time

import pytest
from playwright.sync_api import expect

from tests.book.line_folders import add_page

TEXTS = ["the first of the lines", "a second line", "the third"]


@pytest.fixture
def tab(folder, visit):
    add_page(folder, TEXTS)
    return visit()


def correct_all(tab):
    for number in range(len(TEXTS)):
        tab.retype(f"typed {number}")
        tab.press("Enter")
    return tab.texts()


def test_a_held_undo_takes_back_the_typing_in_one_line_or_one_decision(tab):
    saved = correct_all(tab)
    tab.hold("Mod+z")
    expect(tab.field).to_have_value("typed 2")
    del saved[tab.name]
    assert tab.texts() == saved
    tab.hold("Mod+z")
    expect(tab.field).to_have_value(TEXTS[int(tab.name[-1]) - 1])
    assert tab.texts() == saved


def test_lines_that_were_undone_can_be_redone_after_another_keystroke(tab):
    saved = correct_all(tab)
    tab.press(*["Mod+z"] * 6, "x")
    assert tab.texts() == {}
    tab.press(*["Mod+Shift+z"] * 5)
    assert tab.texts() == saved


@pytest.mark.parametrize("label, suffix", [("Confirm", ".gt.txt"), ("Set aside", ".aside.txt")])
def test_a_double_click_decides_one_line(folder, visit, label, suffix):
    add_page(folder, [f"line {number}" for number in range(12)])
    tab = visit()
    tab.press(*["ArrowDown"] * 4)  # From here on, the next line's buttons take the same place.
    name = tab.name
    tab.row.get_by_role("button", name=label).dblclick()
    assert list(tab.texts(suffix)) == [name]
    tab.pause()
    tab.row.get_by_role("button", name=label).click()
    assert len(tab.texts(suffix)) == 2


def test_enter_in_find_goes_from_match_to_match_and_saves_nothing(tab):
    tab.press("Mod+f")
    tab.page.keyboard.insert_text("the")
    expect(tab.page.locator("#caption")).to_have_text("2 lines found.")
    names = []
    for _ in range(3):
        tab.press("Enter")
        tab.pause()
        names.append(tab.name)
    assert (tab.texts(), names) == ({}, ["p1_003", "p1_001", "p1_003"])
    tab.press("ArrowDown")
    expect(tab.field).to_be_focused()


def test_a_double_enter_does_not_reach_what_the_first_one_opened_or_uncovered(tab):
    tab.press("F1")
    tab.enter_at(now := time.time())
    expect(tab.field).to_be_focused()
    tab.enter_at(now + 0.1)
    assert tab.texts() == {}

    tab.press("Mod+f")
    tab.page.keyboard.insert_text("third")
    tab.page.get_by_label("Replace with").fill("3rd")
    tab.enter_at(now := time.time())
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    tab.enter_at(now + 0.1)
    assert tab.texts(".draft.txt")["p1_003"] == "the third"
    for _ in range(2):
        tab.pause()
        tab.press("Enter")
    assert (tab.texts(), tab.texts(".draft.txt")["p1_003"]) == ({}, "the 3rd")


def test_enter_leaves_a_scrap_set_aside_unless_it_was_given_a_text(tab):
    name = tab.name
    tab.press("Mod+d")
    tab.open("Set aside")
    tab.press("Enter")
    assert (tab.texts(), list(tab.texts(".aside.txt"))) == ({}, [name])
    tab.press("ArrowUp")
    tab.retype("a line after all")
    tab.press("Enter")
    assert (tab.texts(), tab.texts(".aside.txt")) == ({name: "a line after all"}, {})


def test_letters_go_to_the_line_after_a_click_anywhere_and_are_commands_only_after_esc(tab):
    tab.press("Mod+p", "Mod+a", "Delete")
    for part in ("#page-image", "#caption", "h1"):
        tab.page.locator(part).click()
        tab.page.keyboard.type("tv2 ")
    tab.press("Escape")
    tab.page.keyboard.type("at")
    expect(tab.field).to_have_value("tv2 tv2 tv2 at")
    tab.press(*["ArrowDown"] * 3, "t", "v", "2")
    expect(tab.page.locator("#training")).to_be_hidden()
    expect(tab.page.locator("#list")).not_to_have_class("vertical")
    expect(tab.tab("To do")).to_have_attribute("aria-current", "page")
