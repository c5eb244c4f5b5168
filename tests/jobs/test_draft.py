import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import ocrtrain
from ocrtrain.book.folder import LineFolder
from ocrtrain.book.index import Index
from ocrtrain.rendering.fonts import fonts_named, installed_fonts
from tests.scans.making import OTHER_TEXTS, TEXTS, printed, stand_in, typeset, write_pdf
from tests.support import SANS, cer, font, official, pixels_of, refusal, run, run_json

CHINESE = [
    "今天天气很好我们一起去公园散步",
    "他们在学校里学习中国历史和文化",
    "这本书是我朋友送给我的生日礼物",
]


def draft(*arguments, output, status=0):
    flags = "--model", official("eng"), "--output", output, "--threads", 2
    return run("draft", *flags, *arguments, status=status)


def texts(folder, suffix=".draft.txt"):
    files = sorted(folder.glob(f"*{suffix}"))
    return {file.name.removesuffix(suffix): file.read_text("utf-8").strip() for file in files}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*_*")}


@pytest.fixture(scope="module")
def drafted_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drafted")
    printed().save(folder / "page.png")
    draft(folder / "page.png", output=folder / "out")
    return folder


@pytest.fixture
def drafted(drafted_once, tmp_path):
    """page.png, and its lines in out/."""
    return shutil.copytree(drafted_once, tmp_path / "drafted")


def test_pages_become_drafts_that_count_only_once_renamed(drafted):
    out = drafted / "out"
    assert texts(out) == {f"page_000{number}": text for number, text in enumerate(TEXTS, 1)}
    flags = "--train_listfile", out, "--model_output", drafted / "m"
    assert "uncorrected draft: 3" in refusal("train", *flags)
    (out / "page_0001.draft.txt").rename(out / "page_0001.gt.txt")
    assert run_json("check", out)["lines"] == 1


def test_the_index_has_each_lines_crop(drafted):
    for line in LineFolder(drafted / "out").lines():
        np.testing.assert_array_equal(pixels_of(line.image), printed().crop(line.place.crop))


@pytest.mark.parametrize("with_index", [True, False])
def test_a_page_that_is_there_stays_as_it_is(with_index, drafted, monkeypatch):
    out = drafted / "out"
    if not with_index:
        shutil.rmtree(out / ".index")
    (out / "page_0002.draft.txt").write_text("half corrected")
    before, model = contents(out), official("eng")
    if with_index:
        stand_in(drafted, monkeypatch, "sys.exit(1)")
    done = run("draft", drafted / "page.png", "--model", model, "--output", out)
    assert "3 lines" in done.stdout
    edit = {"page_0002.gt.txt": b"half corrected\n"} if with_index else {}
    assert contents(out) == before | edit


@pytest.mark.parametrize("with_index", [True, False])
def test_another_page_of_the_same_name_gets_a_name_of_its_own(with_index, drafted):
    out = drafted / "out"
    if not with_index:
        shutil.rmtree(out / ".index")
    before = contents(out)
    printed(OTHER_TEXTS).save(drafted / "page.png")
    assert "another page named page" in draft(drafted / "page.png", output=out).stderr
    assert "had already" in draft(drafted / "page.png", output=out).stderr
    assert contents(out).items() > before.items()
    assert sorted(texts(out).values()) == sorted(TEXTS + OTHER_TEXTS)


def test_a_page_counts_once_however_it_is_named_or_saved(drafted):
    shutil.copy(drafted / "page.png", drafted / "renamed.png")
    printed().save(drafted / "lossy.jpg", quality=30)
    printed().resize((1140, 375), Image.Resampling.LANCZOS).save(drafted / "larger.png")
    scans = [drafted / name for name in ("renamed.png", "lossy.jpg", "larger.png", "page.png")]
    for output in ("out", "new"):
        draft(*scans, output=drafted / output)
        assert list(texts(drafted / output).values()) == TEXTS


def test_a_page_that_differs_in_one_word_is_another_page(drafted):
    printed([*TEXTS[:2], TEXTS[2].replace("ends", "adds")]).save(drafted / "other.png")
    draft(drafted / "other.png", output=drafted / "out")
    assert len(texts(drafted / "out")) == 6


