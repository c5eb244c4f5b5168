"""Aligning, with the image as the judge of each label."""

import random

import pytest

from ocrtrain.labelling.alignment import Doubt, Reference
from ocrtrain.labelling.e_text import align_book
from ocrtrain.labelling.slips import find_slips
from tests.labelling.alignment.books import HEBREW, prose, typeset
from tests.recognition.simulated import read_as

TEXT = prose(1)
LINES = typeset(TEXT)
# A line that starts and ends with a whole word.
WHOLE = next(at for at in range(4, 18) if "-" not in LINES[at - 1] + LINES[at])


def aligned(readings, text=TEXT, **more):
    book = read_as(readings, characters=more.pop("characters", text), **more)
    return align_book(book, Reference([text]), None)


def with_line(new, lines=LINES):
    return [*lines[:WHOLE], new, *lines[WHOLE + 1 :]]


def without(word):
    return LINES[WHOLE].replace(f" {word} ", " ", 1)


@pytest.mark.parametrize(
    ("printed", "doubt"),
    [
        (f"{LINES[WHOLE]} 25", Doubt.EXTRA_INK),
        (f"Luke xii {LINES[WHOLE]}", Doubt.EXTRA_INK),
        (LINES[WHOLE].replace(" ", " also ", 1), Doubt.EXTRA_INK),
        (without(LINES[WHOLE].split()[2]), Doubt.MISSING_INK),
        (LINES[WHOLE].upper(), Doubt.OTHER_WORDING),
        (LINES[WHOLE].replace("a", "x", 1), Doubt.OTHER_WORDING),
        (LINES[WHOLE].replace(" ", "; ", 1), Doubt.OTHER_WORDING),
    ],
    ids=["verse number", "note", "word added", "word dropped", "capitals", "a letter", "a mark"],
)
def test_a_line_that_clearly_differs_from_the_text_gets_no_label(printed, doubt):
    alignment = aligned(with_line(printed))
    assert alignment.lines[str(WHOLE)].doubt is doubt
    assert alignment.labelled == {str(at): line for at, line in enumerate(LINES) if at != WHOLE}


@pytest.mark.parametrize("alphabet", [None, HEBREW])
def test_only_the_contradicted_word_is_contested(alphabet):
    lines = typeset(text := prose(1, alphabet=alphabet)) if alphabet else typeset(text := TEXT)
    at = next(at for at in range(4, 18) if "-" not in lines[at - 1] + lines[at])
    word = max(lines[at].split()[1:-1], key=len)
    lines[at] = lines[at].replace(word, word[0] + word[2] + word[2:], 1)
    contested = aligned(lines, text).lines[str(at)].contested_words
    assert contested == {word[::-1] if alphabet else word}


def test_a_misreading_whose_second_choice_is_right_gets_the_texts_wording():
    chance, readings, rivals = random.Random(0), [], {}
    for number, line in enumerate(LINES):
        at = chance.choice([at for at in range(8, len(line) - 8) if line[at].isalpha()] or [0])
        readings.append(f"{line[:at]}x{line[at + 1 :]}")
        rivals[number] = {at: (line[at], min(0.4, chance.random() ** 3))}
    labelled = aligned(readings, rivals=rivals).labelled
    assert len(labelled) >= 0.9 * len(LINES)
    assert all(label == LINES[int(name)] for name, label in labelled.items())


@pytest.mark.parametrize(("written", "printed"), [("s", "ſ"), ("u", "v"), (",", "/")])
def test_the_texts_conventions_are_learnt_and_named(written, printed):
    alignment = aligned([line.replace(written, printed) for line in LINES])
    assert list(alignment.labelled.values()) == LINES
    assert f"it has {written} for {printed} (" in alignment.notices()[-1]


def test_spaces_that_the_model_misses_are_no_convention_of_the_text():
    alignment = aligned([line.replace(" ", "", 1) for line in LINES])
    assert list(alignment.labelled.values()) == LINES
    assert not alignment.conventions


@pytest.mark.parametrize("written", ["s", "ſ"])
def test_a_model_without_the_long_s_does_not_contradict_the_text(written):
    text = TEXT.replace("s", written)
    alignment = aligned([line.replace("s", "f") for line in LINES], text, characters="s")
    assert list(alignment.labelled.values()) == typeset(text)


def test_a_modern_spelling_is_no_convention():
    words = TEXT.split()
    words[::9] = ["theil"] * len(words[::9])
    lines = typeset(printed := " ".join(words))
    alignment = aligned(lines, printed.replace("theil", "teil"))
    assert set() < set(alignment.labelled.values()) <= set(lines)
    assert "it is another edition" in " ".join(alignment.notices())


@pytest.mark.parametrize("is_modernised", [False, True])
def test_u_for_v_is_a_convention_only_in_a_text_that_keeps_the_old_spelling(is_modernised):
    words = TEXT.split()
    words[::17], words[5::17] = ["theil"] * len(words[::17]), ["vnd"] * len(words[5::17])
    lines = typeset(printed := " ".join(words))
    text = printed.replace("vnd", "und").replace("theil", "teil" if is_modernised else "theil")
    labels = list(aligned(lines, text, characters=text + printed).labelled.values())
    if is_modernised:
        assert set() < set(labels) <= set(lines)
    else:
        assert labels == [line.replace("vnd", "und") for line in lines]


def test_a_space_that_the_text_drops_against_its_habit_gets_into_no_label():
    lines = typeset(printed := TEXT.replace("e ", "e, "))
    slipped = next(line for line in lines[5:] if ", " in line[5:-5] and line in printed)
    labels = aligned(lines, printed.replace(slipped, slipped.replace(", ", ","))).labelled
    assert set() < set(labels.values()) <= set(lines)


def test_a_text_that_was_decoded_wrongly_is_put_right():
    lines = typeset(text := TEXT.replace("o", "ö"))
    assert list(aligned(lines, text.encode().decode("latin-1")).labelled.values()) == lines


def test_a_typed_line_is_left_to_its_person():
    alignment = aligned(LINES, truths={WHOLE: LINES[WHOLE] + "!"})
    assert (str(WHOLE) in alignment.lines, alignment.typed_lines) == (False, 1)
    assert len(alignment.labelled) == len(LINES) - 1


@pytest.mark.parametrize(("omissions", "slips"), [(2, {"0": {"word"}, "1": {"word"}}), (8, {})])
def test_a_few_typed_lines_do_not_erase_a_character_but_a_habit_does(omissions, slips, caplog):
    readings = [f"{line} word)" for line in LINES[:20]]
    assert (
        find_slips(read_as(readings, truths={n: readings[n][:-1] for n in range(omissions)}))
        == slips
    )
    assert ("0: the image shows ) U+0029" in caplog.text) == bool(slips)
