"""Typing, moving and undoing, the palette, and the hints."""

import re

import pytest
from playwright.sync_api import expect

from ocrtrain.review.next_lines import next_lines
from tests.book.line_folders import add_page

TEXTS = ["The quick brown fox jumps", "over a lazy dog, twice", "and runs home"]


def test_a_folder_is_corrected_from_the_keyboard_in_the_order_of_next(folder, visit):
    add_page(folder, [*TEXTS, "| ,"], doubtful=["brown"])
    first, second, third, scrap = (image.stem for image in next_lines(folder, 9))
    tab = visit()
    expect(tab.row.locator("mark")).to_have_text(["brown"])
    tab.press("Mod+j")
    tab.page.keyboard.type("red?")
    expect(tab.row.locator("mark")).to_have_count(0)
    tab.press("Enter", "Enter", "ArrowDown", "Mod+d")
    assert tab.texts() == {first: "The quick red? fox jumps", second: TEXTS[1]}
    assert tab.texts(".aside.txt") == {scrap: "| ,"}
    expect(tab.end).to_contain_text("Still to do: 1 line")
    expect(tab.page.get_by_role("progressbar", name="2 of 3 lines")).to_be_visible()

    tab.press("Mod+z", "Mod+z", "Mod+z")
    expect(tab.field).to_have_value("The quick red? fox jumps")
    assert tab.texts() == tab.texts(".aside.txt") == {}
    tab.press("Mod+Shift+z", "ArrowDown", "ArrowDown", "Shift+Enter")
    assert (tab.name, list(tab.texts())) == (second, [first])

    tab.press("ArrowDown", "Mod+a", "Delete", "Enter")
    expect(tab.page.locator("#toast")).to_contain_text("set the line aside")
    tab.page.keyboard.insert_text("half\na line")
    tab.press("Mod+d")
    tab.open("Set aside")
    expect(tab.field).to_have_value("half a line")
    tab.press("Mod+d")
    assert (tab.texts(".aside.txt"), tab.texts(".draft.txt")[third]) == ({}, "half a line")


def test_a_long_folder_can_be_walked_and_scrolled_through(folder, visit):
    add_page(folder, [f"line {number}" for number in range(30)])
    order = [image.stem for image in next_lines(folder, 30)]
    tab = visit()
    expect(tab.row_of(order[2])).to_be_in_viewport()
    expect(tab.row_of(order[-1])).to_have_count(0)
    tab.row_of(order[17]).scroll_into_view_if_needed()
    tab.row_of(order[-1]).locator("img").click()
    tab.press("Enter")
    assert list(tab.texts()) == order[-1:]
    expect(tab.end).to_be_in_viewport()


def test_the_text_matches_the_images_width_and_both_zoom_and_show_their_page(folder, visit):
    add_page(folder, TEXTS[:1])
    tab = visit()
    image = tab.row.get_by_role("img")
    expect(image).to_be_visible()

    def widths():
        text = tab.row.locator(".marks").evaluate(
            "it => { const r = new Range(); r.selectNodeContents(it); "
            "return r.getBoundingClientRect().width }"
        )
        assert 0.9 < text / image.bounding_box()["width"] <= 1
        return text

    before = widths()
    assert (
        0 <= tab.field.bounding_box()["y"] - sum(map(image.bounding_box().get, ["y", "height"])) < 9
    )
    tab.press("Mod+ArrowUp")
    assert widths() > 1.1 * before

    tab.press("Mod+p")
    expect(tab.page.locator("#page-box")).to_have_attribute(
        "style", "left: 10%; top: 5%; width: 50%; height: 3.66667%;"
    )
    tab.press("?")
    expect(tab.page.get_by_role("dialog", name="Keys")).to_contain_text("Set aside, or take back")
    tab.assert_accessible()
    tab.press("Escape", "End", "?")
    expect(tab.field).to_have_value(f"{TEXTS[0]}?")


def test_right_to_left_combining_and_composed_text_is_saved_in_logical_order(folder, visit):
    add_page(folder, ["IBM שלום עולם"])
    tab = visit()
    expect(tab.field).to_have_css("direction", "rtl")
    tab.press("Mod+End")
    tab.page.keyboard.type(" אב e\u0301 ")
    browser = tab.page.context.new_cdp_session(tab.page)
    browser.send("Input.imeSetComposition", {"text": "に", "selectionStart": 1, "selectionEnd": 1})
    browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    assert tab.texts() == {}
    browser.send("Input.insertText", {"text": "日"})
    tab.press("Enter")
    assert tab.texts() == {"p1_001": "IBM שלום עולם אב é 日"}


def test_vertical_lines_stand_upright_from_right_to_left(folder, visit):
    add_page(folder, ["春夏秋冬東西南北", "日月火水"], vertical=True)
    tab = visit()
    image = tab.row.get_by_role("img")
    expect(image).to_be_visible()
    expect(tab.field).to_have_css("writing-mode", "vertical-rl")
    box = image.bounding_box()
    assert box["height"] > 2 * box["width"]
    assert box["x"] > tab.field.bounding_box()["x"] > tab.fields.last.bounding_box()["x"]
    tab.press("ArrowDown", "!", "Enter", "ArrowRight")
    assert tab.texts() == {tab.name: "春!夏秋冬東西南北"}


@pytest.mark.parametrize("draft, start", [("فتح الملف الآن", "PDF "), ("", "فتح ")])
def test_an_arabic_line_keeps_its_direction_while_latin_words_are_typed(
    folder, visit, draft, start
):
    add_page(folder, [draft])
    tab = visit()
    tab.retype(start)
    for word in ("Microsoft ", "Windows ", "في"):
        expect(tab.field).to_have_css("direction", "rtl")
        tab.page.keyboard.insert_text(word)
    expect(tab.field).to_have_css("direction", "rtl")


def test_the_page_gets_room_and_zooms_around_the_line(folder, visit):
    add_page(folder, [f"line {number}" for number in range(18)])
    tab = visit()
    tab.go_to("p1_012")
    tab.press("Mod+p")
    image, frame = tab.page.locator("#page-image"), tab.page.locator("#page-box")
    expect(frame).to_have_attribute("style", re.compile("top: 60%"))
    fitted = image.bounding_box()["width"]
    assert fitted > 480
    tab.press(*["Mod+Shift+ArrowUp"] * 3)
    tab.page.get_by_role("button", name="Zoom in").dblclick()
    assert image.bounding_box()["width"] == pytest.approx(fitted * 1.25**5, rel=0.04)
    expect(frame).to_be_in_viewport(ratio=0.99)

    before, mouse = frame.bounding_box(), tab.page.mouse
    mouse.move(900, 400)
    mouse.down()
    mouse.move(900, 300, steps=2)
    mouse.up()
    assert frame.bounding_box()["y"] == pytest.approx(before["y"] - 100, abs=2)
    tab.page.get_by_title("Fit the width").click()
    assert image.bounding_box()["width"] == fitted
    expect(tab.field).to_be_focused()


def test_a_look_alike_and_an_odd_spelling_are_pointed_out_and_mended_by_key(folder, visit):
    add_page(folder, ["a", "b"])
    (folder / "p1_001.gt.txt").write_text("das iſt", "utf-8")
    tab = visit()
    tab.retype("Hаus ist Mist")
    notes = tab.row.locator(".note")
    expect(notes).to_contain_text(["CYRILLIC SMALL LETTER A", "1 other line has “iſt”"])
    expect(tab.row.locator("mark")).to_have_text(["Hаus", "ist"])
    tab.press("Mod+g", "Mod+g", "Enter")
    assert tab.texts()["p1_002"] == "Haus iſt Mist"
