"""Where the stream of samples is cut into batches. Everything goes by position in the stream."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

# A larger batch is prepared, and its gradient summed, in parts of this size.
LARGEST_PART = 64
# Lines are sorted by width within a window of this many batches, and these bounds in lines.
_BATCHES_IN_WINDOW, _SMALLEST_WINDOW, _LARGEST_WINDOW = 8, 32, 768
# Batches from this size on are for a GPU, which pads their lines to one width.
_PADDED_FROM, _PADDED_BATCHES_IN_WINDOW = 32, 12


@dataclass(frozen=True)
class Batching:
    first_size: int
    # The size doubles at each of these, which must lie between windows.
    doublings: tuple[int, ...] = ()

    def size_at(self, position: int) -> int:
        return self.first_size << sum(position >= doubling for doubling in self.doublings)

    def end_of(self, position: int) -> int:
        """Of the batch that holds `position`."""
        size = self.size_at(position)
        return position - position % size + size

    def windows(self, start: int) -> Iterator[list[int]]:
        """From the window that holds `start` on: the positions at which each is cut into parts."""
        first = start - start % self._span_at(start)
        while True:
            size, last = self.size_at(first), first + self._span_at(first)
            cuts = [
                cut
                for batch in range(first, last, size)
                for cut in range(batch, batch + size, LARGEST_PART)
            ]
            cuts.append(last)
            # One batch may be larger than a window.
            step = _LARGEST_WINDOW // LARGEST_PART if size > _LARGEST_WINDOW else len(cuts)
            windows = (cuts[at : at + step + 1] for at in range(0, len(cuts) - 1, step))
            yield from itertools.dropwhile(lambda window: window[-1] <= start, windows)
            first = last

    def _span_at(self, position: int) -> int:
        size = self.size_at(position)
        batches = _PADDED_BATCHES_IN_WINDOW if size >= _PADDED_FROM else _BATCHES_IN_WINDOW
        return size * max(1, min(max(batches * size, _SMALLEST_WINDOW), _LARGEST_WINDOW) // size)
