"""The processes that train together: one, or the ranks that torchrun starts."""

import contextlib
import datetime
import logging
import os
from collections.abc import Iterator
from typing import Any, TypeVar

from ocrtrain.engines.choose import import_torch, torch_device
from ocrtrain.engines.interface import Array
from ocrtrain.errors import TrainingError, UsageError
from ocrtrain.runtime.workers import usable_cpus

Value = TypeVar("Value")

# Long enough for the slowest rank to audit a large corpus. A rank that dies is noticed at once.
_TIMEOUT = datetime.timedelta(minutes=30)


class Ranks:
    """A run in one process. `_TorchRanks` does the same things for several."""

    rank = 0
    size = 1
    # Each rank's share of the machine's cores, or None for all of them.
    threads: int | None = None

    def gather(self, value: Value) -> list[Value]:
        """Every rank's value, in order of rank."""
        return [value]

    def add_up(self, arrays: dict[str, Array]) -> None:
        """Replace each array by its sum over the ranks."""


class _TorchRanks(Ranks):
    def __init__(self, torch: Any) -> None:
        self._torch, self._group = torch, torch.distributed
        self.rank, self.size = self._group.get_rank(), self._group.get_world_size()
        self.threads = max(1, usable_cpus() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))

    def gather(self, value: Value) -> list[Value]:
        values = [value] * self.size
        with self._watching():
            self._group.all_gather_object(values, value)
        return values

    def add_up(self, arrays: dict[str, Array]) -> None:
        names = sorted(arrays)
        flat = self._torch.cat([arrays[name].reshape(-1) for name in names])
        with self._watching():
            self._group.all_reduce(flat)
        for name, part in zip(names, flat.split([arrays[n].numel() for n in names]), strict=True):
            arrays[name] = part.view(arrays[name].shape)

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            raise TrainingError(
                f"Rank {self.rank} has lost contact with another rank, and stops. The same command "
                f"resumes from the last checkpoint, with any number of ranks. ({error})"
            ) from error


@contextlib.contextmanager
def join_ranks(device: str) -> Iterator[Ranks]:
    # Slurm and MPI wrappers can set WORLD_SIZE alone, for runs that have nothing to do with us.
    if "RANK" not in os.environ or os.environ.get("WORLD_SIZE", "1") == "1":
        yield Ranks()
        return
    if device in ("cpu", "mps"):
        raise UsageError("Several ranks need --device cuda or --device torch-cpu.")
    if ":" in device and os.environ.get("LOCAL_WORLD_SIZE", "1") != "1":
        raise UsageError(
            f"--device {device} would put all ranks of this machine on one GPU. "
            "Use --device cuda, which gives each its own."
        )
    torch, place = import_torch(), torch_device(device)
    if place.type == "cuda":
        torch.cuda.set_device(place)
    backend = "nccl" if place.type == "cuda" and torch.distributed.is_nccl_available() else "gloo"
    try:
        torch.distributed.init_process_group(backend, timeout=_TIMEOUT)
    except (RuntimeError, ValueError) as error:
        raise TrainingError(
            f"The ranks cannot reach each other: {error}. Start them with torchrun."
        ) from error
    ranks, log = _TorchRanks(torch), logging.getLogger("ocrtrain")
    level = log.level
    if ranks.rank:  # Otherwise every notice would be printed once for each rank.
        log.setLevel(logging.ERROR)
    try:
        yield ranks
    finally:
        log.setLevel(level)
        torch.distributed.destroy_process_group()
