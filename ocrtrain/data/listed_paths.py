"""Where the paths of one list or table lead. One rule holds for all of its rows.

If each path were sought on its own, a missing file could be replaced by another of its name.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ocrtrain.data.paths import spellings

# Is given some paths, and returns the first that exists and may be read.
FirstExisting = Callable[[Iterable[Path]], Path | None]

_MOST_SAMPLED = 100
_MOST_FOLDERS_DROPPED = 32


class ListRoot(NamedTuple):
    """The folder in which a list's paths start."""

    folder: Path
    # For a set that has moved: the start of every path, which `folder` replaces.
    old_start: tuple[str, ...] | None = None

    def places(self, name: str) -> Iterator[Path]:
        for spelling in spellings(name):
            path = PureWindowsPath(spelling)  # which splits at both kinds of slash
            if self.old_start is not None:
                if len(path.parts) > len(self.old_start):
                    yield self.folder.joinpath(*path.parts[len(self.old_start) :])
                continue
            yield self.folder / spelling
            if path.parts and not path.anchor:
                yield self.folder.joinpath(*path.parts)


def find_root(names: Sequence[str], file: Path, first_existing: FirstExisting) -> ListRoot:
    """The list's folder or the current one, whichever has more of the files.

    Only if neither has any, the set may have moved. Then more than half of the files must be where
    one and the same change of the paths puts them.
    """
    sample = names[:: len(names) // _MOST_SAMPLED + 1]

    def found(root: ListRoot) -> int:
        return sum(first_existing(root.places(name)) is not None for name in sample)

    beside = ListRoot(file.parent)
    if (most := found(beside)) == len(sample):
        return beside
    if found(current := ListRoot(Path())) > most:
        return current
    moved = None if most else max(_moves(names, file.parent), key=found, default=None)
    return moved if moved and 2 * found(moved) > len(sample) else beside


def _moves(names: Sequence[str], folder: Path) -> Iterator[ListRoot]:
    """The ways in which the set may have moved: each drops one more leading folder of its paths."""
    paths = [PureWindowsPath(spellings(name)[-1]) for name in names]
    levels = zip(*(path.parts[:-1] for path in paths), strict=False)
    shared = tuple(level[0] for level in itertools.takewhile(lambda x: len(set(x)) == 1, levels))
    fewest = int(any(path.anchor for path in paths))
    shortest = min(len(path.parts) for path in paths)
    for count in range(max(fewest, len(shared) - _MOST_FOLDERS_DROPPED), len(shared) + 1):
        yield ListRoot(folder, shared[:count])
        if count < shortest - 1:  # A bare name in the folder above could be any file.
            yield ListRoot(folder.absolute().parent, shared[:count])
