"""What an adaptation came to, and how to say it."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ocrtrain.adapting.estimate import ErrorRange, after_corrections, errors_left
from ocrtrain.adapting.preparing import PreparedBook
from ocrtrain.adapting.state import AdaptState, Verdict
from ocrtrain.data.holdout import FEWEST_TO_SPLIT
from ocrtrain.labelling.alignment import Alignment


@dataclass(frozen=True, kw_only=True)
class Adaptation:
    traineddata: Path
    folder: Path
    report: Path
    # False if `stop` ended it early. The same call then resumes it.
    finished: bool
    # Of those that were given, the one that it began with.
    start_model: Path | None = None
    # Lines with a person's truth, with truth from the text, and with the model's own reading.
    typed_lines: int = 0
    aligned_lines: int = 0
    guessed_lines: int = 0
    # True lines that were kept out of training, and the CER on them in percent, if there are any.
    held_back: int = 0
    cer_before: float | None = None
    cer_after: float | None = None
    # A message for each page that could not be read.
    failed_pages: tuple[str, ...] = ()
    # Without truth: the least and the most character errors that are likely left, in percent.
    estimated_cer: ErrorRange | None = None
    # For each --format, its file or folder.
    outputs: Mapping[str, Path] = field(default_factory=dict)
    # Internal.
    start_name: str = ""
    verdict: Verdict = Verdict.LEARNING
    learnt_held_back: bool = False
    start_doubt: float = 0
    has_settings: bool = False

    @property
    def improved(self) -> bool:
        """Otherwise `traineddata` is the start model, unchanged."""
        return self.verdict == Verdict.LEARNT or (
            self.verdict == Verdict.SURE and self.has_settings
        )

    def summary(self, *, next_steps: bool = True) -> list[str]:
        if not self.finished:
            return ["Stopped. The same command goes on from the last finished round."]
        return [*self._result(), *(self._next_steps() if next_steps else ())]

    def _result(self) -> list[str]:
        start = self.start_name
        unchanged = f"{self.traineddata} is {start.partition('+')[0]}, unchanged"
        if self.verdict == Verdict.TOO_POOR:
            return [f"{unchanged}: it reads this book too poorly to teach itself."]
        if self.verdict == Verdict.WORSE:
            return [
                f"{unchanged}: training made it read the held-back lines worse.",
                *self._estimate(),
            ]
        if self.verdict == Verdict.SURE:
            but = " but for the settings that suit these scans" if self.has_settings else ""
            return [
                f"{unchanged}{but}: it reads this book so surely that its own readings would teach "
                "it nothing. --max_iterations trains all the same.",
                *self._estimate(),
            ]
        counts = {
            "lines that a person wrote": self.typed_lines,
            "lines aligned to the text": self.aligned_lines,
            "of its own sure readings": self.guessed_lines,
        }
        sources = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return [f"{self.traineddata}: {start}, adapted with {sources}.", *self._measure()]

    def _measure(self) -> list[str]:
        if self.cer_before is None or self.cer_after is None:
            return [
                "There is no truth to measure by, so no error rate is known. That takes "
                f"{FEWEST_TO_SPLIT} true lines.",
                *self._estimate(),
            ]
        last = " The last round then learnt those lines too." if self.learnt_held_back else ""
        return [
            f"Character errors on {self.held_back:,} held-back true lines: "
            f"{self.cer_before:.2f} % before, {self.cer_after:.2f} % after.{last} Whole pages have "
            "more errors than lines, since some print is missed or cut badly."
        ]

    def _estimate(self) -> list[str]:
        if not self.estimated_cer:
            return []
        least, most = self.estimated_cer
        return [
            f"An estimate, from the model's own doubts: {least:.1f} to {most:.1f} % of the "
            "characters on whole pages are still wrong in `tesseract`. `ocrtrain read` usually "
            "makes fewer errors."
        ]

    def _next_steps(self) -> list[str]:
        review = _command("review", self.folder)
        if self.verdict == Verdict.TOO_POOR:
            return [
                f"Next: correct about 50 lines, then adapt again. `{review}` shows the most "
                "useful ones. If the book's text exists, give that with --text instead."
            ]
        if self.outputs:
            steps = [f"The book: {', '.join(map(str, self.outputs.values()))}."]
        else:
            steps = [
                "For the book's text, or a searchable PDF: add `--format txt` or `--format pdf`."
            ]
        steps.append(f"To use the model in `tesseract`: `{_command('install', self.traineddata)}`.")
        if self.typed_lines or self.aligned_lines or not self.estimated_cer:
            return [*steps, f"For fewer errors: correct lines with `{review}`, then adapt again."]
        if not (corrected := after_corrections(self.estimated_cer, self.start_doubt)):
            return [
                *steps,
                f"Correcting lines would teach it little more. To proofread: `{review}`.",
            ]
        return [
            *steps,
            f"50 corrected lines would likely bring that to {corrected.least:.1f} to "
            f"{corrected.most:.1f} %: correct them with `{review}`, then adapt again.",
        ]


def with_figures(
    result: Adaptation,
    book: PreparedBook,
    state: AdaptState,
    alignment: Alignment | None,
) -> Adaptation:
    """`alignment` is by the model that is handed out."""
    held_back, before, after = state.error_rates()
    # Labels of an earlier text stay on the pages that this run's text is not for.
    others = (line for line in book.lines if not (alignment and line.name in alignment.lines))
    earlier_labels = sum(bool(line.truth) and not line.is_typed for line in others)
    is_estimated = (
        before is None and state.verdict != Verdict.TOO_POOR and state.start_doubt is not None
    )
    start_doubt = state.start_doubt or 0
    return replace(
        result,
        start_model=next(iter(book.start.paths), None),
        start_name=book.start.name,
        verdict=state.verdict,
        typed_lines=sum(line.is_typed for line in book.lines),
        aligned_lines=earlier_labels + (len(alignment.labelled) if alignment else 0),
        guessed_lines=state.pseudo_labels,
        held_back=held_back,
        cer_before=before,
        cer_after=after,
        learnt_held_back=state.learnt_held_back,
        start_doubt=start_doubt,
        has_settings=bool(state.settings),
        estimated_cer=errors_left(start_doubt, state.page_difference) if is_estimated else None,
        failed_pages=book.failed_pages,
    )


def _command(name: str, path: Path) -> str:
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quoted(["ocrtrain", name, str(path)])
