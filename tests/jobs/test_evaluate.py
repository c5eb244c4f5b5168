import pytest

import ocrtrain
from tests.support import random_model


def test_a_report_does_not_replace_the_character_map(eval_lines, tmp_path):
    (char_map := tmp_path / "fold.map").write_text("a b\n")
    with pytest.raises(ocrtrain.UsageError, match="it is an input"):
        ocrtrain.evaluate(random_model(), eval_lines, char_map=char_map, report=char_map)
    assert char_map.read_text() == "a b\n"
