"""Tells a listener how far each stage of a long job is, and ends the job when the user asks."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Stage:
    """Progress in one stage of the work. The first of a stage says how much was done before."""

    name: str
    done: int
    total: int
    # In the plural, such as "pages".
    unit: str


class Stopped(Exception):
    """The user has asked to stop. The job catches this, and returns an unfinished result."""


@dataclass(frozen=True)
class StageReporter:
    listener: Callable[[Any], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    def __call__(self, event: object) -> None:
        self.require_not_stopped()
        if self.listener:
            self.listener(event)

    def require_not_stopped(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def counting(self, items: Iterable[Item], name: str, total: int, unit: str) -> Iterator[Item]:
        """An item counts as done once the caller has dealt with it."""
        if total:
            self(Stage(name, 0, total, unit))
        for done, item in enumerate(items, 1):
            yield item
            self(Stage(name, done, total, unit))
