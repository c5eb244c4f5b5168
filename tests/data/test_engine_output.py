"""An engine's readings are no truth until a person has corrected or accepted them."""

import pytest

import ocrtrain
from ocrtrain.data.sources import Intake
from tests.data import sheets
from tests.data.sheets import TEXTS, assert_upright, load, page_xml, save, sheet, write
from tests.data.test_exports import mets_xml
from tests.support import official, random_model, refusal, run, train_briefly


def page_by(metadata, text='conf="0.9"'):
    xml = page_xml().replace("<TextEquiv", f"<TextEquiv {text}")
    return xml.replace("<Page ", f"<Metadata>{metadata}</Metadata><Page ")


def alto_by(software, word='WC="0.9"', page=""):
    xml = sheets.alto_xml([f'<String CONTENT="{text}" {word}/>' for text in TEXTS])
    step = f"<OCRProcessing><softwareName>{software}</softwareName></OCRProcessing>"
    xml = xml.replace("</Description>", step * bool(software) + "</Description>")
    return xml.replace("<Page", f"<Page {page}")


def abbyy_with(attribute):
    contents = ["".join(f"<charParams {attribute}>{c}</charParams>" for c in t) for t in TEXTS]
    return sheets.abbyy_xml(sheets.abbyy_page(contents))


TESSERACT = "<Creator>Tesseract - 5.5.3</Creator>"
BY_ENGINES = {
    "hOCR with x_wconf": sheets.hocr_page(line="x_wconf 90"),
    "hOCR with x_confs": sheets.hocr_page(line="x_confs 0.9 0.8"),
    "hOCR by OCRopus": f'<html><meta name="ocr-system" content="OCRopus">{sheets.hocr_page()}',
    "ALTO with confidences": alto_by("Acme Reader"),
    "ALTO by Tesseract": alto_by("tesseract 5.3.0", word=""),
    "ALTO marked as uncorrected": alto_by("", word='CS="false"'),
    "PAGE by Tesseract": page_by(TESSERACT, 'index="1" conf="0.9"'),
    "PAGE by OCR-D": page_by('<MetadataItem value="ocrd-calamari-recognize"/>'),
    "ABBYY": abbyy_with('charConfidence="90"'),
}
BY_PEOPLE = {
    "eScriptorium ALTO": alto_by("", page='ID="eSc_dummypage_"'),
    "eScriptorium ALTO from kraken": alto_by("kraken", page='ID="eSc_dummypage_"'),
    "eScriptorium PAGE": page_by("<Creator>escriptorium</Creator>"),
    "Transkribus ALTO": alto_by("Transkribus"),
    "Transkribus PAGE": page_by("<Creator>ABBYY FineReader</Creator><TranskribusMetadata/>"),
    "PAGE from a library": page_by("<Creator>doculibtopagexml</Creator>"),
    "PAGE typed in LAREX": page_by(TESSERACT, 'index="0"'),
    "ALTO marked as corrected": alto_by("ABBYY", word='WC="0.9" CS="true"'),
}


@pytest.fixture
def folder(tmp_path):
    return save(sheet(), tmp_path / "in" / "p.png").parent


@pytest.mark.parametrize("kind", BY_ENGINES)
def test_engine_output_is_left_out_unless_it_is_accepted(kind, folder):
    write(folder / "p.xml", BY_ENGINES[kind])
    loaded = load(folder)
    assert_upright(loaded, [], ["uncorrected engine output"])
    assert "--accept_engine_output" in loaded.corpus.rejected[0].detail
    assert_upright(load(folder, accept_engine_output=True))


@pytest.mark.parametrize("kind", BY_PEOPLE)
def test_a_corrected_export_loads_although_it_keeps_confidences(kind, folder):
    assert_upright(load(write(folder / "p.xml", BY_PEOPLE[kind])))


def test_only_the_corrected_lines_of_a_page_are_used(folder):
    write(folder / "p.xml", alto_by("ABBYY").replace("<TextLine", '<TextLine CS="true"', 1))
    assert_upright(load(folder), TEXTS[:1], ["uncorrected draft"])


@pytest.mark.parametrize("group", ["OCR-D-OCR-TESS", "FULLTEXT"])
def test_an_ocr_group_of_a_mets_file_is_engine_output_until_it_is_edited(group, folder):
    write(folder / "text" / "p.xml", page_xml())
    mets = write(folder / "mets.xml", mets_xml({"IMG": "p.png", group: "text/p.xml"}))
    for source in (folder, mets):
        [rejection] = load(source).corpus.rejected
        assert rejection.explanation().startswith(
            f"uncorrected engine output: mets.xml lists it in the group {group}."
        )
        assert_upright(load(source, accept_engine_output=True))
    write(folder / "text" / "p.xml", BY_PEOPLE["PAGE typed in LAREX"])
    assert_upright(load(mets))


@pytest.mark.parametrize("accepted", [False, True])
def test_a_persons_text_outranks_an_engines(accepted, folder):
    save(sheets.drawn(TEXTS[:1]), folder / "p.png")
    write(folder / "p.xml", BY_ENGINES["ALTO by Tesseract"].replace("Jumpy", "Jurnpy"))
    write(folder / "p.gt.txt", TEXTS[0])
    assert_upright(load(folder, accept_engine_output=accepted), TEXTS[:1])


@pytest.mark.parametrize(
    "files",
    [
        {"p.txt": "a\n\f"},
        {"p.txt": "a", "p.tsv": ""},
        {"p.txt": "a", "q.txt": "b", "q.gt.txt": "b"},
    ],
)
def test_a_txt_file_that_an_engine_wrote_is_no_truth(files, folder):
    save(sheets.drawn(["a"]), folder / "p.png")
    for name, text in files.items():
        write(folder / name, text)
    assert load(folder / "p.png").reasons == ["uncorrected engine output"]
    assert load(folder / "p.png", accept_engine_output=True).texts == ["a"]


def test_a_teacher_is_given_the_lines_without_the_engines_text(folder):
    write(folder / "p.xml", BY_ENGINES["PAGE by Tesseract"])
    intake = Intake(folder, with_untranscribed=True)
    assert [intake[number].text for number in range(len(intake))] == ["", ""]


def test_every_command_that_reads_truth_has_the_flag(folder, tmp_path):
    write(folder / "p.xml", BY_ENGINES["hOCR with x_wconf"])
    ocrtrain.save_model(random_model(), model := tmp_path / "m.traineddata")
    for command in (
        ("pack", folder, "--output", tmp_path / "out"),
        ("eval", "--model", model, "--eval_listfile", folder),
        ("eval", "--model", official("eng"), "--pages", folder),
    ):
        assert "--accept_engine_output" in refusal(*command)
        run(*command, "--accept_engine_output")
    assert "--accept_engine_output" in run("check", folder, status=1).stdout
    assert "2 usable lines" in run("check", folder, "--accept_engine_output").stdout
    assert "--accept_engine_output" in train_briefly(folder, tmp_path / "a", status=1).stderr
    train_briefly(folder, tmp_path / "a", "--accept_engine_output")
    assert ocrtrain.evaluate(model, folder, accept_engine_output=True).lines == 2
