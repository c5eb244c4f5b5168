"""`adapt` on a small book that is printed with ſ, which the start model reads as f."""

import contextlib
import random
import shutil
import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import ocrtrain
from ocrtrain.adapting import rounds
from ocrtrain.adapting.run import adapt_folder
from ocrtrain.book.folder import LineFolder, Status
from ocrtrain.formats.tesseract.dictionaries import dictionary_for
from tests.scans.making import printed
from tests.support import cer, official, random_model, refusal, run, run_json, tesseract_reads

PROSE = (
    "the old houſe ſtood near ſome quiet river where ſailors reſt and ſing of diſtant iſlands "
    "while ſummer paſſes over green paſtures with wiſe ſhepherds who ſleep under ſilver clouds"
)


def page_texts(seed, count=14):
    chance = random.Random(seed)
    return [" ".join(chance.sample(PROSE.split(), 5)) for _ in range(count)]


TEXTS = [page_texts(seed) for seed in range(2)]


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """book.pdf, its text, and eng with a dictionary that is quick to handle."""
    folder = tmp_path_factory.mktemp("book")
    first, *others = map(printed, TEXTS)
    first.save(folder / "book.pdf", save_all=True, append_images=others, quality=95)
    (folder / "book.txt").write_text("\n\n".join(map(" ".join, TEXTS)), "utf-8")
    eng = ocrtrain.load_model(official("eng"))
    words = dictionary_for(["river", "lake"], eng.alphabet.symbols, {}, "words")
    ocrtrain.save_model(replace(eng, components=words), folder / "start.traineddata")
    return folder


def command(book, base, *flags):
    start = "--model", book / "start.traineddata"
    return "adapt", book / "book.pdf", *start, "--model_output", base, "--threads", 2, *flags