def test_a_page_that_a_kill_cut_short_is_done_again(drafted, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    out = drafted / "again"
    with monkeypatch.context() as patch:
        patch.setattr(Index, "write_page", killed)
        draft(drafted / "page.png", output=out, status=1)
    (out / "page_0003.png").unlink()
    (out / "page_0001.gt.txt").write_text("typed meanwhile")
    draft(drafted / "page.png", output=out)
    assert [line.text for line in LineFolder(out).lines() if line.place] == [
        "typed meanwhile",
        *TEXTS[1:],
    ]


def test_a_bad_page_is_reported_and_loses_no_other(tmp_path):
    (scans := tmp_path / "scans").mkdir()
    (scans / "1.png").write_bytes(b"no image")
    printed(OTHER_TEXTS).save(scans / "2.png")
    done = draft(scans, output=tmp_path / "out", status=1)
    assert "1.png: the image cannot be decoded" in done.stderr
    assert "1 of 2 pages could not be read" in done.stderr
    assert list(texts(tmp_path / "out").values()) == OTHER_TEXTS


def test_events_count_the_pages(drafted):
    events = []
    summary = ocrtrain.draft(drafted / "page.png", "eng", drafted / "out", on_event=events.append)
    assert [(event.done, event.total, event.unit) for event in events] == [
        (0, 1, "pages"),
        (1, 1, "pages"),
    ]
    assert (summary.pages, summary.lines, summary.skipped) == (1, 3, 1)


def test_without_a_model_the_best_is_taken_and_named(drafted):
    done = run("draft", drafted / "page.png", "--output", drafted / "new")
    assert " is the best start: on 3 sample lines" in done.stderr
    assert list(texts(drafted / "new").values()) == TEXTS


def test_another_script_gets_its_own_model(tmp_path):
    official("heb")
    lines = [
        "הספינה יצאה מן הנמל בבוקר השכם",
        "ואיש לא בא אל החוף להיפרד ממנה",
        "הרוח נשבה חזק והגלים היו גבוהים",
    ]
    printed([line[::-1] for line in lines], SANS, layout_engine=ImageFont.Layout.BASIC).save(
        tmp_path / "page.png"
    )
    done = run("draft", tmp_path / "page.png", "--output", tmp_path / "out")
    assert "heb is the best start" in done.stderr
    assert cer(list(texts(tmp_path / "out").values()), lines) < 3


def test_a_pdfs_own_text_is_truth_only_on_request_and_each_text_labels_its_own_pages(tmp_path):
    book = write_pdf(tmp_path / "b.pdf", (220, 80), [typeset(OTHER_TEXTS), typeset(TEXTS)])
    draft(book, "--page_range", 2, output=(out := tmp_path / "out"))
    assert list(texts(out)) == ["b_p002_0001", "b_p002_0002", "b_p002_0003"]
    assert not texts(out, ".gt.txt")
    draft(book, "--page_range", 2, "--text_layer", output=out)
    assert list(texts(out, ".gt.txt").values()) == TEXTS
    (tmp_path / "first.txt").write_text(" ".join(OTHER_TEXTS))
    draft(book, "--page_range", 1, "--text", tmp_path / "first.txt", output=out)
    assert list(texts(out, ".gt.txt").values()) == OTHER_TEXTS + TEXTS


def test_chinese_has_no_spaces_and_vertical_lines_are_turned(tmp_path):
    [face, *_] = fonts_named(font("Noto Sans CJK SC"), installed_fonts())
    type_ = ImageFont.truetype(face.path, 36)
    across, down = Image.new("L", (660, 280), 255), Image.new("L", (280, 700), 255)
    for row, text in enumerate(CHINESE):
        ImageDraw.Draw(across).text((50, 40 + 64 * row), text, 0, type_)
        for place, character in enumerate(text):
            ImageDraw.Draw(down).text((190 - 64 * row, 40 + 39 * place), character, 0, type_)
    across.save(tmp_path / "across.png")
    down.save(tmp_path / "down.png")
    model = "--model", official("chi_sim")
    draft(tmp_path / "across.png", *model, output=tmp_path / "across")
    assert list(texts(tmp_path / "across").values()) == CHINESE
    draft(tmp_path / "down.png", *model, "--psm", 5, output=tmp_path / "down")
    lines = LineFolder(tmp_path / "down").lines()
    assert len(lines) == 3
    for line in lines:
        turned = down.crop(line.place.crop).transpose(Image.Transpose.ROTATE_90)
        np.testing.assert_array_equal(pixels_of(line.image), turned)


def test_a_records_file_holds_aligned_lines_and_no_draft(drafted):
    page, records = drafted / "page.png", drafted / "lines.records"
    assert "a draft is none" in draft(page, output=records, status=2).stderr
    (drafted / "text.txt").write_text(" ".join(TEXTS[:2]))
    draft(page, "--text", drafted / "text.txt", output=records)
    run("pack", records, "--output", drafted / "unpacked")
    assert list(texts(drafted / "unpacked", ".gt.txt").values()) == TEXTS[:2]


@pytest.mark.parametrize(
    "faults",
    [
        {"line of": "Iine of", "closely": "closcly", "page.": "pagc."},
        {" follows": ", follows", "page.": "page!"},
    ],
)
def test_a_text_with_faults_gives_no_wrong_label(faults, tmp_path):
    printed([*TEXTS, *OTHER_TEXTS]).save(tmp_path / "page.png")
    text = " ".join([*TEXTS, *OTHER_TEXTS])
    for right, wrong in faults.items():
        text = text.replace(right, wrong)
    (tmp_path / "text.txt").write_text(text)
    draft(tmp_path / "page.png", "--text", tmp_path / "text.txt", output=tmp_path / "out")
    labels = list(texts(tmp_path / "out", ".gt.txt").values())
    assert labels == [line for line in [*TEXTS, *OTHER_TEXTS] if line in text]


def test_what_cannot_work_is_refused_before_a_page_is_read(drafted):
    page, new = drafted / "page.png", drafted / "new"
    (drafted / "documents").mkdir()
    (drafted / "documents/letter.txt").touch()
    assert "holds the pages" in draft(page, output=drafted, status=1).stderr
    assert "not an empty folder" in draft(page, output=drafted / "documents", status=1).stderr
    assert "no text layer" in draft(page, "--text_layer", output=new, status=1).stderr
    assert "gone: cannot be read" in draft(page, "--text", "gone", output=new, status=1).stderr
    assert "not both" in draft(page, "--text", "a", "--text_layer", output=new, status=2).stderr
    assert not new.exists()


def test_without_tesseract_it_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("TESSERACT", "no-such-program")
    assert "which is no program" in refusal("draft", tmp_path, "--model", "m", "--output", "out")
