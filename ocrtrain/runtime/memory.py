"""How much memory this process may use, and giving some back."""

import ctypes
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from ocrtrain.runtime.cgroups import control_groups, read_numbers


def memory_limit() -> float:
    """The least of the machine's memory, its control groups' and `ulimit -v`, in bytes."""
    return min([float("inf"), *_system_limits(), *memory_quotas()])


def memory_quotas(root: Path = Path("/")) -> Iterator[int]:
    """Every memory limit on this process's control group and its ancestors, in bytes."""
    for group in control_groups("memory", root):
        yield from read_numbers(group / "memory.max", group / "memory.limit_in_bytes")


def return_freed_memory() -> None:
    """Call it between stages of work. glibc keeps what one thread has freed from all the others."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class _WindowsMemoryStatus(ctypes.Structure):
    """MEMORYSTATUSEX"""

    _fields_ = (
        ("size", ctypes.c_uint32),
        ("load", ctypes.c_uint32),
        ("physical", ctypes.c_uint64),
        ("free_physical", ctypes.c_uint64),
        # What this process may commit: memory and page file, or less inside a job.
        ("commit_limit", ctypes.c_uint64),
        ("free_commit", ctypes.c_uint64),
        ("address_space", ctypes.c_uint64),
        ("free_address_space", ctypes.c_uint64),
        ("reserved", ctypes.c_uint64),
    )


def _system_limits() -> Iterator[int]:
    if sys.platform == "win32":
        status = _WindowsMemoryStatus(size=ctypes.sizeof(_WindowsMemoryStatus))
        if ctypes.windll.kernel32.GlobalMemoryStatusEx(ctypes.byref(status)):
            yield from (status.physical, status.commit_limit, status.address_space)
    else:
        import resource

        yield os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            yield address_space
