"""Names every line that a run has left out, in BASE.left_out.txt and in a warning."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from ocrtrain.data.line import Rejection
from ocrtrain.runtime.files import read_start, write_bytes
from ocrtrain.training import events
from ocrtrain.training.files import RunFiles

_TITLE = "# The lines that this run has left out, by reason."
_NAMED_IN_LOG = 10

log = logging.getLogger(__name__)


class LeftOutList:
    def __init__(self, files: RunFiles, rejected: Sequence[Rejection]) -> None:
        """`rejected` are the lines that were left out before training began."""
        self._files, self._rejected = files, rejected

    def __call__(self, event: events.LoopEvent) -> None:
        if not isinstance(event, events.Ended):
            return
        path = self._files.left_out
        is_ours = path.is_file() and read_start(path).startswith(_TITLE.encode())
        if (every := [*event.mismatches, *self._rejected]) or is_ours:
            write_bytes(path, _listing(every).encode(errors="backslashreplace"), own=is_ours)
        if event.mismatches:
            log.warning(
                "%s lines have a text that cannot be their image's, and were left out as soon as "
                "that showed. %s names them all. Correct them, or give --keep_mismatches.%s",
                f"{len(event.mismatches):,}",
                path,
                _rows(event.mismatches[:_NAMED_IN_LOG]),
            )
        if event.counted_mismatches:
            log.warning(
                "%s eval lines have a text that cannot be their image's, and count as errors. "
                "Correct them to learn the true error rate.%s",
                f"{len(event.counted_mismatches):,}",
                _rows(event.counted_mismatches),
            )


def _listing(rejected: Sequence[Rejection]) -> str:
    by_reason = defaultdict(list)
    for rejection in rejected:
        by_reason[rejection.reason].append(rejection)
    parts = (f"\n\n{reason}: {len(some):,}{_rows(some)}" for reason, some in by_reason.items())
    return f"{_TITLE}{''.join(parts)}\n"


def _rows(rejected: Sequence[Rejection]) -> str:
    return "".join(f"\n  {r.source}" + (f": {r.detail}" if r.detail else "") for r in rejected)
