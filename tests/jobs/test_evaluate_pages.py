import pytest

import ocrtrain
from tests.data.sheets import baseline, coords, corners, reading, write
from tests.scans.making import OTHER_TEXTS, TEXTS, printed
from tests.support import official, random_model, refusal, run, run_json

# Against the print: another order, one letter changed, a line more, and a word less.
TRUTH = [TEXTS[2], "The first line of this cage is here", "xyz 0123456", TEXTS[1][:-8]]
LENGTH = len(" ".join(TRUTH))


@pytest.fixture
def pages(tmp_path):
    (tmp_path / "pages").mkdir()
    printed().save(tmp_path / "pages/1.png")
    (tmp_path / "pages/1.gt.txt").write_text("\r\n\r\n".join(TRUTH), "utf-8-sig")
    return tmp_path / "pages"


def test_the_error_is_split_by_kind_and_a_bad_page_is_counted(pages):
    (pages / "2.png").write_bytes(b"no image")
    (pages / "2.gt.txt").write_text("lost")
    result = run_json("eval", "--model", official("eng"), "--pages", pages)
    counts = {key: result[key] * LENGTH / 100 for key in ("cer", "misread", "missed", "invented")}
    assert counts == pytest.approx({"cer": 21, "misread": 1, "missed": 12, "invented": 8})
    assert (result["pages"], result["skipped"], result["characters"]) == (1, 1, LENGTH)


def test_alto_as_truth_with_a_character_map(pages, tmp_path):
    (pages / "1.gt.txt").unlink()
    rows = "".join(f'<TextLine><String CONTENT="{t.replace("s", "ſ")}"/></TextLine>' for t in TEXTS)
    (pages / "1.xml").write_text(f"<alto><Layout><Page>{rows}</Page></Layout></alto>", "utf-8")
    (tmp_path / "map").write_text("ſ s", "utf-8")
    flags = "--model", official("eng"), "--pages", pages, "--char_map", tmp_path / "map"
    assert "CER 0.00 % (misread 0.00, missed 0.00, invented 0.00)" in run("eval", *flags).stdout


def test_two_models_are_compared(pages, tmp_path):
    ocrtrain.save_model(random_model(), poor := tmp_path / "poor.traineddata")
    result = run_json("eval", "--model", poor, "--model", official("eng"), "--pages", pages)
    assert result["baseline"]["cer"] > 80
    difference = result["cer"] - result["baseline"]["cer"]
    assert result["comparison"]["cer_difference"] == pytest.approx(difference)


def test_pages_without_text_are_refused(pages):
    (pages / "1.gt.txt").unlink()
    assert "no page to score" in refusal("eval", "--model", official("eng"), "--pages", pages)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ((), "Give either"),
        (("--pages", "a", "--eval_listfile", "b"), "Give either"),
        (("--pages", "a", "--report", "b"), "--report is for --eval_listfile"),
        (("--eval_listfile", "a", "--psm", 6), "--psm is for --pages"),
    ],
)
def test_flags_that_do_not_go_together(flags, cause):
    assert cause in refusal("eval", "--model", "m", *flags, status=2)


def page_with(regions):
    return f'<PcGts><Page imageFilename="1.png">{"".join(regions)}</Page></PcGts>'


def outline(row):
    return coords(corners((30, 45 + 50 * row, 740, 90 + 50 * row)))


@pytest.mark.parametrize(
    "middle",
    [
        f"<TextLine>{outline(1)}</TextLine>",
        f"<TextLine>{baseline([(40, 128), (590, 128)])}</TextLine>",
        outline(1),
        f"<TextLine>{outline(1)}{reading('a draft', 1)}</TextLine>",
    ],
    ids=["line", "baseline", "region", "draft"],
)
def test_what_is_outlined_but_not_transcribed_is_not_scored(middle, pages):
    (pages / "1.gt.txt").unlink()
    first = f"<TextLine>{outline(0)}{reading(TEXTS[0], 0)}</TextLine>"
    last = outline(2) + reading(TEXTS[2])
    write(
        pages / "1.xml", page_with(f"<TextRegion>{r}</TextRegion>" for r in (first, middle, last))
    )
    result = ocrtrain.evaluate_pages(official("eng"), pages)
    assert (result.cer, result.characters) == (0, len(f"{TEXTS[0]} {TEXTS[2]}"))


@pytest.mark.parametrize(("suffix", "between"), [(".tif", "\n"), (".pdf", " ")])
def test_a_text_is_that_of_all_the_pages_of_its_file(suffix, between, tmp_path):
    book = tmp_path / f"book{suffix}"
    printed().convert("1", dither=0).save(
        book,
        save_all=True,
        append_images=[printed(OTHER_TEXTS).convert("1", dither=0)],
        dpi=(200, 200),
    )
    text = between.join(TEXTS + OTHER_TEXTS).replace("leaf", "loaf")
    write(tmp_path / "book.gt.txt", text)
    for source in (book, tmp_path):
        result = ocrtrain.evaluate_pages(official("eng"), source)
        assert [score.edits for score in result.scores.values()] == [0, 1]
        assert result.characters == len(text) - 1


def test_a_pdf_without_a_text_is_refused_as_that(tmp_path):
    printed().save(tmp_path / "book.pdf")
    said = refusal("eval", "--model", official("eng"), "--pages", tmp_path / "book.pdf")
    assert "book.pdf: a PDF has pages, but no true text" in said
