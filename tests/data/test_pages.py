"""PAGE XML and ALTO."""

import pytest
from PIL import Image

import ocrtrain
from ocrtrain.data.corpus import load_corpus
from ocrtrain.data.holdout import hold_out
from tests.support import (
    official,
    pairs,
    pixels_of,
    real_data,
    refusal,
    run,
    run_json,
    tesseract_cer,
    train_briefly,
)

BOX = "10,10 490,10 490,90 10,90"


def page_xml(lines, image="p.png", version="2019-07-15"):
    return (
        f'<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/{version}">'
        f'<Page imageFilename="{image}" imageWidth="500" imageHeight="200"><TextRegion>'
        + "".join(f'<TextLine id="l{n}">{line}</TextLine>' for n, line in enumerate(lines))
        + "</TextRegion></Page></PcGts>"
    )


def reading(text, attributes=""):
    return f"<TextEquiv {attributes}><Unicode>{text}</Unicode></TextEquiv>"


@pytest.fixture
def folder(eval_lines, tmp_path):
    page = Image.new("L", (500, 200), 255)
    page.paste(Image.fromarray(pixels_of(eval_lines / "0000001.png")), (40, 30))
    (tmp_path / "scans" / "page").mkdir(parents=True)
    page.save(tmp_path / "scans" / "p.png")
    return tmp_path / "scans"


COORDS = f'<Coords points="{BOX}"/>'
POINTS = "".join('<Point x="{}" y="{}"/>'.format(*point.split(",")) for point in BOX.split())
ALTO = (
    '<alto xmlns="http://www.loc.gov/standards/alto/ns-v2#"><Description><MeasurementUnit>mm10'
    '</MeasurementUnit></Description><Layout><Page WIDTH="1000" HEIGHT="400"><TextLine HPOS="20" '
    'VPOS="20" WIDTH="960" HEIGHT="160"><String CONTENT="a"/><SP/><String CONTENT="b"/></TextLine>'
    "</Page></Layout></alto>"
)


@pytest.mark.parametrize(
    "xml",
    [
        page_xml([COORDS + reading("a b")]),
        page_xml([f"<Coords>{POINTS}</Coords>" + reading("a b")], version="2010-03-19"),
        page_xml([f"{COORDS}<Word>{reading('a')}</Word><Word>{reading('b')}</Word>"]),
        page_xml([COORDS + reading("x", 'index="2"') + reading("a b", 'index="1"')]),
        page_xml([COORDS + reading("a b")], image="D:\\gone\\p.png"),
        ALTO,
    ],
)
def test_every_form_gives_the_line_framed_as_tesseract_frames_it(xml, folder, tmp_path):
    (folder / "page" / "p.xml").write_text(xml)
    run("pack", folder, "--output", tmp_path / "out")
    (image,), texts = pairs(tmp_path / "out")
    assert texts == ["a b"]
    ink = (pixels_of(image) < 140).nonzero()
    assert [int(axis.min()) for axis in ink] == [4, 4]


def test_a_sloping_line_is_straightened_by_its_baseline(folder, learnt, eval_lines):
    Image.fromarray(pixels_of(folder / "p.png")).rotate(
        -10, Image.Resampling.BICUBIC, center=(40, 60), fillcolor=255
    ).save(folder / "p.png")
    line = '<Coords points="30,10 490,90 490,170 30,90"/><Baseline points="40,60 440,130.5"/>'
    (folder / "p.xml").write_text(page_xml([line + reading(pairs(eval_lines)[1][0])]))
    assert ocrtrain.evaluate(learnt.model, folder / "p.xml").cer < 10


def test_unusable_lines_are_named_and_unusable_files_refused(folder):
    off_page = '<Coords points="900,900 950,900 950,950"/>' + reading("a")
    (path := folder / "q.xml").write_text(page_xml([COORDS + reading("a"), COORDS, off_page]))
    rejected = {r["source"][-2:]: r["reason"][:10] for r in run_json("check", path)["rejected"]}
    assert rejected == {"l1": "empty text", "l2": "no usable "}
    for xml, cause in (
        (page_xml([], image="gone.png"), "'gone.png' was not found"),
        (page_xml([])[:-5], "malformed"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + page_xml([]), "entities"),
    ):
        path.write_text(xml)
        assert cause in refusal("check", path)


def test_train_and_eval_show_how_many_pages_are_cut(folder, learnt, tmp_path):
    (page := folder / "q.xml").write_text(page_xml([COORDS + reading("a")]))
    scoring = "eval", "--model", learnt.traineddata, "--eval_listfile", page
    training = "train", "--train_listfile", page, "--model_output", tmp_path / "m"
    for words in (scoring, (*training, "--net_spec", "tiny", "--max_iterations", 1)):
        assert "Cutting lines: 1 of 1 pages" in run(*words).stderr


def test_the_automatic_split_keeps_pages_together(folder, workers):
    for page in range(12):
        lines = [COORDS + reading(f"{page} {number}") for number in range(5)]
        (folder / f"{page}.xml").write_text(page_xml(lines))
    *sides, whole = hold_out(load_corpus(folder, workers))
    training, evaluation = ({line.page for line in side} for side in sides)
    assert whole
    assert evaluation
    assert not training & evaluation


def test_real_pages_are_cut_so_that_official_models_read_them(tmp_path):
    pages = real_data("pages")
    assert ocrtrain.pack(pages, tmp_path / "all.records") == 147
    for source, language, most in (
        ("page/GT-PAGE/bebel_frau_1879_0146.xml", "deu", 5),
        ("alto", "fra", 15),
    ):
        ocrtrain.pack(pages / source, tmp_path / language)
        assert tesseract_cer(official(language), tmp_path / language, psm=7) <= most
    assert "of 48 lines" in train_briefly(pages / "alto", tmp_path / "m").stderr
