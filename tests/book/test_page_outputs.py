import io

import numpy as np

from ocrtrain.book.page_outputs import load_outputs


def test_a_file_with_a_damaged_header_counts_as_absent(tmp_path):
    np.save(file := io.BytesIO(), np.zeros(3, np.uint8))
    (path := tmp_path / "outputs").write_bytes(file.getvalue().replace(b"}", b"("))
    assert load_outputs(path) is None
