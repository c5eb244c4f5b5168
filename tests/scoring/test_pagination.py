from ocrtrain.scoring.pagination import divide_among_pages

PAGES = [
    ["the ferry left the harbour", "at half past nine", "12"],
    [],
    ["seven boats lay at anchor", "and the miller counted sacks"],
    ["a quiet market opens", "before the dawn"],
]
ROWS = [row for page in PAGES for row in page]


def test_rows_go_to_their_pages_despite_errors_and_another_order():
    readings = [" ".join(page[::-1]).replace("a", "o", 2) for page in PAGES]
    assert divide_among_pages(ROWS, readings) == PAGES


def test_a_page_that_the_text_leaves_out_gets_none_of_it():
    readings = [" ".join(page) for page in PAGES]
    assert divide_among_pages(PAGES[0], readings) == [PAGES[0], [], [], []]


def test_nothing_is_lost_when_nothing_was_read():
    assert [row for page in divide_among_pages(ROWS, ["", "?"]) for row in page] == ROWS
