import threading
from pathlib import Path

from ocrtrain.errors import DataError
from ocrtrain.scans.pages import PageRef, Scan
from ocrtrain.scans.parallel import side_by_side
from tests.scans.making import noise


def numbered(count):
    return [PageRef(str(n), str(n), Path(), lambda: Scan(noise())) for n in range(count)]


def test_pages_run_side_by_side_and_come_back_in_order_with_their_errors():
    together = threading.Barrier(3, timeout=30)

    def work(page):
        together.wait()
        if page.name == "1":
            raise DataError("bad")
        return page.name

    results = [result for _, result in side_by_side(work, numbered(6), threads=3)]
    assert isinstance(results[1], DataError)
    assert list(map(str, results)) == ["0", "bad", "2", "3", "4", "5"]


def test_a_stop_leaves_the_later_pages_unread():
    stop, read = threading.Event(), []
    for _ in side_by_side(read.append, numbered(100), threads=1, stop=stop):
        stop.set()
    assert 1 <= len(read) < 10
