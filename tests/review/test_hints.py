import pytest

from ocrtrain.review.hints import hints_for
from ocrtrain.review.spellings import SpellingCounts
from ocrtrain.text.recoding import alphabet_for


def advice(text, others=(), saved=None, known=None):
    counts = SpellingCounts()
    for truth in [*others, saved or ""]:
        counts.add(truth, 1)
    hints = hints_for(text, saved, counts, known and alphabet_for(known))
    return [(hint["kind"], hint["found"], hint["instead"]) for hint in hints]


@pytest.mark.parametrize(
    "text, others, expected",
    [
        ("ist", ["iſt"], [("spelling", "ist", "iſt")]),
        ("ist", ["iſt", "ist"], []),
        ("schon", ["schön"], []),
        ("ſchön", ["ſcho\u0364n"], [("spelling", "ö", "o\u0364")]),
        ("Ab-", ["Zu⸗", "Nord-Ost"], [("spelling", "-", "⸗")]),
        ("l'eau", ["d’or"], [("spelling", "'", "’")]),
        ("Straβe", [], [("look-alike", "Straβe", "Straße")]),
        ("Mосква", [], [("look-alike", "Mосква", "Москва")]),
        ("Roma Москва λόγος 東京タワー", [], []),
    ],
)
def test_look_alikes_and_spellings(text, others, expected):
    assert advice(text, others) == expected


def test_a_line_does_not_vouch_for_itself_or_contradict_its_own_correction():
    assert advice("ist", ["iſt"], saved="ist") == [("spelling", "ist", "iſt")]
    assert advice("iſt", saved="ist") == []


def test_a_character_is_new_until_enough_lines_have_it():
    assert advice("aſ ’", known="a's") == [("new", "ſ", ""), ("new", "’", "'")]
    assert advice("aſ", ["ſ"] * 10, known="as") == []
