"""Keeps BASE.report.html up to date during a run."""

import time

from ocrtrain.report import sections
from ocrtrain.report.chart import learning_curves
from ocrtrain.report.page import write_page
from ocrtrain.training import events
from ocrtrain.training.lines import RunLines
from ocrtrain.training.loop import Trainer

_REFRESH_SECONDS = 20


class Reporter:
    def __init__(self, trainer: Trainer, lines: RunLines) -> None:
        self._trainer, self._lines = trainer, lines
        self._written_at = -float("inf")

    def on_event(self, event: events.Event) -> None:
        if (
            isinstance(event, events.Evaluated)
            and time.monotonic() - self._written_at > _REFRESH_SECONDS
        ):
            self.write()

    def write(self) -> None:
        trainer, audit = self._trainer, self._lines.audit
        state, evaluation = trainer.state, trainer.evaluation
        chart = learning_curves(
            state.history, state.best.lines if state.best else 0, state.start_cer
        )
        parts = [sections.section("Learning curves", chart)]
        if evaluation:
            extra = (
                {}
                if state.start_cer is None
                else {"CER before training": f"{state.start_cer:.2f} %"}
            )
            parts.insert(
                0, sections.headline(evaluation, extra | {"lines trained on": f"{state.lines:,}"})
            )
            counts = self._lines.training.characters if self._lines.training else None
            parts += [
                sections.errors(evaluation, counts),
                sections.worst_lines(evaluation, self._lines.evaluation),
            ]
        parts.append(
            sections.rejections(audit.rejected if audit else self._lines.evaluation.rejected)
        )
        parts.append(sections.provenance("train", state.options))
        write_page(trainer.outputs.report, trainer.outputs.traineddata.name, parts)
        self._written_at = time.monotonic()
