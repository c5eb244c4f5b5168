import pytest

from ocrtrain.runtime.names import natural_order, safe_stem


@pytest.mark.parametrize(
    ("text", "stem"),
    [
        ("../a:b?", "_a_b_"),
        ("NUL.x", "p_NUL.x"),
        (" . ", "p_"),
        ("a\udcff", "a_"),
        ("a" + "ſ" * 200, "a" + "ſ" * 99),
    ],
)
def test_safe_stems(text, stem):
    assert safe_stem(text, prefix="p_") == stem


def test_numbers_sort_by_value_and_letters_without_case():
    assert sorted(["P10", "p9", "o", "p09"], key=natural_order) == ["o", "p09", "p9", "P10"]
