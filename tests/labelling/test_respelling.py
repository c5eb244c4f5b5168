from ocrtrain.labelling.labels import LabelKind, LineLabel
from ocrtrain.labelling.respelling import respelt
from tests.recognition.simulated import read_as

READ = ["l'eau eſt peut-eſtre trou-", "uée dans l'iſle, par le pre-", "mier qui s'y repoſa"] * 2
CHARACTERS = "".join(READ) + "¬’s"


def respelt_for(truths, text, doubtful=()):
    book = read_as(READ, characters=CHARACTERS)
    true = [
        LineLabel(read.line, LabelKind.TRUTH, truth)
        for read, truth in zip(book.lines, truths, strict=True)
    ]
    pseudo = LineLabel(None, LabelKind.PSEUDO_LABEL, text, doubtful_words=frozenset(doubtful))
    return respelt([pseudo], true, book)


def test_readings_take_the_forms_that_the_true_lines_have():
    forms = str.maketrans("'ſ", "’s")
    truths = [f"{line}\n".replace("-\n", "¬").strip().translate(forms) for line in READ]
    [label] = respelt_for(truths, "c'eſt au-delà des mai-", doubtful=["c'eſt", "mai-"])
    assert label.text == "c’est au-delà des mai¬"
    assert label.doubtful_words >= {"c’est", "mai¬"}


def test_a_misreading_is_no_convention():
    truths = [line.replace("y", "a") for line in READ]
    assert [label.text for label in respelt_for(truths, "il y a-")] == ["il y a-"]


def test_a_form_that_is_replaced_only_in_places_cannot_be_followed():
    assert (
        respelt_for([line.replace("par", "paꝛ").replace("pr", "pꝛ") for line in READ], "r") is None
    )
