"""What a user should know about how a source was read, said once however many files it concerns."""

import logging
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

_MOST_NAMED = 3

log = logging.getLogger(__name__)


class Notice(NamedTuple):
    source: str
    # The same words for all that share a cause. Their sources are named after it.
    message: str
    level: int = logging.WARNING


class Notices:
    def __init__(self) -> None:
        self._sources: defaultdict[tuple[str, int], dict[str, None]] = defaultdict(dict)

    def add(self, notice: Notice) -> None:
        self._sources[notice.message, notice.level][notice.source] = None

    def log(self, shown: Callable[[str], str]) -> None:
        """`shown` turns a source into the name by which the user knows it."""
        for (message, level), sources in self._sources.items():
            names = [shown(source) for source in list(sources)[:_MOST_NAMED]]
            if len(sources) > len(names):
                names.append(f"and {len(sources) - len(names):,} more")
            log.log(level, "%s:%s", message, "".join(f"\n  {name}" for name in names))
        self._sources.clear()
