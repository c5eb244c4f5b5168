"""Notes each `Progress` and `Evaluated` as a row, for the metrics file and the learning curves."""

import time
from dataclasses import asdict

from ocrtrain.training import events
from ocrtrain.training.state import RunRecord


class History:
    def __init__(self, record: RunRecord) -> None:
        self._record, self._ticked_at = record, time.monotonic()

    def __call__(self, event: events.LoopEvent) -> None:
        match event:
            case events.Started():
                self._ticked_at = time.monotonic()
            case events.Progress():
                self._add("train", event)
            case events.Evaluated():
                self._add("eval", event)

    def _add(self, kind: str, event: events.Progress | events.Evaluated) -> None:
        now = time.monotonic()
        self._record.seconds += now - self._ticked_at
        self._ticked_at = now
        row = {key: round(v, 6) if isinstance(v, float) else v for key, v in asdict(event).items()}
        seconds = round(self._record.seconds, 2)
        self._record.history.append({"kind": kind, **row, "seconds": seconds})
