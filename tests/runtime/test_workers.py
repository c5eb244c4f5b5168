import sys
import threading

import pytest

from ocrtrain.runtime.workers import Workers


def test_one_thread_means_the_callers_alone():
    with Workers(1) as workers:
        now = workers.map(lambda _: threading.get_ident(), range(5))
        later = workers.ahead(lambda _: threading.get_ident(), range(5), depth=2)
        assert {*now, *later} == {threading.get_ident()}


def test_two_threads_work_at_once_and_keep_the_order(workers):
    both = threading.Barrier(2, timeout=30)
    assert workers.map(lambda n: (both.wait(), n)[1], range(6)) == list(range(6))


def test_a_failure_reaches_the_caller_in_its_turn(workers):
    results = workers.ahead(lambda n: 6 // n, [3, 2, 0, 1], depth=4)
    assert [next(results), next(results)] == [2, 3]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_the_callers_arithmetic_keeps_its_denormals(workers):
    workers.map(abs, [1])
    assert sys.float_info.min / 2 > 0
