"""Keeps BASE.report.html up to date during a run."""

import math
import time

from ocrtrain.report import sections
from ocrtrain.report.chart import learning_curves
from ocrtrain.report.page import write_page
from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.training import events
from ocrtrain.training.files import RunFiles
from ocrtrain.training.setup.plan import RunPlan
from ocrtrain.training.state import Record

_REFRESH_SECONDS = 20


class Report:
    def __init__(self, files: RunFiles, plan: RunPlan, record: Record) -> None:
        self._path, self._title = files.report, files.traineddata.name
        self._lines, self._origin, self._record = plan.lines, plan.state.origin, record
        best = plan.state.position.best
        self._best_at = best.lines if best else 0
        self._evaluation: Evaluation | None = None
        self._written_at = -math.inf

    def __call__(self, event: events.LoopEvent) -> None:
        match event:
            case events.Scored(is_best=True):
                self._best_at, self._evaluation = event.lines, event.evaluation
            case events.Evaluated() if time.monotonic() - self._written_at > _REFRESH_SECONDS:
                self._write(event.lines)
            case events.Ended():
                self._evaluation = event.evaluation
                self._write(event.lines)

    def _write(self, lines_trained: int) -> None:
        start_cer, training = self._origin.start_cer, self._lines.training
        chart = learning_curves(self._record.history, self._best_at, start_cer)
        parts = [sections.section("Learning curves", chart)]
        if evaluation := self._evaluation:
            figures = {} if start_cer is None else {"CER before training": f"{start_cer:.2f} %"}
            parts = [
                sections.headline(evaluation, figures | {"lines trained on": f"{lines_trained:,}"}),
                *parts,
                sections.errors(evaluation, training.characters if training else None),
                sections.worst_lines(evaluation, self._lines.evaluation),
            ]
        parts.append(sections.rejections(list(self._lines.rejected)))
        parts.append(sections.provenance("train", self._origin.options))
        write_page(self._path, self._title, parts)
        self._written_at = time.monotonic()
