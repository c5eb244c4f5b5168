"""Characters that keyboards lack: finding them by name, the picker, and the palette's keys."""

import pytest
from playwright.sync_api import expect

from ocrtrain.review.character_names import find
from tests.book.line_folders import add_page


@pytest.mark.parametrize(
    "query, first",
    [
        ("long s", "ſ"),
        ("round r", "ꝛ"),
        ("r rotunda", "ꝛ"),
        ("umlaut", "ä"),
        ("Umlaut u", "ü"),
        ("O umlaut", "Ö"),
        ("e umlaut", "ë"),
        ("a with e above", "a\u0364"),
        ("U with e above", "U\u0364"),
        ("q tilde", "q\u0303"),
        ("n tilde", "ñ"),
        ("m bar", "m\u0304"),
        ("c hacek", "č"),
        ("ae", "æ"),
        ("eszett", "ß"),
        ("double hyphen", "⸗"),
        ("U+A75B", "ꝛ"),
        ("e8bf", "\ue8bf"),
        ("e\u0301", "é"),
        ("a\u0364", "a\u0364"),
    ],
)
def test_a_character_is_found_by_name_by_code_or_as_pasted(query, first):
    assert find(query, [])[0] == first


def test_umlaut_finds_the_old_form_too_and_first_if_the_book_uses_it():
    assert {"ä", "ö", "ü", "a\u0364", "o\u0364", "u\u0364"} <= set(find("umlaut", [])[:6])
    assert find("o umlaut", ["o\u0364"])[:2] == ["o\u0364", "ö"]


@pytest.mark.parametrize("query", ["U+D800", "U+110000", "U+0009", "no such thing", "-"])
def test_what_cannot_be_typed_is_not_offered(query):
    assert find(query, []) == []


def pick(tab, query):
    tab.press("Mod+k")
    tab.page.keyboard.insert_text(query)
    tab.press("Enter")


def test_a_picked_character_is_typed_and_pinned_in_the_folder(folder, visit):
    add_page(folder, ["u\u0364"])
    tab = visit()
    palette = tab.page.get_by_role("toolbar").locator("span")
    expect(palette).to_have_text(["u\u0364"])
    tab.press("Alt+1")
    for query, shown in (("long s", ["u\u0364", "ſ"]), ("u+364", ["u\u0364", "ſ", "◌\u0364"])):
        pick(tab, query)
        expect(palette).to_have_text(shown)
    tab.press("Alt+2", "Enter", "Mod+k")
    assert tab.texts() == {"p1_001": "u\u0364ſ\u0364ſu\u0364"}
    expect(tab.page.get_by_role("option").first).to_contain_text("LONG S")
    tab.assert_accessible()
    tab.press("Shift+Enter")
    expect(tab.page.locator("#palette .pinned")).to_have_count(1)
    assert (folder / ".index/palette.txt").read_text("utf-8") == "\u0364\n"


def test_keys_keep_their_characters_through_pinning_correcting_and_reloading(folder, visit):
    add_page(folder, ["àáâãäåèéêë"])
    tab = visit()
    keys = tab.page.locator("#palette button:has(kbd) span")
    expect(keys).to_have_text([*"àáâãäåèéê"])
    tab.press("Alt+9")
    pick(tab, "long s")
    expect(keys).to_have_text([*"àáâãäåèſê"])
    tab.retype("ë ç")
    tab.press("Enter")
    tab.texts()
    tab.reload()
    expect(keys).to_have_text([*"àáâãäåèſê"])


def test_enter_and_the_typing_after_it_need_not_wait_for_the_search(folder, visit):
    add_page(folder, ["a"])
    tab, delayed = visit(), []
    tab.page.route(
        "**/api/characters", lambda route: delayed.append(route)
    )  # Until it is unrouted.
    pick(tab, "long s")
    tab.page.keyboard.type("chw")
    tab.page.unroute_all()
    expect(tab.field).to_have_value("ſchwa")
    expect(tab.field).to_be_focused()
