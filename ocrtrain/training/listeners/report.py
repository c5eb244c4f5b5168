"""Keeps BASE.report.html up to date during a run."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from ocrtrain.data.line import Rejection
from ocrtrain.report import sections
from ocrtrain.report.chart import learning_curves
from ocrtrain.report.page import write_page
from ocrtrain.scoring.evaluation import Evaluation
from ocrtrain.training import events
from ocrtrain.training.files import RunFiles
from ocrtrain.training.samples import EvalKind
from ocrtrain.training.setup.plan import RunPlan
from ocrtrain.training.state import RunRecord

_REFRESH_SECONDS = 20


class Report:
    def __init__(self, files: RunFiles, plan: RunPlan, record: RunRecord) -> None:
        self._path, self._title = files.report, files.traineddata.name
        self._left_out = files.left_out
        self._lines, self._origin, self._record = plan.lines, plan.state.origin, record
        best = plan.state.position.best
        self._best_at = best.lines if best else 0
        self._evaluation: Evaluation | None = None
        self._counted: list[int] = []
        self._start_cer = self._origin.start_cer
        self._written_at = -math.inf

    def __call__(self, event: events.LoopEvent) -> None:
        match event:
            case events.Scored(is_best=True):
                self._best_at = event.lines
                self._take(event)
            case events.Evaluated() if time.monotonic() - self._written_at > _REFRESH_SECONDS:
                self._write(event.lines)
            case events.Ended():
                self._take(event)
                self._write(event.lines, event.mismatches)

    def _take(self, event: events.Scored | events.Ended) -> None:
        self._evaluation, self._counted = event.evaluation, event.counted
        self._start_cer = event.start_cer

    def _write(self, lines_trained: int, mismatches: Sequence[Rejection] = ()) -> None:
        start_cer, lines = self._start_cer, self._lines
        chart = learning_curves(self._record.history, self._best_at, start_cer, lines.kind.value)
        parts = [sections.section("Learning curves", chart)]
        if (evaluation := self._evaluation) and (corpus := self._lines.evaluation):
            figures = {} if start_cer is None else {"CER before training": f"{start_cer:.2f} %"}
            figures["lines trained on"] = f"{lines_trained:,}"
            if not self._best_at:
                figures["was kept, since training made it worse"] = "The start model"
            measure = "CER" if lines.kind == EvalKind.HELD_OUT else lines.kind.value
            counted = replace(corpus, table=corpus.table[self._counted])
            parts = [
                sections.headline(evaluation, figures, measure),
                *parts,
                sections.errors(evaluation, lines.training.characters if lines.training else None),
                sections.worst_lines(evaluation, counted),
            ]
        complete = self._left_out.name
        parts.append(sections.rejections([*mismatches, *lines.rejected], listed_by=complete))
        parts.append(sections.provenance("train", self._origin.options))
        write_page(self._path, self._title, parts)
        self._written_at = time.monotonic()
