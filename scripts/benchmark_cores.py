"""Predicts how training scales to more cores than this machine has.

    python scripts/benchmark_cores.py LINES [--cores 1 2 4 8 16] [--continue_from frk]

For each number of cores, the training loop runs once with its work divided as for that many
threads, but on one. That records every task, what it starts and waits for, and how long it holds
the GIL. The record is then replayed by the rules of `Workers`, with one thread at a time in Python.
All but compiled kernels and the summing of gradients counts as Python, numpy included. Caches and
memory bandwidth are not modelled. As far as this machine has cores, the loop is timed too, in turn.
So are as many runs of one thread at once, each in its own process. They share nothing, and so show
what the cores can give at best: two that are halves of one real core give far less than double.
"""

import argparse
import functools
import gc
import heapq
import itertools
import multiprocessing
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from measuring import row, table
from numba.core.dispatcher import Dispatcher

from ocrtrain.compiled.jit import TypedKernel
from ocrtrain.engines.cpu import engine
from ocrtrain.runtime.workers import CALLER_FILLS_GAPS_UP_TO, Workers, usable_cpus
from ocrtrain.tesseract.installed import find_model
from ocrtrain.training.events import Progress
from ocrtrain.training.files import RunFiles
from ocrtrain.training.fit import fit
from ocrtrain.training.ranks import Ranks
from ocrtrain.training.setup.inputs import read_inputs
from ocrtrain.training.setup.options import TrainOptions
from ocrtrain.training.setup.plan import RunPlan, plan_run

# What a task does, each with its seconds or with another task.
PYTHON, KERNEL, START, RESULT, WAIT = "python", "kernel", "start", "result", "wait"
# A thread that has slept, for the GIL or for work, needs this long to run again.
WAKING_SECONDS = 15e-6
# A call of a kernel holds the GIL this long, on average, to unpack its arguments.
UNPACKING_SECONDS = 20e-6


@dataclass(eq=False)
class Task:
    priority: int = 0
    steps: list[tuple[str, Any]] = field(default_factory=list)


class Recorder(Workers):
    """Divides work as for `count` threads, and does it all on the caller's."""

    def __init__(self, count: int) -> None:
        super().__init__(1)
        self.count, self.main = count, Task()
        self._running, self._since = [self.main], time.perf_counter()
        self._held_back: list[tuple[str, Task]] = []

    def note(self, kind: str, *more: tuple[str, Task]) -> None:
        """What the running task has done since the last note."""
        self._running[-1].steps += [(kind, time.perf_counter() - self._since), *more]
        self.skip()

    def skip(self) -> None:
        """Leave out the time since the last note."""
        self._since = time.perf_counter()

    def _submit(self, priority: int, function: Callable, item: Any) -> Any:
        task = super()._submit(priority, function, item)
        task.recorded = Task(priority)
        if priority:
            self._held_back.append((START, task.recorded))
        else:
            self.note(PYTHON, (START, task.recorded))
        return task

    def _announce(self) -> None:
        super()._announce()
        self.note(PYTHON, *self._held_back)
        self._held_back.clear()

    def _run(self, task: Any) -> None:
        self.note(PYTHON)
        self._running.append(task.recorded)
        super()._run(task)
        self.note(PYTHON)
        self._running.pop()

    def result(self, task: Any) -> Any:
        if task.priority:
            self._announce()
        self.note(PYTHON, (RESULT, task.recorded))
        return super().result(task)

    def wait_for(self, task: Any) -> Any:
        self.note(PYTHON, (WAIT, task.recorded))
        return super().wait_for(task)


class Replay:
    """Each thread is a generator that yields seconds to let pass, or None to sleep."""

    def __init__(self, main: Task, cores: int) -> None:
        self._cores, self._order = cores, itertools.count()
        self._due: list[tuple[float, int, Iterator]] = []
        self._queue: list[tuple[int, int, Task]] = []
        self._idle: deque[Iterator] = deque()
        self._wanting_gil: deque[Iterator] = deque()
        self._waiting: dict[Task, list[Iterator]] = {}
        self._done: set[Task] = set()
        self._gil_is_held = False
        self.seconds = 0.0
        for thread in (self._thread(main), *(self._thread(None) for _ in range(cores - 1))):
            self._resume(thread, 0)
        while main not in self._done:
            self.seconds, _, self._current = heapq.heappop(self._due)
            if (delay := next(self._current, None)) is not None:
                self._resume(self._current, delay)

    def _resume(self, thread: Iterator, delay: float) -> None:
        heapq.heappush(self._due, (self.seconds + delay, next(self._order), thread))

    def _thread(self, main: Task | None) -> Iterator:
        yield from self._take_gil()
        if main:
            yield from self._do(main)
        while True:
            while not self._queue:
                yield from self._sleep_in(self._idle)
            yield from self._do(heapq.heappop(self._queue)[2])

    def _do(self, task: Task) -> Iterator:
        for kind, value in task.steps:
            if kind == PYTHON:
                yield value
            elif kind == KERNEL:
                yield min(value, UNPACKING_SECONDS)
                self._drop_gil()
                yield max(value - UNPACKING_SECONDS, 0)
                yield from self._take_gil()
            elif kind == START:
                heapq.heappush(self._queue, (value.priority, next(self._order), value))
                if self._idle:
                    self._resume(self._idle.popleft(), WAKING_SECONDS)
            else:
                while kind == RESULT and value not in self._done and self._may_help(value):
                    yield from self._do(heapq.heappop(self._queue)[2])
                if value not in self._done:
                    yield from self._sleep_in(self._waiting.setdefault(value, []))
        self._done.add(task)
        for thread in self._waiting.pop(task, ()):
            self._resume(thread, WAKING_SECONDS)

    def _may_help(self, awaited: Task) -> bool:
        fills_gaps = self._cores <= CALLER_FILLS_GAPS_UP_TO
        return bool(self._queue) and (fills_gaps or self._queue[0][0] <= awaited.priority)

    def _sleep_in(self, sleepers: Any) -> Iterator:
        sleepers.append(self._current)
        self._drop_gil()
        yield None
        yield from self._take_gil()

    def _take_gil(self) -> Iterator:
        if self._gil_is_held:
            self._wanting_gil.append(self._current)
            yield None
        self._gil_is_held = True

    def _drop_gil(self) -> None:
        self._gil_is_held = bool(self._wanting_gil)
        if self._wanting_gil:
            self._resume(self._wanting_gil.popleft(), WAKING_SECONDS)


