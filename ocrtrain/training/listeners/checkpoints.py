"""Writes BASE_checkpoint and the metrics file at intervals of time. That changes no result."""

import json
import time

from ocrtrain.formats.checkpoint import Checkpoint, write_checkpoint
from ocrtrain.runtime.files import write_bytes
from ocrtrain.training import events
from ocrtrain.training.files import RunFiles
from ocrtrain.training.setup.earlier import EarlierRun
from ocrtrain.training.state import Origin, RunRecord, RunState

# A killed run loses at most this share of its time, within these bounds in seconds.
_UNSAVED_SHARE, _LEAST_UNSAVED, _MOST_UNSAVED = 0.05, 1, 120


class Checkpoints:
    def __init__(
        self, files: RunFiles, origin: Origin, record: RunRecord, earlier: EarlierRun
    ) -> None:
        self._files, self._origin, self._record = files, origin, record
        self._latest_is_good = earlier.is_latest
        self._owns_metrics = earlier.checkpoint is not None
        self._saved_at = time.monotonic()

    def __call__(self, event: events.LoopEvent) -> None:
        if isinstance(event, events.Started):
            self._saved_at = time.monotonic()
        elif isinstance(event, events.Resumable) and (event.is_last or self._is_due(event)):
            if snapshot := event.snapshot():
                self._write(snapshot)
            self._saved_at = time.monotonic()

    def _is_due(self, event: events.Resumable) -> bool:
        whole_run = self._record.seconds * (event.limit or event.lines) / max(1, event.lines)
        allowed = min(max(_UNSAVED_SHARE * whole_run, _LEAST_UNSAVED), _MOST_UNSAVED)
        return time.monotonic() - self._saved_at >= allowed

    def _write(self, snapshot: events.Snapshot) -> None:
        state = RunState(self._origin, snapshot.position, self._record)
        write_checkpoint(
            self._files.checkpoint,
            Checkpoint(snapshot.model, state.to_json(), snapshot.arrays),
            keep_old_as=self._files.previous_checkpoint if self._latest_is_good else None,
        )
        self._latest_is_good = True
        rows = "".join(f"{json.dumps(row)}\n" for row in self._record.history)
        write_bytes(self._files.metrics, rows.encode(), own=self._owns_metrics)
        self._owns_metrics = True
