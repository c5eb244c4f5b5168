"""How one model misreads one book. A cost is minus the natural logarithm of a probability.

A model that reads every second hyphen as "z" gives no reason to doubt a line that ends in one,
while the same slip by a good model does. So nothing here is fixed; it is counted from the drafts.
"""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache

from rapidfuzz.distance import Levenshtein

# Stands for the hyphen at the end of a line, which is read worse than others, and may be absent.
BREAK = "\xad"
# A character's own counts outweigh the book's average after about this many sightings.
_PRIOR_SIGHTINGS = 8


class Misreading:
    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        """`pairs` are folded labels with their folded drafts."""
        self._printed: Counter[str] = Counter()
        self._drafted: Counter[str] = Counter()
        # Counts of (printed, read), with "" for nothing.
        self._slips: Counter[tuple[str, str]] = Counter()
        for label, draft in pairs:
            self._printed.update(label)
            self._drafted.update(draft)
            for edit in Levenshtein.editops(label, draft):
                printed = "" if edit.tag == "insert" else label[edit.src_pos]
                self._slips[printed, "" if edit.tag == "delete" else draft[edit.dest_pos]] += 1
        self._wrong: Counter[str] = Counter()
        for (printed, _), count in self._slips.items():
            self._wrong[printed] += count
        self._total, self._total_drafted = self._printed.total() + 50, self._drafted.total() + 50
        dropped = sum(count for (_, read), count in self._slips.items() if not read)
        swapped = self._slips.total() - dropped - self._wrong[""]
        self._drop_rate, self._swap_rate, self._add_rate = (
            (count + 0.5) / self._total for count in (dropped, swapped, self._wrong[""])
        )
        self.cost = cache(self._cost)

    def _cost(self, printed: str, read: str) -> float:
        """Of reading `printed` as `read`. Either may be "", for a character added or dropped."""
        commonness = (self._drafted[read] + 1) / self._total_drafted
        if not printed:
            expected = self._add_rate * commonness * self._total
            return -math.log((self._slips["", read] + expected) / (2 * self._total))
        count = self._slips[printed, read]
        if printed == BREAK:
            usual = {"-": 0.5, "": 0.1}.get(read, 0.4 * commonness)
        elif read == printed:
            count = self._printed[printed] - self._wrong[printed]
            usual = max(0.1, 1 - self._drop_rate - self._swap_rate)
        else:
            usual = self._swap_rate * commonness if read else self._drop_rate
        sightings = self._printed[printed] + _PRIOR_SIGHTINGS
        return -math.log((count + _PRIOR_SIGHTINGS * usual) / sightings)

    def prefix_costs(self, printed: str, read: str) -> list[tuple[float, float]]:
        """For each start of `printed`, the cost of reading it as `read`: bare, and with BREAK."""
        cost = self.cost
        added = [cost("", character) for character in read]
        row = [0.0]
        for extra in added:
            row.append(row[-1] + extra)
        # What the last few characters cost, if a hyphen comes at each place among them.
        endings = [(len(read), cost(BREAK, ""))] + [
            (at, cost(BREAK, read[at]) + sum(added[at + 1 :]))
            for at in range(max(0, len(read) - 4), len(read))
        ]
        costs = [(row[-1], math.inf)]
        for character in printed:
            dropped = cost(character, "")
            above, row = row, [row[0] + dropped]
            for at, seen in enumerate(read):
                row.append(
                    min(
                        above[at] + cost(character, seen),
                        above[at + 1] + dropped,
                        row[at] + added[at],
                    )
                )
            costs.append((row[-1], min(row[at] + ending for at, ending in endings)))
        return costs
