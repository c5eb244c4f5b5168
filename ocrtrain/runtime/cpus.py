"""How many processors this process may use."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ocrtrain.runtime.cgroups import control_groups, read_numbers, read_setting

# What an efficiency core of Intel's or Apple's does of our kernels, roughly, beside a fast one.
_EFFICIENCY_CORE = 0.4


def usable_cpus() -> int:
    """The CPUs that this process may use, given its affinity and its container's quota.

    A thread for a small rest of the quota would cost more than it brings.
    """
    return max(1, int(min([len(_allowed()), *cpu_quotas()]) + 0.5))


def threads_in_step(speeds: Sequence[float], most: int) -> int:
    """How many threads are fastest if each gets the same work, and all wait for the slowest."""
    ranked = sorted(speeds, reverse=True)[:most]
    return max(range(1, len(ranked) + 1), key=lambda count: count * ranked[count - 1])


def cpu_speeds(root: Path = Path("/")) -> list[float]:
    """Of the allowed CPUs, in any unit. They count as equal where the system does not say."""
    cpus = _allowed()
    if sys.platform == "darwin":
        asked = ["/usr/sbin/sysctl", "-in", "hw.perflevel1.logicalcpu"]
        slow = set(range(int(subprocess.run(asked, capture_output=True).stdout.strip() or 0)))
    else:
        spans = read_setting(root / "sys/devices/cpu_atom/cpus").replace(",", " ").split()
        ends = (list(map(int, span.split("-"))) for span in spans)
        slow = {cpu for end in ends for cpu in range(end[0], end[-1] + 1)}
    rated = read_numbers(*(root / f"sys/devices/system/cpu/cpu{n}/cpu_capacity" for n in cpus))
    if len(rated) == len(cpus) and not slow:
        return list(map(float, rated))
    return [_EFFICIENCY_CORE if cpu in slow else 1 for cpu in cpus]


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
