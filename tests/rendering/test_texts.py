import pytest

from ocrtrain.rendering.texts import text_lines

ROWS = ["Die Mühle steht am großen Bach,", "und der Müller zählt die Säcke."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_training_text_is_the_same_in_every_usual_encoding(encoding, tmp_path):
    (tmp_path / "text").write_bytes("\n".join(ROWS).encode(encoding))
    assert list(text_lines(tmp_path / "text")) == ROWS
