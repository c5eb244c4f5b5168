"""Linux's control groups, by which containers and batch systems limit a process."""

from collections.abc import Iterator
from pathlib import Path


def control_groups(controller: str, root: Path = Path("/")) -> Iterator[Path]:
    """The folders of this process's group and of its ancestors, whose limits all bind it.

    Version 2 has one tree, and version 1 has one for each controller. A container may show only
    its own part of a tree, as the top, so some of the folders do not exist.
    """
    groups = {"": "/", controller: "/"}
    for row in read_setting(root / "proc/self/cgroup").splitlines():
        _, controllers, group = row.split(":", 2)
        groups |= {name: group for name in controllers.split(",") if name in groups}
    for tree, group in groups.items():
        own = Path(group.lstrip("/"))
        yield from (root / "sys/fs/cgroup" / tree / folder for folder in (own, *own.parents))


def read_numbers(*paths: Path) -> list[int]:
    """The numbers in those of the files that exist. "max" and -1, for no limit, are left out."""
    return [int(word) for path in paths for word in read_setting(path).split() if word.isdigit()]


def read_setting(path: Path) -> str:
    """Empty if the system has no such file."""
    try:
        return path.read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:
        return ""
