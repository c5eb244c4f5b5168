import pytest

import ocrtrain
from ocrtrain.scans.pages import list_pages
from tests.scans.making import TEXTS, printed
from tests.support import official, random_model, refusal, run, stock


@pytest.fixture
def tessdata(tmp_path, monkeypatch):
    """Tesseract's folder for this test, so that the system's is never written to."""
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["book", "new/book"]):
        ocrtrain.save_model(random_model(seed=seed), f"{name}.traineddata")
    (tmp_path / "english.traineddata").write_bytes(official("eng").read_bytes())
    (tmp_path / "tessdata").mkdir()
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path / "tessdata"))
    return tmp_path / "tessdata"


def test_tesseract_then_makes_a_searchable_pdf(tessdata):
    said = run("install", "english.traineddata", "--name", "mine").stdout
    assert "tesseract page.png page -l mine pdf" in said
    printed().save("page.png")
    stock("tesseract", "page.png", "page", "-l", "mine", "pdf")
    assert list_pages("page.pdf")[0].text_layer().split() == " ".join(TEXTS).split()


def test_another_model_is_replaced_only_on_request_and_is_kept(tessdata, tmp_path):
    old, new = ((tmp_path / f"{name}.traineddata").read_bytes() for name in ("book", "new/book"))
    run("install", "book.traineddata")
    assert "installed already" in run("install", "book.traineddata").stdout
    assert "--replace" in refusal("install", "new/book.traineddata")
    assert (tessdata / "book.traineddata").read_bytes() == old
    assert "is kept as" in run("install", "new/book.traineddata", "--replace").stderr
    assert (tessdata / "book.traineddata").read_bytes() == new
    assert (tessdata / "book.traineddata.bak").read_bytes() == old


def test_for_another_folder_it_says_how_to_use_it(tessdata, tmp_path):
    said = run("install", "book.traineddata", "--tessdata_dir", "own").stdout
    assert "--tessdata-dir own -l book pdf" in said
    assert (tmp_path / "own/configs/hocr").exists()


def test_a_folder_that_cannot_be_written_gets_advice(tessdata):
    said = refusal("install", "book.traineddata", "--tessdata_dir", "english.traineddata/below")
    assert "sudo" in said
    assert "--tessdata_dir" in said


@pytest.mark.parametrize("name", ["../up", "a+b", "~a", "", "my book"])
def test_a_name_that_tesseract_cannot_take(name, tessdata):
    assert "--name" in refusal("install", "book.traineddata", "--name", name, status=2)
    assert not list(tessdata.iterdir())


def test_a_damaged_model_is_not_installed(tessdata, tmp_path):
    model = tmp_path / "book.traineddata"
    model.write_bytes(model.read_bytes()[:500])
    assert "book.traineddata" in refusal("install", model)
    assert not list(tessdata.iterdir())
