"""How many processors this process may use."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ocrtrain.runtime.cgroups import control_groups, read_numbers


def usable_cpus() -> int:
    """The CPUs that this process may use, given its affinity and its container's quota.

    The quota is rounded: a thread for less than half a CPU would slow the others down.
    """
    return max(1, int(min([len(_allowed()), *cpu_quotas()]) + 0.5))


def threads_in_step(speeds: Sequence[float], most: int) -> int:
    """How many threads are fastest if each gets the same work, and all wait for the slowest."""
    ranked = sorted(speeds, reverse=True)[:most]
    return max(range(1, len(ranked) + 1), key=lambda count: count * ranked[count - 1])


def cpu_speeds(root: Path = Path("/")) -> list[float]:
    """Of the allowed CPUs, as Linux rates them. They count as equal where it does not."""
    cpus = _allowed()
    rated = read_numbers(*(root / f"sys/devices/system/cpu/cpu{n}/cpu_capacity" for n in cpus))
    return list(map(float, rated)) if len(rated) == len(cpus) else [1.0] * len(cpus)


def _allowed() -> list[int]:
    affinity = getattr(os, "sched_getaffinity", None)
    return sorted(affinity(0) if affinity else range(os.cpu_count() or 1))


def cpu_quotas(root: Path = Path("/")) -> Iterator[float]:
    """Every CPU limit on this process's control group and its ancestors, in CPUs."""
    for group in control_groups("cpu", root):
        match read_numbers(
            group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"
        ):
            case [quota, period]:
                yield quota / period
