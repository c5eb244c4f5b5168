"""How one model misreads one book. A cost is minus the natural logarithm of a probability.

A model that reads every second hyphen as "z" gives no reason to doubt a line that ends in one,
while the same slip by a good model does. So nothing here is fixed; it is counted from the drafts.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from operator import add

from rapidfuzz.distance import Levenshtein

# Stands for the hyphen at the end of a line, which is read worse than others, and may be absent.
BREAK = "\xad"
# A character's own counts outweigh the book's average after about this many sightings.
_PRIOR_SIGHTINGS, _PRIOR_SHARE = 8, 0.3
# Specks and the margin add far more at an edge than elsewhere, and one stray mark brings another.
_EDGE_FACTOR = 10
# What a stray or blurred character costs beyond one drawn at random.
_NOISE_COST = 1.0
# What a blur costs beyond stray ink, and what each character costs that is lost in it.
_BLUR_COST, _BLUR_DROP_COST = 1.5, 2.5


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
            self._slips.update(slips(label, draft))
        self._wrong: Counter[str] = Counter()
        for (printed, _), count in self._slips.items():
            self._wrong[printed] += count
        self._total, self._total_drafted = self._printed.total() + 50, self._drafted.total() + 50
        dropped = sum(count for (_, read), count in self._slips.items() if not read)
        swapped = self._slips.total() - dropped - self._wrong[""]
        self._drop_rate, self._swap_rate, self._add_rate = (
            (count + 0.5) / self._total for count in (dropped, swapped, self._wrong[""])
        )
        self._edge_cost = -math.log(min(0.3, _EDGE_FACTOR * self._add_rate))
        shares = (count / self._drafted.total() for count in self._drafted.values())
        self._random_cost = -sum(share * math.log(share) for share in shares)
        self.cost = cache(self._cost)

    def _cost(self, printed: str, read: str) -> float:
        """Of reading `printed` as `read`. Either may be "", for a character added or dropped."""
        commonness = (self._drafted[read] + 1) / self._total_drafted
        # The slip that is being judged was counted too, and must not vouch for itself.
        count = max(0, self._slips[printed, read] - 1)
        if not printed:
            return -math.log((count / self._total + self._add_rate * commonness) / 2)
        if printed == BREAK:
            usual = {"-": 0.5, "": 0.1}.get(read, 0.4 * commonness)
        elif read == printed:
            count = self._printed[printed] - self._wrong[printed]
            usual = max(0.1, 1 - self._drop_rate - self._swap_rate)
        else:
            usual = self._swap_rate * commonness if read else self._drop_rate
        # However often a character was seen, its slips are too rare to have all been met.
        prior = _PRIOR_SIGHTINGS + _PRIOR_SHARE * self._printed[printed]
        return -math.log((count + prior * usual) / (self._printed[printed] + prior))

    def reading_cost(self, printed: str, read: str) -> float:
        """Of the fewest edits that lead from one to the other."""
        return sum(self.cost(*slip) for slip in slips(printed, read))

    def prefix_costs(self, printed: str, read: str) -> list[tuple[float, float]]:
        """For each start of `printed`, the cost of reading it as `read`: bare, and with BREAK.

        The end of `read` is the edge of a line. It may be stray ink, or print that is so blurred
        that its reading tells only its length.
        """
        cost = self.cost
        added = [cost("", character) for character in read]
        each = self._random_cost + _NOISE_COST
        first_blurred = self._edge_cost + _BLUR_COST + each
        # Of all that is left of `read`, from each place on.
        noise = [each * len(read[at:].lstrip()) for at in range(len(read) + 1)]
        stray = [min(self._edge_cost + rest, sum(added[at:])) for at, rest in enumerate(noise)]
        hyphen = [cost(BREAK, seen) + rest for seen, rest in zip(read, stray[1:], strict=True)]
        hyphen.append(cost(BREAK, ""))
        # Edit distance: the cost of each start of `read`, given the characters printed so far.
        row = [0.0, *accumulate(added)]
        blurred = [math.inf] * len(row)
        costs = [(row[-1], math.inf)]
        for character in printed:
            dropped = cost(character, "")
            above, best = row, row[0] + dropped
            row = [best]
            for seen, extra, diagonal, straight in zip(read, added, above, above[1:], strict=False):
                best = min(diagonal + cost(character, seen), straight + dropped, best + extra)
                row.append(best)
            blurred = [math.inf] + [
                min(clear + first_blurred, diagonal + each, straight + _BLUR_DROP_COST)
                for clear, diagonal, straight in zip(above, blurred, blurred[1:], strict=False)
            ]
            as_blur = min(map(add, blurred, noise))
            bare, hyphenated = min(map(add, row, stray)), min(map(add, row, hyphen))
            costs.append((min(bare, as_blur), min(hyphenated, as_blur)))
        return costs


def slips(printed: str, read: str) -> Iterator[tuple[str, str]]:
    """Each character that was misread, with what it was read as. "" stands for nothing."""
    for edit in Levenshtein.editops(printed, read):
        yield (
            "" if edit.tag == "insert" else printed[edit.src_pos],
            "" if edit.tag == "delete" else read[edit.dest_pos],
        )
