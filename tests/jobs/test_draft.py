from PIL import Image

from tests.support import SERIF, official, pairs, pixels_of, refusal, render_texts, run, run_json

TEXTS = [
    "The first line of this page is here",
    "and a second line follows it closely",
    "before the third one ends the page.",
]


def test_pages_become_drafts_that_count_only_once_renamed(tmp_path):
    page = Image.new("L", (1000, 300), 255)
    for row, image in enumerate(pairs(render_texts(TEXTS, tmp_path / "lines", fonts=[SERIF]))[0]):
        page.paste(Image.fromarray(pixels_of(image)), (50, 50 + 55 * row))
    page.save(tmp_path / "page.png")
    run(
        "draft",
        tmp_path / "page.png",
        "--model",
        official("eng"),
        "--output",
        out := tmp_path / "out",
    )
    drafts = sorted(out.glob("*.draft.txt"))
    assert [draft.read_text().strip() for draft in drafts] == TEXTS
    assert "uncorrected draft: 3" in refusal(
        "train", "--train_listfile", out, "--model_output", tmp_path / "m"
    )
    drafts[0].rename(out / drafts[0].name.replace("draft", "gt"))
    assert run_json("check", out)["lines"] == 1


def test_without_tesseract_it_says_what_to_install(learnt, tmp_path, monkeypatch):
    monkeypatch.setenv("TESSERACT", "no-such-program")
    flags = "--model", learnt.traineddata, "--output", tmp_path / "out"
    assert "Install Tesseract" in refusal("draft", tmp_path, *flags)
