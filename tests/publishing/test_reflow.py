"""Pages are drawn as text, in which a column is 30 characters wide."""

import textwrap
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrtrain.layout.page import Box, Flow, Region, RegionKind
from ocrtrain.publishing.broken_words import BookSpelling
from ocrtrain.scans.pages import frame_of
from tests.publishing.books import line_at, page_of, publish, region_of

FIRST = """\
  The old miller kept his gate
shut through the winter, while
the river rose against the wa-
ter wheel.
  Nobody in the valley thought
that the weir would give way."""
FIRST_FLOWED = (
    "The old miller kept his gate shut through the winter, while the river rose against the water "
    "wheel.\n\nNobody in the valley thought that the weir would give way.\n"
)
STORY = """\
all the autumn it rained hard,
and the brook grew brown while
the people watched it from the

bridge and spoke of the floods
that their fathers had seen in
other years, when whole barges

were carried over the meadows;
but nobody would move his corn
to the upper lofts before that

night when the bells were rung
and lanterns came running down
the hill towards the old mill."""
BODIES = STORY.split("\n\n")


@pytest.fixture
def reflow(tmp_path):
    def reflow(*pages):
        pages = [page_of(each) if isinstance(each, str) else each for each in pages]
        text = publish("txt", tmp_path / "book.txt", pages, reflow=True).read_bytes().decode()
        assert text.count("\f") == len(pages)
        return text

    return reflow


@pytest.mark.parametrize(
    ("drawn", "flowed"),
    [
        (FIRST, FIRST_FLOWED),
        (FIRST.replace("  ", ""), FIRST_FLOWED),
        (
            "the river rose against a weir.\n  Nobody in the valley thought\nthat it would give.",
            "the river rose against a weir.\n\nNobody in the valley thought that it would give.\n",
        ),
        (f"{BODIES[3]}\n\nNobody slept.", f"{' '.join(BODIES[3].split())}\n\nNobody slept.\n"),
        (
            "Typists end their lines where\nthe bell rings, and so\nLondon has no straight edge",
            "Typists end their lines where the bell rings, and so London has no straight edge\n",
        ),
        (
            "山中有一座古老的寺庙，庙里\n住着一位老和尚。",
            "山中有一座古老的寺庙，庙里住着一位老和尚。\n",
        ),
        (
            "1. Oak for the wheel, cut in a\n   Norfolk wood.\n2. Two stones.\n3. Iron.",
            "1. Oak for the wheel, cut in a Norfolk wood.\n2. Two stones.\n3. Iron.\n",
        ),
    ],
    ids=["indents", "short row", "only an indent", "gap", "ragged", "unspaced", "list"],
)
def test_paragraphs(reflow, drawn, flowed):
    assert reflow(drawn) == flowed + "\f"


@pytest.mark.parametrize(
    "drawn",
    [
        "The wheel turns all the night,\nThe stones go round and round,\n"
        "The lamp gives little light,\nAnd still the corn is ground.\n\n"
        "The miller sleeps at dawn,\nHis dog lies by the door,\nThe carts have gone.",
        "the wheel\nturns all night in the black water\nand we\nlie still\nand hear the stones",
        "Wheat, the sack . . . . . . 12\nbarley, the sack . . . . . . 9\noats",
    ],
    ids=["verse", "free verse", "table"],
)
def test_lines_that_stay(reflow, drawn):
    assert reflow(drawn) == drawn + "\n\f"


def test_a_paragraph_and_its_words_go_on_across_columns_and_pages(reflow):
    left, right = (
        region_of(f"{BODIES[0]}\nlong and narrow old wooden foot-"),
        region_of(BODIES[1] + "-", 800),
    )
    text = reflow(
        page_of(left, right), page_of(), "men stood by and said nothing,\nand", "went home."
    )
    assert "wooden footbridge and" in text
    assert text.endswith(" whole bargesmen \f\fstood by and said nothing, and \fwent home.\n\f")


def test_nothing_is_joined_across_a_page_that_is_missing(reflow, tmp_path):
    assert reflow("the wa-", None, "ter") == "the wa-\n\n\f\fter\n\f"
    scans = [frame_of(tmp_path / "book.tif", number) for number in (0, 2)]
    path = publish(
        "txt", tmp_path / "a.txt", [page_of("the wa-"), page_of("ter")], scans, reflow=True
    )
    assert path.read_bytes() == b"the wa-\n\n\fter\n\f"


@pytest.mark.parametrize(
    ("line", "following", "joined"),
    [
        ("Wein⸗", "Eſſig", "Wein⸗Eſſig"),
        ("the mill¬", "wheel", "the mill-wheel"),
        ("the Mill-", "pond", "the Millpond"),
        ("ſte⸗", "het", "ſtehet"),
        ("MÜH-", "LE", "MÜHLE"),
        ("Nord¬", "Amerika", "Nord-Amerika"),
        ("Ein-", "und Ausgang", "Ein- und Ausgang"),
        ("1914-", "18", "1914-18"),
        ("so -", "and", "so - and"),
    ],
)
def test_a_hyphen_stays_where_the_book_writes_one(line, following, joined):
    spelling = BookSpelling()
    spelling.learn("a mill-wheel, Wein⸗Essig, one mill-pond, a millpond, a millpond too")
    text, glue, _ = spelling.junction(line, following)
    assert text + glue + following == joined


