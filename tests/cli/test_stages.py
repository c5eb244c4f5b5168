import sys

from ocrtrain.cli.stages import StageDisplay
from ocrtrain.runtime.progress import Stage


def test_a_log_gets_a_row_now_and_then_with_the_time_left(capsys):
    now = 0
    with StageDisplay(clock=lambda: now) as display:
        for done in range(90, 101):
            display(Stage("Reading", done, 100, "pages"))
            display("an event of another kind")
            now += 4
        display(Stage("Reading", 0, 1000, "pages"))
    assert capsys.readouterr().err.splitlines() == [
        "Reading: 90 of 100 pages",
        "Reading: 94 of 100 pages, 00:24 left",
        "Reading: 98 of 100 pages, 00:08 left",
        "Reading: 100 of 100 pages in 00:40",
        "Reading: 0 of 1,000 pages",
    ]


def test_a_terminal_gets_a_bar_for_each_stage(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with StageDisplay() as display:
        for stage in [("One", 0, 2), ("One", 2, 2), ("Two", 0, 4000), ("Two", 1000, 4000)]:
            display(Stage(*stage, "lines"))
    one, two = (row.split("\r")[-1] for row in capsys.readouterr().err.split("\n")[:-1])
    assert one.startswith("One: 100%|")
    assert two.startswith("Two:  25%|")
    assert "1,000/4,000 lines" in two
    assert two.rstrip().endswith("left")
