"""What a page's ink says about a line: which way up it is, and how high."""

from collections.abc import Iterable

import numpy as np

from ocrtrain.arrays import Floats, Pixels
from ocrtrain.images.cutting import Patch, Ruler, has_direction, ink_of
from ocrtrain.images.loading import to_grey

# How far from its baseline a line's ink is sought, in pixels.
_LEAST_REACH, _MOST_REACH = 60, 400
_MOST_SAMPLED_COLUMNS, _CHECKED_COLUMNS = 2000, 500
# A step between two points of a baseline may stray by this many pixels without bending anything.
_JITTER = 4
# Of the distance to the next baseline, how much a line's body and its tails can take.
_BODY_SHARE, _TAIL_SHARE = 0.85, 0.4


def direction_of(angle: float) -> Floats:
    """The unit vector of writing that is turned counterclockwise by `angle` degrees."""
    radians = np.radians(angle)
    return np.round([np.cos(radians), -np.sin(radians)], 9)


def single_pass(baseline: Floats) -> Floats:
    """The baseline without any part that doubles back or hooks away, which would bend the line.

    Annotators leave such parts by a stray click, or by drawing back to where they began.
    """
    if len(baseline) < 3:
        return baseline
    start = baseline[np.hypot(*(baseline - baseline.mean(axis=0)).T).argmax()]
    axis = baseline[np.hypot(*(baseline - start).T).argmax()] - start
    if not (length := float(np.hypot(*axis))):
        return baseline
    steps = np.diff(baseline, axis=0)
    forward, sideways = steps @ axis / length, np.abs(steps @ (-axis[1], axis[0])) / length
    passes: list[tuple[float, int, int]] = []  # The length, first point and last point of each.
    for sign in (1, -1):
        breaks = np.flatnonzero(sign * forward < sideways - _JITTER)
        for first, last in zip([0, *(breaks + 1)], [*breaks, len(steps)], strict=True):
            passes.append((float(sign * forward[first:last].sum()), first, last))
    # The first pass that is about as long as any was drawn on purpose.
    longest = max(covered for covered, _, _ in passes)
    first, last = min((a, b) for covered, a, b in passes if covered >= 0.9 * longest)
    chosen: Floats = baseline[first : last + 1]
    if len(chosen) == len(baseline):
        return baseline
    if longest < 0.5 * length or not has_direction(chosen):
        chosen = baseline[np.sort([(baseline @ axis).argmin(), (baseline @ axis).argmax()])]
    # It is continued straight on, as far as the whole baseline reached.
    ruler = Ruler(chosen)
    positions = baseline @ ruler.along
    before, after = ruler.positions[0] - positions.min(), positions.max() - ruler.positions[-1]
    return np.vstack([chosen[0] - before * ruler.along, chosen, chosen[-1] + after * ruler.along])


