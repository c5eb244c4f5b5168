"""The views, search and replace, and the states in which there is nothing to correct."""

import shutil

from playwright.sync_api import expect

import ocrtrain
from ocrtrain.book.folder import AlignedLabel, Status
from tests.book.line_folders import add_page, line_png, write_aligned
from tests.scans.making import TEXTS, printed
from tests.support import pairs, random_model


def test_aligned_lines_show_their_differences_and_a_confirmed_one_is_the_persons(folder, visit):
    lines = add_page(folder, ["the same", "a cart"])
    write_aligned(lines, {"p1_001": "the same", "p1_002": "a card"})
    tab = visit()
    tab.open("Aligned")
    expect(tab.row.locator("mark")).to_have_text("d")
    expect(tab.row.locator("ins")).to_have_text("t")
    tab.press("Mod+g", "Enter", "Enter", "Mod+z")
    expect(tab.tab("Aligned")).to_have_text("Aligned 1")
    assert tab.texts() == {"p1_001": "the same", "p1_002": "a cart"}
    assert [line.status for line in lines.lines()] == [Status.ALIGNED, Status.TYPED]
    tab.press("Enter")
    tab.open("Done")
    expect(tab.fields).to_have_count(2)
    write_aligned(lines, {"p1_001": None, "p1_002": "a card"})
    assert tab.texts() == {"p1_001": "the same", "p1_002": "a cart"}


def test_a_label_that_the_image_spoke_against_comes_first_though_it_was_learnt(folder, visit):
    lines = add_page(folder, ["a cart", "learnt by heart"])
    lines.write_aligned(
        {"p1_001": AlignedLabel("a card", 0.5), "p1_002": AlignedLabel("learnt by heart", 5)}
    )
    tab = visit()
    tab.open("Aligned")
    expect(tab.field).to_have_value("learnt by heart")


def test_a_model_finds_a_slip_and_marks_a_wrong_draft(folder, visit, serve, learnt, eval_lines):
    shutil.copytree(eval_lines, folder, dirs_exist_ok=True)
    images, truths = pairs(folder)
    wrong = [("k" if text[0] != "k" else "3") + text[1:] for text in truths[:2]]
    images[0].with_suffix(".gt.txt").write_text(wrong[0])
    images[1].with_suffix(".gt.txt").unlink()
    images[1].with_suffix(".draft.txt").write_text(wrong[1])
    tab = visit(serve(learnt.traineddata))
    expect(tab.row.locator("mark.doubt").first).to_contain_text(wrong[1][0])
    tab.retype("aſ")
    expect(tab.row.locator(".note")).to_contain_text("LONG S is new to the model")

    tab.open("Slips")
    expect(tab.field).to_have_value(wrong[0])
    expect(tab.row.locator("ins").first).to_have_text(truths[0][0])
    tab.page.emulate_media(color_scheme="dark")
    tab.assert_accessible()
    tab.press("Enter")
    tab.open("Done")
    tab.open("Slips")
    expect(tab.page.locator("[aria-busy]")).to_have_count(0)
    expect(tab.row_of(images[0].stem)).to_have_count(0)


def test_replacing_is_previewed_and_undone_as_one(folder, visit):
    lines = add_page(folder, ["a", "b", "vnd (vnd)", "Hvnd"])
    write_aligned(lines, {"p1_001": "x vnd y"})
    (folder / "p1_002.gt.txt").write_text("vnd.")
    before, tab = lines.lines(), visit()
    tab.press("Mod+f")
    tab.page.keyboard.insert_text("vnd")
    expect(tab.page.locator("#caption")).to_have_text("4 lines found.")
    tab.press("Tab", "Space", "Tab")
    expect(tab.page.locator("#caption")).to_have_text("3 lines found.")
    tab.page.keyboard.insert_text("\\1nd")
    tab.press("Enter")
    preview = tab.page.get_by_role("dialog", name="Replace in 3 lines")
    expect(preview.locator("ins")).to_have_text(["\\1"] * 4)
    tab.assert_accessible()
    assert lines.lines() == before
    tab.pause()
    tab.press("Enter")
    assert tab.texts() == {"p1_001": "x \\1nd y", "p1_002": "\\1nd."}
    assert [(line.status, line.draft) for line in lines.lines()[::2]] == [
        (Status.TYPED, "a"),
        (Status.DRAFT, "\\1nd (\\1nd)"),
    ]
    tab.press("Mod+z")
    tab.texts()
    assert lines.lines() == before


def test_each_state_without_work_says_what_to_do_next(folder, visit, monkeypatch):
    monkeypatch.setenv("TESSERACT", "no-such-program")
    tab = visit()
    expect(tab.end).to_contain_text("Install Tesseract")
    expect(tab.end).to_contain_text("ocrtrain draft PAGES")
    (folder / "a.png").write_bytes(line_png("plain pair"))
    expect(tab.field).to_be_focused()
    tab.page.keyboard.type("plain pair")
    tab.press("Mod+p", "Enter")
    assert tab.texts() == {"a": "plain pair"}
    expect(tab.end).to_contain_text("All done")
    expect(tab.page.locator("#page")).to_contain_text("page is not known")
    tab.press("Escape", "t")
    expect(tab.page.locator("#training")).to_contain_text("--model")
    expect(tab.page.locator("#training")).to_contain_text("Tesseract is not installed")

    (folder / "a.gt.txt").write_bytes(b"caf\xe9")
    tab.alert.get_by_text("1 line left out").click()
    expect(tab.alert).to_contain_text("a.gt.txt")
    tab.assert_accessible()


