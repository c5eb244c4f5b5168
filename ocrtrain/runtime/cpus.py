"""How many processors this process may use."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.runtime.cgroups import control_groups, read_numbers


def usable_cpus() -> int:
    """The CPUs that this process may use, given its affinity and its container's quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    count = len(affinity(0)) if affinity else os.cpu_count() or 1
    return max(1, math.ceil(min([count, *cpu_quotas()])))


def cpu_quotas(root: Path = Path("/")) -> Iterator[float]:
    """Every CPU limit on this process's control group and its ancestors, in CPUs."""
    for group in control_groups("cpu", root):
        match read_numbers(
            group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"
        ):
            case [quota, period]:
                yield quota / period
