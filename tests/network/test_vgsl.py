import pytest

import ocrtrain
from ocrtrain.errors import SpecError
from ocrtrain.network import vgsl
from tests.support import (
    LAYER_SPECS,
    pairs,
    random_model,
    run,
    stock,
    tesseract_reads,
    train_briefly,
)


@pytest.mark.parametrize("spec", [vgsl.DEFAULT_SPEC, *LAYER_SPECS])
def test_a_described_network_parses_to_itself(spec):
    network = vgsl.parse(spec, 5)
    assert vgsl.parse(vgsl.describe(network), 5) == network


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ("[1,36,0,1 ^Qx9 O1c1]", "unknown layer"),
        ("[1,36,0,1 Lfys8 O1c1^", "closing ] is missing"),
        ("[1,36,0,1 Lfys8^]", "add O1c1"),
        ("[1,36,0,1 ^L2xy8 O1c1]", "cannot train L2xy"),
        ("[1,36,0,1 Lfys8 ^LS8]", "cannot train LS"),
        ("[1,36,0,1 Lfys8 ^LE8]", "cannot train LE"),
        ("[1,36,0,1 ^Mp40,2 O1c1]", "only 36 rows"),
        ("[1,36,0,1 ^Lfys0 O1c1]", "sizes must be"),
    ],
)
def test_a_bad_spec_is_pointed_at(spec, problem):
    with pytest.raises(SpecError, match=problem) as error:
        vgsl.parse(spec.replace("^", ""), 5)
    assert str(error.value).splitlines()[-1] == "  " + " " * spec.index("^") + "^"


@pytest.mark.parametrize("spec", ["[1,8,0,1 " + "[" * 5000, "[1,8,0,1 Lfys60000 O1c1]"])
def test_an_enormous_spec_is_refused(spec):
    with pytest.raises(SpecError, match=r"at most|over the limit"):
        vgsl.parse(spec, 5)


@pytest.mark.parametrize(
    "spec",
    [
        "[1,24,0,3 Cr3,3,8 Mp3,3 Lrys16 Lbx24 O1c1]",
        "[1,24,0,1 S4,3 Lby8 Lfys16 (Lfx16 [Lrx16 Cs1,1,8]) R2Cl1,1,16 O1c1]",
        "[1,1,0,24 S1,3 Cn1,1,32 Lbx24 O1c1]",
        "[1,0,0,1 Ry[Ct3,3,8 Mp4,4] Lfys24 Lbx24 O1c1]",
    ],
)
def test_stock_computes_other_layers_as_we_do(spec, training_lines, eval_lines, tmp_path):
    train_briefly(training_lines, tmp_path / "m", "--net_spec", spec, "--max_iterations", 2000)
    images, model = pairs(eval_lines)[0], tmp_path / "m.traineddata"
    ours = [reading.text for reading in ocrtrain.recognize(model, images)]
    assert all(ours)
    assert sum(map(str.__eq__, ours, tesseract_reads(model, images))) >= 21


@pytest.mark.parametrize("layers", ["L2xy4 Lfys4 O1c1", "Lfys4 LS4", "Lfys4 LE4"])
def test_layers_that_we_cannot_run_survive_reading_and_writing(layers, lines, tmp_path):
    ocrtrain.save_model(
        random_model(characters="abdehko0123"), starter := tmp_path / "s.traineddata"
    )
    run("pack", lines, "--output", tmp_path / "a.lstmf")
    (tmp_path / "list").write_text(f"{tmp_path / 'a.lstmf'}\n")
    stock(
        *("lstmtraining", "--traineddata", starter, "--train_listfile", tmp_path / "list"),
        *("--model_output", tmp_path / "s", "--max_iterations", 1),
        *("--net_spec", f"[1,12,0,1 {layers}]"),
    )
    export = (
        "--stop_training",
        "--continue_from",
        tmp_path / "s_checkpoint",
        "--traineddata",
        starter,
    )
    stock("lstmtraining", *export, "--model_output", theirs := tmp_path / "theirs.traineddata")
    run("train", *export, "--model_output", ours := tmp_path / "ours.traineddata")
    images = pairs(lines)[0][:3]
    assert tesseract_reads(ours, images) == tesseract_reads(theirs, images)
    said = train_briefly(lines, tmp_path / "m", "--continue_from", ours, status=2).stderr
    assert "cannot train or run the layer L" in said
