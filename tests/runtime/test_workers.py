import sys
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from ocrtrain.runtime.workers import Workers


def test_one_thread_means_the_callers_alone():
    with Workers(1) as workers:
        now = workers.map(lambda _: threading.get_ident(), range(5))
        later = workers.ahead(lambda _: threading.get_ident(), range(5), depth=2)
        assert {*now, *later} == {threading.get_ident()}


def test_two_threads_work_at_once_and_keep_the_order(workers):
    both = threading.Barrier(2, timeout=30)
    assert workers.map(lambda n: (both.wait(), n)[1], range(6)) == list(range(6))


def test_a_task_for_idle_times_is_begun_by_another_thread_after_the_next_map(workers):
    begun = threading.Event()
    task = workers.start_when_idle(lambda _: begun.set(), None)
    workers.map(abs, [])
    assert begun.wait(timeout=30)
    assert workers.result(task) is None


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_tasks_of_both_kinds_all_run_once(threads):
    done = []
    with Workers(threads) as workers:
        for number in workers.ahead(lambda n: (done.append(n), n)[1], range(300), depth=20):
            assert workers.map(abs, [-number, number]) == [number, number]
    assert sorted(done) == list(range(300))


def test_a_failure_reaches_the_caller_in_its_turn(workers):
    results = workers.ahead(lambda n: 6 // n, [3, 2, 0, 1], depth=4)
    assert [next(results), next(results)] == [2, 3]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_the_callers_arithmetic_keeps_its_denormals(workers):
    workers.map(abs, [1])
    assert sys.float_info.min / 2 > 0


def test_blas_keeps_one_thread_until_the_last_of_overlapping_pools_ends():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    np.ones((2, 2)) @ np.ones((2, 2))
    if not blas_threads():
        pytest.skip("this numpy's BLAS cannot be controlled")
    with threadpool_limits(2, user_api="blas"):
        first, second = Workers(1).__enter__(), Workers(1).__enter__()
        first.__exit__()
        assert blas_threads() == {1}
        second.__exit__()
        assert blas_threads() == {2}