def test_a_replacement_is_undone_after_a_restart_except_where_a_line_has_changed(folder, visit):
    lines = add_page(folder, ["a", "b", "vnd so", "vnd"])
    write_aligned(lines, {"p1_001": "x vnd y"})
    (folder / "p1_002.gt.txt").write_text("vnd.")
    before, tab = lines.lines(), visit()
    tab.press("Mod+f")
    tab.page.keyboard.insert_text("vnd")
    tab.page.get_by_label("Replace with").fill("und")
    tab.press("Enter")
    tab.page.get_by_role("dialog").get_by_role("button", name="Replace").click()
    assert tab.texts() == {"p1_001": "x und y", "p1_002": "und."}
    (folder / "p1_004.gt.txt").write_text("typed later")

    tab = visit()
    tab.press("Mod+z")
    preview = tab.page.get_by_role("dialog", name="Undo the replacement in 3 lines")
    expect(preview).to_contain_text("left alone (1 line)")
    tab.press("Enter")
    assert tab.texts()["p1_004"] == "typed later"
    assert lines.lines()[:3] == before[:3]
    tab.press("Mod+f")
    tab.page.get_by_role("button", name="Undo the last replacement").click()
    expect(tab.page.locator("#toast")).to_contain_text("nothing to undo")


def test_closing_find_returns_to_the_view_the_line_and_the_caret(folder, visit):
    add_page(folder, "abc")
    for number in (1, 2, 3):
        (folder / f"p1_00{number}.gt.txt").write_text(f"line {number}")
    tab = visit()
    tab.open("Done")
    tab.press("ArrowDown", "ArrowRight", "ArrowRight", "Mod+f")
    tab.page.keyboard.insert_text("3")
    expect(tab.page.locator("#caption")).to_have_text("1 line found.")
    tab.press("Escape", "!")
    expect(tab.field).to_have_value("li!ne 2")
    expect(tab.tab("Done")).to_have_attribute("aria-current", "page")


def test_only_enter_in_slips_dismisses_a_slip(folder, visit):
    lines = add_page(folder, ["a", "b"])
    (folder / "p1_001.gt.txt").write_text("Hаus", "utf-8")
    write_aligned(lines, {"p1_002": "Mаus"})
    tab = visit()
    for view in ("Aligned", "Done"):
        tab.open(view)
        tab.press("Enter")
    tab.open("Slips")
    expect(tab.fields).to_have_count(2)


def test_undo_brings_back_a_dismissed_slip(folder, visit):
    lines = add_page(folder, ["a"])
    (folder / "p1_001.gt.txt").write_text("Hаus", "utf-8")
    tab = visit()
    tab.open("Slips")
    tab.press("Enter")
    tab.texts()
    assert lines.lines()[0].checked
    tab.press("Mod+z")
    tab.open("Done")
    tab.open("Slips")
    expect(tab.field).to_have_value("Hаus")


def test_suggested_commands_name_the_users_model_or_the_installed_ones(
    folder, visit, serve, tmp_path, monkeypatch
):
    ocrtrain.save_model(random_model(), model := tmp_path / "frk.traineddata")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    tab = visit()
    expect(tab.end).to_contain_text("--model MODEL")
    expect(tab.end).to_contain_text("an installed language: frk.")
    tab = visit(serve(model))
    expect(tab.end).to_contain_text(f"--model {model}")


def test_the_command_to_restart_has_the_model(folder, visit, serve, servers, tmp_path):
    ocrtrain.save_model(random_model(), model := tmp_path / "m.traineddata")
    tab = visit(serve(model))
    servers.close()
    expect(tab.alert).to_contain_text(f"ocrtrain review {folder} --model {model} --port ")


def test_whole_pages_among_the_lines_are_left_out_and_named(folder, visit):
    (folder / "line.png").write_bytes(line_png("a line"))
    printed(TEXTS * 5).save(folder / "scan.png")
    tab = visit()
    expect(tab.alert).to_contain_text("scan.png: this is a whole page")
    expect(tab.fields).to_have_count(1)


def test_it_fits_a_tablet_and_a_window_at_twice_the_zoom(folder, visit):
    add_page(folder, ["a long line with many words in it, " * 3, "é"])
    tab = visit()
    for width, height in ((768, 1024), (640, 400)):
        tab.page.set_viewport_size({"width": width, "height": height})
        for part in (tab.row, tab.page.locator("#open-help"), tab.page.locator("#undo")):
            expect(part).to_be_in_viewport(ratio=0.99)
    tab.assert_accessible()
    tab.row.get_by_role("button", name="Confirm").click()
    expect(tab.field).to_have_value("é")
    assert list(tab.texts()) == ["p1_001"]


def test_names_and_texts_stay_text(folder, visit):
    markup, name = "<img src=x onerror=alert(1)><b>&amp;", "a&b #1 %2e+'é'"
    (folder / f"{name}.png").write_bytes(line_png("x"))
    (folder / f"{name}.draft.txt").write_text(markup)
    tab = visit()
    expect(tab.row.get_by_role("img")).to_be_visible()
    expect(tab.row.locator(".name")).to_have_text(name)
    expect(tab.row.locator(".marks")).to_have_text(markup)
    tab.press("Enter")
    assert tab.texts() == {name: markup}