@pytest.fixture(scope="module")
def adapted_once(book, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    flags = "--text", book / "book.txt", "--max_iterations", 600
    return folder, run(*command(book, folder / "m", *flags))


@pytest.fixture
def adapted(adapted_once, tmp_path):
    return shutil.copytree(adapted_once[0], tmp_path / "out")


@pytest.fixture
def untranscribed(adapted):
    """The lines alone, as if they had been cut with no text."""
    for path in [
        *adapted.glob("m.lines/*.txt"),
        *adapted.glob("m.[at]*"),
        *adapted.glob("m.lines/.index/*.*"),
    ]:
        path.unlink()
    return adapted


def truths(folder):
    return {path.name: path.read_text("utf-8").strip() for path in sorted(folder.glob("*.gt.txt"))}


def test_with_its_text_a_book_gives_a_model_that_reads_another_page(book, adapted, tmp_path):
    printed(unseen := page_texts(9)).save(page := tmp_path / "page.png")
    before, after = (
        cer(tesseract_reads(model, [page], psm=3), [" ".join(unseen)])
        for model in (book / "start.traineddata", adapted / "m.traineddata")
    )
    assert (before > 5, after < 1) == (True, True), (before, after)
    assert list(truths(adapted / "m.lines").values()) == [*TEXTS[0], *TEXTS[1]]
    assert {"lake", "houſe"} <= set(run_json("info", adapted / "m.traineddata", "--list", "words"))


def test_it_ends_with_the_error_on_held_back_lines_and_what_to_do(adapted_once):
    folder, done = adapted_once
    first, measure, _, use, more, report = done.stdout.splitlines()
    assert first.endswith("start, adapted with 28 lines aligned to the text.")
    assert measure.startswith("Character errors on 5 held-back true lines: ")
    before, after = (
        float(word) for word in measure.split() if word[-3:-2] == "." and word[0].isdigit()
    )
    assert before > 5 > after
    assert f"ocrtrain install {folder / 'm.traineddata'}" in use
    assert f"ocrtrain review {folder / 'm.lines'}" in more
    assert report == f"Report: {folder / 'm.report.html'}"
    assert (folder / "m.report.html").read_text("utf-8").count("<figure>") == 5
    assert "Round 3 of 3: training: 300 of 300 lines" in done.stderr


def test_the_same_command_has_nothing_to_learn_until_a_line_is_corrected(book, adapted):
    again = command(book, adapted / "m", "--text", book / "book.txt", "--max_iterations", 600)
    model = (adapted / "m.traineddata").read_bytes()
    assert "nothing new to learn" in run(*again).stderr
    assert (adapted / "m.traineddata").read_bytes() == model
    (corrected := adapted / "m.lines/book_p001_0002.gt.txt").write_text(
        own := f"{TEXTS[0][1]}§", "utf-8"
    )
    (adapted / "m.lines/book_p001_0003.gt.txt").rename(adapted / "m.lines/book_p001_0003.aside.txt")
    assert "1 lines that a person wrote, 26 lines aligned" in run(*again[:-1], 300).stdout
    assert corrected.read_text("utf-8") == own
    assert not (adapted / "m.lines/book_p001_0003.gt.txt").exists()
    assert not list(adapted.glob("*.bak*"))


def rerun(book, folder, *flags, status=0):
    brief = "--text", book / "book.txt", "--max_iterations", 24
    return run(*command(book, folder / "m", *brief, *flags), status=status)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_what_a_person_does_to_the_files_is_obeyed(book, adapted):
    lines = adapted / "m.lines"
    (edited := lines / "book_p001_0001.draft.txt").write_text(own := f"{TEXTS[0][0]}!", "utf-8")
    (deleted := lines / "book_p001_0002.gt.txt").unlink()
    (emptied := lines / "book_p001_0003.gt.txt").write_text("")
    (lines / "book_p001_0004.gt.txt").write_text("long " * 1000)
    done = rerun(book, adapted)
    assert edited.read_text("utf-8") == truths(lines)["book_p001_0001.gt.txt"] == own
    assert (deleted.exists(), emptied.read_text()) == (False, "")
    assert "2 whose label a person has deleted" in done.stderr
    assert "text too long: 1\n    book_p001_0004" in done.stderr
    assert "The text gave 24 of 26 lines" in done.stderr


def test_another_book_is_refused_but_more_pages_are_not(book, adapted, tmp_path):
    printed(page_texts(5)).save(other := tmp_path / "other.png")
    before, flags = files_in(adapted), command(book, adapted / "m", "--max_iterations", 24)[2:]
    assert "holds the lines of another book" in refusal("adapt", other, *flags)
    assert files_in(adapted) == before
    run("adapt", book / "book.pdf", other, *flags)
    assert len(list(adapted.glob("m.lines/*.png"))) == 42


def test_pages_that_were_saved_again_count_once(book, adapted, tmp_path):
    first, *others = map(printed, TEXTS)
    first.save(tmp_path / "book.pdf", save_all=True, append_images=others, quality=40)
    flags = command(book, adapted / "m", "--text", book / "book.txt", "--max_iterations", 600)[2:]
    assert "nothing new to learn" in run("adapt", tmp_path / "book.pdf", *flags).stderr
    assert len(list(adapted.glob("m.lines/*.png"))) == 28


def test_another_range_and_mode_are_obeyed_and_corrections_carried_over(book, adapted):
    (typed := adapted / "m.lines/book_p002_0005.gt.txt").write_text(
        own := f"{TEXTS[1][4]}!", "utf-8"
    )
    image = typed.with_name("book_p002_0005.png").read_bytes()
    assert "The text gave 14 of 14 lines" in rerun(book, adapted, "--page_range", 1).stderr
    assert "The text gave 27 of 27 lines" in rerun(book, adapted, "--psm", 6).stderr
    assert [page.psm for page in LineFolder(adapted / "m.lines").index.pages()] == [6, 6]
    assert (typed.read_text("utf-8"), typed.with_name("book_p002_0005.png").read_bytes()) == (
        own,
        image,
    )


def test_its_own_readings_are_never_its_text(book, adapted):
    run("read", book / "book.pdf", "--model", adapted / "m.traineddata", "--output", adapted / "m")
    for text in (adapted, adapted / "m.lines", adapted / "m.txt"):
        said = refusal(*command(book, adapted / "m", "--text", text))
        assert "holds no .txt files" in said or "no text of the book" in said


def test_lines_that_were_deleted_are_cut_again(book, adapted):
    for path in adapted.glob("m.lines/*_*"):
        path.unlink()
    rerun(book, adapted)
    assert list(truths(adapted / "m.lines").values()) == [*TEXTS[0], *TEXTS[1]]


def test_without_the_index_all_truth_is_a_persons_and_is_reported_so(book, adapted):
    shutil.rmtree(adapted / "m.lines/.index")
    done = rerun(book, adapted)
    assert "28 more lines have a text that counts as a person's" in done.stderr
    assert "The text gave 0 of 0 lines" in done.stderr
    lines = LineFolder(adapted / "m.lines").lines()
    assert [(line.status, bool(line.place)) for line in lines] == [(Status.TYPED, True)] * 28


def test_a_char_map_changes_what_the_model_writes(book, adapted, tmp_path):
    (tmp_path / "map.txt").write_text("ſ s", "utf-8")
    rerun(book, adapted, "--char_map", tmp_path / "map.txt", "--max_iterations", 600)
    printed(unseen := page_texts(9)).save(page := tmp_path / "page.png")
    reading = tesseract_reads(adapted / "m.traineddata", [page], psm=3)
    assert cer(reading, [" ".join(unseen).replace("ſ", "s")]) < 1


class Killed(BaseException):
    pass


def test_a_kill_in_each_stage_loses_nothing(book, tmp_path):
    killed_in, seen = [], {}

    def kill_in_a_new_stage(event):
        if isinstance(event, ocrtrain.Stage) and event.done and event.name not in killed_in:
            killed_in.append(event.name)
            raise Killed

    options = {"text": book / "book.txt", "max_iterations": 48, "page_range": "1", "threads": 2}
    arguments = book / "book.pdf", book / "start.traineddata", tmp_path / "m"
    result = None
    while result is None:
        with contextlib.suppress(Killed):
            result = ocrtrain.adapt(*arguments, on_event=kill_in_a_new_stage, **options)
        assert seen.items() <= (seen := truths(tmp_path / "m.lines")).items()
    assert {"Finding lines", "Round 3 of 3: training", "Reading all lines"} < set(killed_in)
    assert (result.improved, result.aligned_lines) == (True, 14)


def test_a_stopped_run_resumes_to_the_same_bytes(book, adapted):
    stop = threading.Event()

    def learn(name, on_event=None):
        folder, start = adapted / "m.lines", book / "start.traineddata"
        stop.clear()
        options = {"max_iterations": 48, "threads": 2, "on_event": on_event, "stop": stop}
        return adapt_folder(folder, [start], adapted / name, **options)

    stopped = learn("a", lambda event: "Round 2" in getattr(event, "name", "") and stop.set())
    assert (stopped.finished, stopped.traineddata.exists()) == (False, False)
    assert learn("a").traineddata.read_bytes() == learn("b").traineddata.read_bytes()


def test_alone_it_learns_from_its_readings_and_claims_no_error_rate(book, untranscribed):
    said = run(*command(book, untranscribed / "m", "--max_iterations", 48)).stdout
    assert "An estimate" in said
    assert "of its own sure readings" in said
    assert "There is no truth to measure by" in said
    assert truths(untranscribed / "m.lines") == {}


def test_a_model_too_poor_to_teach_itself_is_handed_back(untranscribed):
    ocrtrain.save_model(random_model(), poor := untranscribed / "poor.traineddata")
    result = adapt_folder(untranscribed / "m.lines", [poor], untranscribed / "m", threads=2)
    assert (result.improved, result.traineddata.read_bytes()) == (False, poor.read_bytes())
    assert "too poorly to teach itself" in result.summary()[0]
    assert "correct about 50 lines" in result.summary()[1]


@pytest.mark.parametrize("with_truth", [True, False])
def test_training_that_does_harm_is_undone(with_truth, book, request, monkeypatch):
    folder = request.getfixturevalue("adapted" if with_truth else "untranscribed")
    (folder / "m.traineddata").write_bytes(b"another model")
    ruined = SimpleNamespace(model=random_model(), mismatches=[])
    monkeypatch.setattr(rounds, "fit", lambda *_, **__: ruined)
    result = adapt_folder(folder / "m.lines", [start := book / "start.traineddata"], folder / "m")
    assert (result.improved, result.traineddata.read_bytes()) == (False, start.read_bytes())
    assert "read the held-back lines worse" in result.summary()[0]
    assert (folder / "m.traineddata.bak").read_bytes() == b"another model"


def test_true_lines_from_elsewhere_are_learnt_and_a_bad_image_is_named(book, untranscribed, caplog):
    (untranscribed / "m.lines/book_p001_0001.png").write_bytes(b"torn")
    images = sorted(untranscribed.glob("m.lines/book_p002_*.png"))
    lines = [
        ocrtrain.Line(np.array(Image.open(image)), text, image.stem)
        for image, text in zip(images, TEXTS[1], strict=True)
    ]
    arguments = untranscribed / "m.lines", [book / "start.traineddata"], untranscribed / "m"
    result = adapt_folder(*arguments, train_listfile=lines, max_iterations=48, threads=2)
    assert result.typed_lines == 14
    assert "ſ" in ocrtrain.load_model(result.traineddata).alphabet.symbols
    assert "unreadable image: 1\n    book_p001_0001" in caplog.text


def test_of_several_models_the_best_is_named_and_another_books_text_refused(book, tmp_path):
    (tmp_path / "other.txt").write_text("A quite different tale of engines and bridges. " * 30)
    flags = "--text", tmp_path / "other.txt"
    ocrtrain.save_model(random_model(), poor := tmp_path / "poor.traineddata")
    said = refusal(*command(book, tmp_path / "m", "--model", poor, *flags))
    assert "start is the best start: on 28 sample lines it reads the most characters" in said
    assert "the pages were not found in this text" in said
    assert truths(tmp_path / "m.lines") == {}
