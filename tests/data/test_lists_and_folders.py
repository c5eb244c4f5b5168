"""Lists and folders as users' systems and tools leave them."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

import ocrtrain
from ocrtrain.data.corpus import load_corpus
from tests.data.sheets import load, write
from tests.support import pairs, pixels_of, refusal, run, run_json, stock, train_briefly


def reasons(report):
    return {Path(item["source"]).name: item["reason"] for item in report["rejected"]}


@pytest.mark.parametrize(
    ("start", "between", "encoding"),
    [
        ("", "\n", "utf-8"),
        ("\ufeff", "\r\n", "utf-8"),
        ("\n", " \n\n", "utf-8"),
        ("", "\r", "utf-16"),
        ("sep=;\nFile name\n", "\n", "utf-8"),
    ],
)
def test_a_list_may_be_saved_in_any_way(start, between, encoding, lines, tmp_path):
    (tmp_path / "list").write_bytes(
        (start + between.join(map(str, pairs(lines)[0]))).encode(encoding)
    )
    assert run_json("check", tmp_path / "list") == run_json("check", lines)


@pytest.mark.parametrize(
    "prefix", ["lines/", "lines\\", "/home/gone/data/lines/", "C:\\data\\lines\\"]
)
def test_paths_relative_to_the_list_or_from_before_a_move_are_found(prefix, lines, tmp_path):
    (tmp_path / "list").write_text(f"{prefix}0000001.png\n{prefix}0000002.png\n")
    assert run_json("check", tmp_path / "list")["lines"] == 2


def test_a_missing_file_stops_with_its_row(lines, tmp_path):
    (tmp_path / "list").write_text("lines/0000001.png\n\nlines/gone.png\n")
    assert "list, row 3: 'lines/gone.png' does not exist" in refusal("check", tmp_path / "list")


def test_a_list_that_includes_itself_is_refused(tmp_path):
    (tmp_path / "list").write_text("list\n")
    assert "includes itself" in refusal("check", tmp_path / "list")


def test_an_lstmf_serves_in_place_of_a_list(lines, tmp_path):
    run("pack", lines, "--output", tmp_path / "a.lstmf")
    shutil.move(tmp_path / "a.lstmf", tmp_path / "list.txt")
    assert "of 24 lines" in train_briefly(tmp_path / "list.txt", tmp_path / "m").stderr


def test_every_form_of_name_is_paired_and_the_unpaired_are_listed(lines):
    for number, ending in enumerate([".bin.png", ".nrm.png", ".tif", ".JPG"], 1):
        image = lines / f"000000{number}.png"
        Image.fromarray(pixels_of(image)).save(image.with_suffix(ending))
        image.unlink()
    (lines / "0000005.png").unlink()
    (lines / "0000006.gt.txt").unlink()
    for junk in ("._0000007.png", ".DS_Store", "Thumbs.db"):
        (lines / junk).write_bytes(b"\0\5")
    report = run_json("check", lines)
    assert report["lines"] == 22
    assert reasons(report) == {
        "0000005.gt.txt": "text without image",
        "0000006.png": "image without text: expected 0000006.gt.txt",
    }


def test_three_lines_train_and_say_how_they_are_validated(lines, tmp_path):
    (tmp_path / "list").write_text("\n".join(map(str, pairs(lines)[0][:3])))
    said = train_briefly(tmp_path / "list", tmp_path / "m").stderr
    assert "Evaluating on training lines (3 lines are too few" in said
    assert (tmp_path / "m.traineddata").exists()


def test_leaks_and_duplicates_are_counted(lines, tmp_path):
    (tmp_path / "list").write_text("\n".join(map(str, pairs(lines)[0][:2])))
    for suffix in (".png", ".gt.txt"):
        shutil.copy(lines / f"0000009{suffix}", lines / f"copy{suffix}")
    said = train_briefly(lines, tmp_path / "m", "--eval_listfile", tmp_path / "list").stderr
    assert "2 lines are left out of training, since they are eval lines too" in said
    assert "1 lines repeat the image" in said


@pytest.mark.parametrize("name", ["a.records", "a.lstmf"])
def test_packing_there_and_back_loses_nothing(name, lines, tmp_path):
    (lines / "0000001.gt.txt").write_text("שלום (12) abc עולם", "utf-8")
    run("pack", lines, "--output", tmp_path / name)
    run("pack", tmp_path / name, "--output", tmp_path / "back")
    (images, texts), (originals, truths) = pairs(tmp_path / "back"), pairs(lines)
    assert texts == truths
    assert [i.read_bytes() for i in images] == [i.read_bytes() for i in originals]


def test_packing_never_replaces_what_it_reads_or_a_full_folder(lines, tmp_path):
    run("pack", lines, "--output", records := tmp_path / "a.records")
    assert "it is an input" in refusal("pack", records, "--output", records, status=2)
    assert "not an empty folder" in refusal("pack", records, "--output", lines)


def test_box_pages_of_both_kinds_in_a_multi_page_tiff(lines, tmp_path):
    images, texts = pairs(lines)
    pages = [Image.fromarray(pixels_of(image)) for image in images[:2]]
    pages[0].save(tmp_path / "p.tif", save_all=True, append_images=pages[1:])
    first, second = (f"0 0 {page.width} {page.height} {n}" for n, page in enumerate(pages))
    rows = [f"{c} {first}" for c in texts[0] + "\t"] + [f"WordStr {second} #{texts[1]}"]
    (tmp_path / "p.box").write_text("\n".join([*rows, f"\t {second}"]) + "\n")
    run("pack", tmp_path / "p.box", "--output", tmp_path / "ours")
    assert pairs(tmp_path / "ours")[1] == texts[:2]
    stock("tesseract", tmp_path / "p.tif", tmp_path / "stock", "--psm", 13, "lstm.train")
    run("pack", tmp_path / "stock.lstmf", "--output", tmp_path / "theirs")
    assert sorted(pairs(tmp_path / "theirs")[1]) == sorted(texts[:2])


def test_a_set_that_has_moved_is_named_once(lines):
    (lines / "list").write_text("/gone/0000001.png\n/gone/0000002.png\n")
    said = run("check", lines / "list").stderr
    assert said.count("has moved as a whole") == 1
    assert f"list: /gone -> {lines}" in said


@pytest.mark.parametrize(
    ("rows", "missing"),
    [
        (["0000001.png", "eval/0000002.png", "0000003.png"], 2),
        (["0000001.png", "/gone/0000002.png", "/gone/0000003.png"], 2),
        (["/here/0000001.png", "/there/0000002.png"], 1),
        (["/gone/0000001.png", "/gone/0000002.png", "/gone/lost.png"], 3),
        (["0000001.png", "0000002.png", "only-in-the-current-folder.png"], 3),
    ],
)
def test_no_path_is_redirected_on_its_own(rows, missing, lines, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for suffix in (".png", ".gt.txt"):
        shutil.copy(lines / f"0000009{suffix}", f"only-in-the-current-folder{suffix}")
    (lines / "list").write_text("\n".join(rows))
    said = refusal("check", lines / "list")
    assert f"row {missing}: {rows[missing - 1]!r} does not exist" in said


def test_paths_may_all_start_in_the_current_folder(lines, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "lists" / "old" / "list", "lines/0000001.png\nlines/0000002.png\n")
    assert len(load("lists/old/list").texts) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Training lines\n{}",
        "Lines\n=====\n\n{}",
        "Lines of 12/03/2024,,\nExported by Ann,,\n,,\n{}",
        "# Lines\n\n```text\n{}```\n",
    ],
)
def test_a_title_above_a_list_is_no_path(text, lines):
    padding = ",," * ("," in text)
    rows = "".join(f"000000{number}.png{padding}\n" for number in (1, 2))
    assert load(write(lines / "list", text.format(rows))).texts == pairs(lines)[1][:2]


def test_a_missing_folder_at_the_top_of_a_list_is_no_title(lines, tmp_path):
    assert "row 1" in refusal("check", write(tmp_path / "list", "old lines\nlines\n"))
    assert len(load(write(tmp_path / "list", "My sets:\nlines\n")).texts) == 24


def test_pairs_may_be_named_png_and_txt(lines):
    images, texts = pairs(lines)
    for text in lines.glob("*.gt.txt"):
        text.rename(str(text).replace(".gt.txt", ".txt"))
    write(lines / "README.txt", "These are my lines.")
    write(lines / "0000003.txt", "0 0.51 0.48 0.9 0.8\n")
    loaded = load(lines)
    assert (loaded.texts, loaded.reasons) == (texts[:2] + texts[3:], ["label that is no text"])
    for source in (images[0], images[0].with_suffix(".txt"), write(lines / "l", "0000001.txt")):
        assert load(source).texts == texts[:1]


def test_a_txt_file_that_lists_the_image_of_its_name_is_a_list(lines):
    assert load(write(lines / "0000001.txt", "0000001.png\n")).texts == pairs(lines)[1][:1]


def test_a_line_that_is_set_aside_is_left_out_and_the_index_is_not_read(lines):
    (lines / "0000001.gt.txt").rename(lines / "0000001.aside.txt")
    (lines / "0000001.draft.txt").write_text("a reading")
    (lines / ".index").mkdir()
    for suffix in (".png", ".gt.txt"):
        shutil.copy(lines / f"0000002{suffix}", lines / ".index")
    report = run_json("check", lines)
    assert report["lines"] == 23
    assert [item["category"] for item in report["rejected"]] == ["set aside"]


def test_blank_paper_is_not_packed_and_still_counts_in_the_fingerprint(lines, tmp_path, workers):
    Image.new("L", (300, 40), 230).save(lines / "0000002.png")
    assert "blank image: 1" in run("pack", lines, "--output", tmp_path / "out").stderr
    assert len(pairs(tmp_path / "out")[0]) == 23
    assert load_corpus(lines, workers).fingerprint().startswith("24 lines")


def test_lines_of_one_name_are_numbered_whatever_their_letter_case(lines, tmp_path):
    pixels, names = pixels_of(lines / "0000001.png"), ["a", "a-3", "A", "a", "a"]
    ocrtrain.pack([ocrtrain.Line(pixels, str(n), s) for n, s in enumerate(names)], tmp_path / "out")
    images, texts = pairs(tmp_path / "out")
    found = {image.stem: text for image, text in zip(images, texts, strict=True)}
    assert found == {"a": "0", "a-3": "1", "A-2": "2", "a-4": "3", "a-5": "4"}


def test_a_list_that_a_spreadsheet_has_padded_is_no_table(lines):
    (lines / "list.csv").write_text('0000001.png,,\n,,\n"0000002.png",,\n')
    assert run_json("check", lines / "list.csv")["lines"] == 2