def misses_outline(page: Pixels, patch: Patch, baseline: Floats) -> bool:
    """Whether letters stand on the baseline, along more than a word, outside the outline."""
    ruler = Ruler(baseline)
    reach, depth = ruler.extent(patch.corners)
    height, start, end = depth.most - depth.least, ruler.positions.item(0), ruler.positions.item(-1)
    enough = min(1.5 * height, 0.7 * (end - start))
    overhang = max(0, reach.least - start) + max(0, end - reach.most)
    if depth.least < -0.3 * height and depth.most > -0.2 * height and overhang < enough:
        return False
    # The lower part of the letters, in columns along the baseline.
    along = np.linspace(start, end, _CHECKED_COLUMNS)
    x, y = (each.astype(int) for each in ruler.points(along, np.linspace(-0.3 * height, 0, 12)))
    grey = to_grey(page[y.clip(0, len(page) - 1), x.clip(0, page.shape[1] - 1)])
    x, y = x - patch.origin[0], y - patch.origin[1]
    rows, columns = patch.inside.shape
    covered = patch.inside[y.clip(0, rows - 1), x.clip(0, columns - 1)]
    covered &= (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    outside = covered.mean(axis=0) < 0.3
    if outside.mean() * (end - start) < max(enough, 1):
        return False
    inside = to_grey(patch.pixels)[patch.inside]
    paper = np.median(inside)
    return bool(np.abs(grey[:, outside] - paper).mean() > 0.8 * np.abs(inside - paper).mean())


def share_above(patch: Patch, baseline: Floats) -> float:
    """How much of the ink is above the baseline, to a reader who follows it from its start."""
    points = np.argwhere(patch.ink())[:, ::-1] + patch.origin
    return float((Ruler(baseline).depths(points) < 0).mean()) if len(points) else 0.5


def outline_around(page: Pixels, baseline: Floats, others: Iterable[Floats]) -> Floats:
    """The band that holds the line's ink. It stops short of the `others`, the page's baselines."""
    ruler = Ruler(baseline)
    start, end = ruler.positions[[0, -1]]
    reach = int(np.clip(2 * (end - start), _LEAST_REACH, _MOST_REACH))
    positions = np.linspace(start, end, int(min(end - start + 2, _MOST_SAMPLED_COLUMNS)))
    x, y = ruler.points(positions, depths=np.arange(-reach, reach + 1.0))
    height, width = page.shape[:2]
    on_page = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    if not on_page[reach].any():
        return np.empty((0, 2))
    band = to_grey(page[y.clip(0, height - 1).astype(int), x.clip(0, width - 1).astype(int)])
    paper = np.median(band[on_page]).astype(np.uint8)
    profile = ink_of(np.where(on_page, band, paper), paper).mean(axis=1)

    # Letters stand on most baselines, but hang from some, and from one that is drawn backwards.
    nearness = np.exp(-np.arange(reach + 1) / 8)
    side = -1 if profile[reach::-1] @ nearness >= profile[reach::1] @ nearness else 1
    gaps = _distances(ruler, others)
    over_body = min((side * gap for gap in gaps if side * gap > 0), default=np.inf)
    under_tails = min((-side * gap for gap in gaps if side * gap < 0), default=over_body)
    body = profile[reach::side][: int(min(reach, _BODY_SHARE * over_body)) + 1]
    body_rows = _extent(body, peak=0, height=0)
    tails = profile[reach::-side][: int(min(body_rows, _TAIL_SHARE * under_tails)) + 1]
    tail_rows = _extent(tails, peak=body[: body_rows + 1].max(), height=body_rows)

    # A baseline often ends a little inside its first and last letters.
    margin = 0.2 * body_rows
    turns = np.array([start - margin, *ruler.positions, end + margin])
    edges = np.dstack(ruler.points(turns, depths=np.array([side * body_rows, -side * tail_rows])))
    return np.concatenate([edges[0], edges[1, ::-1]])


def _distances(ruler: Ruler, others: Iterable[Floats]) -> list[float]:
    """To the baselines that run above or below this one."""
    found = []
    for other in others:
        positions = other @ ruler.along
        shared = min(positions.max(), ruler.positions[-1]) - max(
            positions.min(), ruler.positions[0]
        )
        depth = float(np.median(ruler.depths(other)))
        if shared > 0.3 * np.ptp(ruler.positions) and abs(depth) > 6:
            found.append(depth)
    return found


def _extent(profile: Floats, peak: float, height: int) -> int:
    """The row at which a line ends, given each row's share of ink from the baseline outwards.

    That is the emptiest row before clear paper, before the next line, or before the last row.
    `peak` and `height` are those of the line's other side, if that is known.
    """
    emptiest, last_ink = 0, 0
    for row, share in enumerate(profile.tolist()):
        if share > 0.5 * peak and profile[emptiest] < 0.15 * peak:
            break
        if share > peak or share <= profile[emptiest]:
            emptiest = row
        peak = max(peak, share)
        if share:
            last_ink = row
        elif peak and row - last_ink > 2 + 0.25 * max(height, last_ink):
            break
    return emptiest
