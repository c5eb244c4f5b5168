"""Typing, moving and undoing, the palette, and the hints."""

from playwright.sync_api import expect

from ocrtrain.review.next_lines import next_lines
from tests.pages.line_folders import add_page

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


def test_the_palette_is_reached_by_key_and_what_is_added_stays_with_the_folder(folder, visit):
    add_page(folder, ["é"])
    tab = visit()
    palette = tab.page.get_by_role("toolbar").locator("span")
    expect(palette).to_have_text(["é"])
    tab.press("Alt+1")
    for query, shown in (("long s", ["ſ", "é"]), ("u+364", ["ſ", "◌\u0364", "é"])):
        tab.press("Mod+k")
        tab.page.keyboard.insert_text(query)
        tab.press("Enter")
        expect(palette).to_have_text(shown)
    tab.press("Alt+1", "Enter", "Mod+k")
    assert tab.texts() == {"p1_001": "éſ\u0364ſé"}
    expect(tab.page.get_by_role("option").first).to_contain_text("LONG S")
    tab.assert_accessible()
    tab.press("Shift+Enter")
    expect(palette.first).to_have_text("◌\u0364")
    assert (folder / ".index/palette.txt").read_text("utf-8") == "\u0364\n"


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