def seconds_by_kind(task: Task) -> Counter[str]:
    total = Counter[str]()
    for kind, value in task.steps:
        if kind == START:
            total.update(seconds_by_kind(value))
        elif kind in (PYTHON, KERNEL):
            total[kind] += value
    return total


def run_loop(plan: RunPlan, workers: Workers, listener: Callable = lambda event: None) -> float:
    with workers:
        start = time.perf_counter()
        fit(plan.model, plan.lines, plan.recipe, workers, start=plan.start, listener=listener)
        return time.perf_counter() - start


def record(plan: RunPlan, core_counts: list[int]) -> list[Task]:
    """All kernels must have been compiled, since they are replaced for the while.

    The runs take turns at each progress line, so that all meet the same drift of the machine.
    """
    recorders, own = [Recorder(cores) for cores in core_counts], threading.local()
    turns = [threading.Semaphore(number == 0) for number in range(len(recorders))]

    def timed(kernel: Callable, *arguments: Any, **named: Any) -> Any:
        own.recorder.note(PYTHON)
        result = kernel(*arguments, **named)
        own.recorder.note(KERNEL)
        return result

    def run(number: int) -> Task:
        own.recorder, following = recorders[number], turns[(number + 1) % len(turns)]

        def await_turn() -> None:
            turns[number].acquire()
            own.recorder.skip()

        def listen(event: object) -> None:
            if isinstance(event, Progress):
                own.recorder.note(PYTHON)
                following.release()
                await_turn()

        await_turn()
        try:
            run_loop(plan, own.recorder, listen)
        finally:
            following.release(plan.recipe.limit or 1)  # For all its turns, if this run has failed.
        return own.recorder.main

    kernels = [
        (module, name, value)
        for module in list(sys.modules.values())
        if module.__name__.startswith("ocrtrain.")
        for name, value in vars(module).items()
        if value is engine._sum
        or (isinstance(value, Dispatcher) and value.targetoptions.get("nogil"))
        or isinstance(value, TypedKernel)
    ]
    for module, name, kernel in kernels:
        setattr(module, name, functools.partial(timed, kernel))
    gc.disable()  # It would spend its time on the record.
    with ThreadPoolExecutor(len(recorders)) as threads:
        tasks = list(threads.map(run, range(len(recorders))))
    gc.enable()
    for module, name, kernel in kernels:
        setattr(module, name, kernel)
    return tasks


def plan_for(options: TrainOptions) -> RunPlan:
    with Workers() as workers, tempfile.TemporaryDirectory() as folder:
        inputs = read_inputs(options, RunFiles.at(Path(folder, "unused")), workers)
        plan = plan_run(options, inputs, workers, Ranks())
        for corpus in (plan.lines.training, plan.lines.evaluation):
            workers.map(corpus.pixels, range(len(corpus)))
        return plan


def run_apart(options: TrainOptions, all_are_ready: Any) -> float:
    run_loop(plan_for(replace(options, max_iterations=64)), Workers(1))
    plan = plan_for(options)
    all_are_ready.wait()
    return run_loop(plan, Workers(1))


def seconds_apart(options: TrainOptions, count: int) -> float:
    """For the work of one run, when `count` processes each do as much."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(count) as pool:
        seconds = pool.starmap(run_apart, [(options, manager.Barrier(count))] * count, 1)
    return statistics.mean(seconds) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path)
    parser.add_argument("--max_iterations", type=int, default=5000)
    parser.add_argument("--batch_size", type=int)
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--continue_from", help="Fine-tune this model.")
    parser.add_argument("--repeats", type=int, default=3, help="Of the timed runs. It may be 0.")
    given = parser.parse_args()
    options = TrainOptions(
        train_listfile=given.lines,
        continue_from=given.continue_from and find_model(given.continue_from),
        max_iterations=given.max_iterations,
        batch_size=given.batch_size,
    )
    run_loop(plan_for(replace(options, max_iterations=64)), Workers())
    plan, first = plan_for(options), None
    timings = together, apart = defaultdict(list), defaultdict(list)
    for cores in given.repeats * [count for count in given.cores if count <= usable_cpus()]:
        together[cores].append(run_loop(plan, Workers(cores)))
        if cores > 1:
            apart[cores].append(seconds_apart(options, cores))
    table(
        "Threads",
        "CPU s",
        "In Python",
        "Predicted s",
        "Predicted speed",
        "Measured s",
        "In separate processes, s",
    )
    for cores, task in zip(given.cores, record(plan, given.cores), strict=True):
        spent, predicted = seconds_by_kind(task), Replay(task, cores).seconds
        first = first or predicted
        figures = f"{spent.total():.1f}", f"{spent[PYTHON] / spent.total():.0%}", f"{predicted:.2f}"
        timed = (f"{statistics.mean(runs[cores]):.2f}" if runs[cores] else "" for runs in timings)
        row(cores, *figures, f"{first / predicted:.2f}", *timed)


if __name__ == "__main__":
    main()
