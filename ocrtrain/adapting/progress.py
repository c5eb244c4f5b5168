"""Tells a listener how far each stage is, and ends the work when the user asks."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ocrtrain.adapting.events import RoundDone, Stage

Item = TypeVar("Item")
Listener = Callable[[Stage | RoundDone], None]


class Stopped(Exception):
    """Never reaches the caller, who gets a result that is not finished."""


@dataclass(frozen=True)
class Progress:
    listener: Listener | None
    stop: threading.Event

    def __call__(self, event: Stage | RoundDone) -> None:
        self.require_not_stopped()
        if self.listener:
            self.listener(event)

    def require_not_stopped(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def counting(self, items: Iterable[Item], name: str, total: int, unit: str) -> Iterator[Item]:
        if total:
            self(Stage(name, 0, total, unit))
        for done, item in enumerate(items, 1):
            self(Stage(name, done, total, unit))
            yield item
