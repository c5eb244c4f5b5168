"""What an adaptation came to, and how to say it."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ocrtrain.adapting.book import BookLine
from ocrtrain.adapting.state import Standing, Verdict
from ocrtrain.adapting.yardstick import FEWEST_TO_HOLD_BACK
from ocrtrain.pages.folder import Status


@dataclass(frozen=True, kw_only=True)
class Adaptation:
    traineddata: Path
    folder: Path
    report: Path
    # False if `stop` ended it early. The same call then resumes it.
    finished: bool
    # Of those that were given, the one that it began with.
    start_model: Path | None = None
    # Lines with a person's truth, with truth from the text, and with a sure guess.
    typed_lines: int = 0
    aligned_lines: int = 0
    guessed_lines: int = 0
    # True lines that were kept out of training, and the CER on them in percent, if there are any.
    held_back: int = 0
    cer_before: float | None = None
    cer_after: float | None = None
    # A message for each page that could not be read.
    failed_pages: tuple[str, ...] = ()
    # Internal.
    verdict: Verdict = Verdict.LEARNING
    learnt_held_back: bool = False

    @property
    def improved(self) -> bool:
        """Otherwise `traineddata` is the start model, unchanged."""
        return self.verdict == Verdict.LEARNT

    def summary(self, *, next_steps: bool = True) -> list[str]:
        if not self.finished:
            return ["Stopped. The same command goes on from the last finished round."]
        return [*self._result(), *(self._next_steps() if next_steps else ())]

    def _result(self) -> list[str]:
        start = self.start_model.stem if self.start_model else "the start model"
        unchanged = f"{self.traineddata} is {start}, unchanged"
        if self.verdict == Verdict.TOO_POOR:
            return [f"{unchanged}: it reads this book too poorly to teach itself."]
        if self.verdict == Verdict.WORSE:
            return [f"{unchanged}: training made it read the held-back lines worse."]
        counts = {
            "lines that a person wrote": self.typed_lines,
            "lines aligned to the text": self.aligned_lines,
            "of its own sure readings": self.guessed_lines,
        }
        sources = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return [f"{self.traineddata}: {start}, adapted with {sources}.", self._measure()]

    def _measure(self) -> str:
        if self.cer_before is None or self.cer_after is None:
            return (
                "There is no truth to measure by, so no error rate is known. That takes "
                f"{FEWEST_TO_HOLD_BACK} true lines."
            )
        last = " The last round then learnt those lines too." if self.learnt_held_back else ""
        return (
            f"Character errors on {self.held_back:,} held-back true lines: "
            f"{self.cer_before:.2f} % before, {self.cer_after:.2f} % after.{last}"
        )

    def _next_steps(self) -> list[str]:
        review = _command("review", self.folder)
        if not self.improved:
            return [
                f"Next: correct about 50 lines, then adapt again. `{review}` shows the most "
                "useful ones. If the book's text exists, give that with --text instead."
            ]
        more = "more" if self.typed_lines else "about 50"
        return [
            f"To use it: `{_command('install', self.traineddata)}`.",
            f"For fewer errors: correct {more} lines with `{review}`, then adapt again.",
        ]


def with_figures(result: Adaptation, standing: Standing, book: Sequence[BookLine]) -> Adaptation:
    result = replace(
        result,
        verdict=standing.verdict,
        typed_lines=sum(line.status == Status.TYPED for line in book),
        aligned_lines=sum(line.status == Status.ALIGNED for line in book),
        guessed_lines=standing.guessed_lines,
    )
    yardstick = standing.yardstick
    if not (yardstick and yardstick.is_truth):
        return result
    return replace(
        result,
        held_back=len(yardstick.texts),
        cer_before=yardstick.cer(yardstick.before),
        cer_after=yardstick.cer(standing.after or yardstick.before),
        learnt_held_back=standing.learnt_held_back,
    )


def _command(name: str, path: Path) -> str:
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quoted(["ocrtrain", name, str(path)])
