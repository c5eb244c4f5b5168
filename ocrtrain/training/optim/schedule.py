"""When the learning rate rises and falls, and when a run ends. Everything goes by line count."""

from dataclasses import dataclass

_WARM_UP_LINES = 120
_COOLING_SHARE = 0.6
_FINAL_RATE = 0.02
# A run without a limit makes progress if its CER falls to this share of its record. It waits for
# that for this share of the lines so far, and for at least so many lines.
_PROGRESS = 0.98
_PATIENCE_SHARE = 0.3
_LEAST_PATIENCE = 3000
# Before it reads anything, a new network sits on a plateau that is no reason to stop.
_NOT_YET_READING, _PATIENCE_BEFORE_READING = 50.0, 20_000


@dataclass
class Schedule:
    """Warm up, hold, then cool down, towards the limit or after a plateau."""

    limit: int | None = None
    start: int = 0
    cool_from: int | None = None
    end: int | None = None
    record: float | None = None
    record_at: int = 0

    def set_limit(self, limit: int | None, lines: int) -> None:
        """Plans the cool-down for a new limit. If it had begun already, the rate warms up again."""
        if limit == self.limit and lines:
            return
        if self.cool_from is not None and lines > self.cool_from:
            self.start = self.record_at = lines
        self.limit = self.end = limit
        self.cool_from = None
        if limit is not None:
            self.cool_from = max(lines, limit - round(_COOLING_SHARE * (limit - self.start)))

    def rate(self, lines: int, batch_size: int) -> float:
        """The share of the full rate for the batch that starts at `lines`."""
        warm_up = max(_WARM_UP_LINES, 10 * batch_size)
        rate = min(1.0, (lines + batch_size - self.start) / warm_up)
        if self.end is not None and self.cool_from is not None and lines > self.cool_from:
            return min(rate, max(_FINAL_RATE, (self.end - lines) / (self.end - self.cool_from)))
        return rate

    def observe(self, lines: int, cer: float) -> bool:
        """Take note of an evaluation. Returns whether that started the cool-down."""
        if self.record is None or cer < _PROGRESS * self.record:
            self.record, self.record_at = cer, lines
        least = _PATIENCE_BEFORE_READING if self.record > _NOT_YET_READING else _LEAST_PATIENCE
        if self.end is not None or lines - self.record_at < max(least, _PATIENCE_SHARE * lines):
            return False
        self.cool_from, self.end = lines, lines + round(_PATIENCE_SHARE * lines)
        return True

    def earliest_end(self, lines: int) -> int:
        """The last line or, while that is not fixed, what it would be without more progress."""
        if self.end is not None:
            return self.end
        patience_ends = max(
            lines, self.record_at + _LEAST_PATIENCE, self.record_at / (1 - _PATIENCE_SHARE)
        )
        return round(patience_ends * (1 + _PATIENCE_SHARE))

    def is_over(self, lines: int) -> bool:
        return self.end is not None and lines >= self.end