def test_words_broken_without_a_hyphen_are_joined_only_where_that_is_the_habit(reflow):
    broken = "la grande maison de ceste gran\nde ville est vne autre bel mai\n"
    assert "ceste grande ville est vne autre bel maison " in reflow((broken + "son ") * 3)
    assert "ceste gran de ville" in reflow(broken + "fin")


def flowed(bodies):
    return " \f".join(" ".join(body.split()) for body in bodies) + "\n\f"


@pytest.mark.parametrize(
    ("heads", "feet"),
    [
        (
            [
                "12      THE MILL",
                "        A FLOOD       13",
                "14      THE MlLL",
                "        A FLOOD       15",
            ],
            [""] * 4,
        ),
        (
            [
                "12   The rain",
                "     The bridge       13",
                "14   The corn",
                "     The bells        15",
            ],
            [""] * 4,
        ),
        (["        The Mill"] * 4, [f"            - {number} -" for number in "6789"]),
        (
            ["            ix", "            x", "            xi", "            xii"],
            ["\nScanned by a library"] * 4,
        ),
        (
            [""] * 4,
            [
                "            A ij" + " " * 9 + "brid-",
                " " * 26 + "were",
                " " * 25 + "nigbt",
                "            B",
            ],
        ),
    ],
    ids=["running heads", "changing heads", "numbers below", "roman and footer", "catchwords"],
)
def test_what_belongs_to_the_page_is_left_out(reflow, heads, feet):
    pages = [
        f"{head}\n\n{body}\n{foot}" for head, body, foot in zip(heads, BODIES, feet, strict=True)
    ]
    assert reflow(*pages) == flowed(BODIES)


@pytest.mark.parametrize(
    "titles",
    [
        ["Chapter 1", "Chapter 2", "Chapter 3", "Chapter 4"],
        ["SONNET I.", "SONNET II.", "SONNET III.", "SONNET IV."],
        ["IV.", "The Weir", "1789", "The End"],
    ],
)
def test_headings_at_the_top_of_pages_stay(reflow, titles):
    text = reflow(*(f"        {t}\n\n{body}" for t, body in zip(titles, BODIES, strict=True)))
    assert all(f"{title}\n" in text for title in titles)


def test_a_chapters_title_stays_though_the_running_heads_repeat_it(reflow):
    pages = ["\n" * 7 * (body is BODIES[0]) + f"        PREFACE\n\n{body}" for body in BODIES]
    assert reflow(*pages) == "PREFACE\n\n" + flowed(BODIES)


def test_a_page_that_was_scanned_twice_loses_nothing(reflow):
    assert reflow(FIRST, FIRST) == f"{FIRST_FLOWED}\n\f{FIRST_FLOWED}\f"


def test_a_note_in_the_margin_follows_its_paragraph(reflow):
    note = region_of("Anno 16-\n50, Win-\nter.", 800, 150, kind=RegionKind.NOTE)
    expected = FIRST_FLOWED.replace("wheel.\n", "wheel.\n\nAnno 16-50, Winter.\n")
    assert reflow(page_of(note, FIRST)) == expected + "\f"


def test_a_footnote_does_not_cut_its_paragraph(reflow):
    note = line_at("(1) The bridge was built of oak.", 100, 400)
    small = replace(note, outline=Box(100, 400, 560, 430).corners(), words=())
    text = reflow(
        page_of(
            BODIES[2] + "\n" + BODIES[0],
            Region(lines=(replace(small, baseline=small.baseline + 60),)),
        ),
        BODIES[1],
    )
    assert text.endswith("whole barges\n\n(1) The bridge was built of oak.\n\f")
    assert "from the \fbridge" in text


@pytest.mark.parametrize("flow", [Flow.LEFTWARDS, Flow.DOWNWARDS])
def test_indents_and_short_rows_are_found_in_any_direction(reflow, flow):
    def moved(points):
        x, y = points.T
        return np.column_stack([1200 - x, y] if flow is Flow.LEFTWARDS else [1200 - y, x])

    lines = tuple(
        replace(
            line, outline=moved(line.outline), baseline=moved(line.baseline), words=(), flow=flow
        )
        for line in region_of(FIRST).lines
    )
    assert reflow(page_of(Region(lines=lines))) == FIRST_FLOWED + "\f"


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.sampled_from(["mill", "Weir.", "wa-", "山", "1.", "a"]), max_size=60),
        max_size=4,
    )
)
def test_no_word_of_the_text_is_lost_or_moved(tmp_path_factory, pages):
    # Each page begins and ends in rows that cannot be taken for a running head or a catchword.
    drawn = [
        "\n".join([body, *textwrap.wrap(" ".join(words), 30), body])
        for body, words in zip(BODIES, pages, strict=False)
    ]
    path = tmp_path_factory.getbasetemp() / "reflowed.txt"
    text = (
        publish("txt", path, [page_of(each) for each in drawn], reflow=True).read_bytes().decode()
    )
    assert text.count("\f") == len(drawn)
    assert list(filter(str.isalnum, text)) == list(filter(str.isalnum, "".join(drawn)))
