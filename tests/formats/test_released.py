"""Files as each released format version wrote them. Add new ones; never rewrite these.

Version 1 came from `ocrtrain train --train_listfile v1.records --model_output v1 --net_spec
TINY_SPEC --max_iterations 16`.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import ocrtrain
from ocrtrain.formats.container import CHECKPOINT, RECORDS
from tests.support import pairs, pixels_of, run_json, train_briefly

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("version", range(1, RECORDS.version + 1))
def test_records_open_whole(version, tmp_path):
    assert run_json("info", RELEASED / f"v{version}.records")["format_version"] == version
    ocrtrain.pack(RELEASED / f"v{version}.records", tmp_path / "pairs")
    images, texts = pairs(tmp_path / "pairs")
    assert texts == ["abc", "Größe 12", "שלום"]
    assert [int(pixels_of(image).sum()) for image in images] == [189038, 427288, 229570]


@pytest.mark.parametrize("version", range(1, CHECKPOINT.version + 1))
def test_a_checkpoint_holds_its_model_and_resumes(version, tmp_path):
    stored = ocrtrain.load_model(RELEASED / f"v{version}_checkpoint")
    exported = ocrtrain.load_model(RELEASED / f"v{version}.traineddata")
    assert stored.alphabet == exported.alphabet
    assert all(np.array_equal(stored.weights[n], w) for n, w in exported.weights.items())
    shutil.copy(RELEASED / f"v{version}_checkpoint", tmp_path / "m_checkpoint")
    said = train_briefly(RELEASED / "v1.records", tmp_path / "m", "--max_iterations", 32).stderr
    assert "at line 16" in said
    assert run_json("info", tmp_path / "m_checkpoint")["lines_trained"] == 32
