"""A description of everything that is compiled into a kernel, from whatever module it comes.

numba watches only the file of the kernel itself, although it copies in every helper that the
kernel calls and freezes every constant that it names. So we follow those names. Loaded code is
described and not its file, which may have changed since it was imported.
"""

import abc
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, get_args, get_origin

import numpy as np

# Their versions stand for their contents.
_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy"}


class Linked(abc.ABC):
    """A kernel that is not copied into its callers, who depend only on its name and types."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function

    @abc.abstractmethod
    def compile(self) -> object: ...

    @abc.abstractmethod
    def link(self) -> None:
        """Makes it ready to be called."""


class Contents(NamedTuple):
    fingerprint: str
    # Those that it or its helpers may call. The list goes by names, so it may have too many.
    callees: list[Linked]


@functools.cache
def contents_of(function: Callable[..., Any]) -> Contents:
    """As they are when a kernel is first needed, which is when numba freezes them too."""
    parts = list(_describe(function, seen=set()))
    return Contents(
        fingerprint="\n".join(part for part in parts if isinstance(part, str)),
        callees=list(dict.fromkeys(part for part in parts if isinstance(part, Linked))),
    )


def _describe(value: object, seen: set[object]) -> Iterator[str | Linked]:
    if isinstance(value, Linked):
        yield value
        callee = value.__wrapped__
        value = callee.__module__, callee.__qualname__, [*inspect.get_annotations(callee).items()]
    if get_origin(value):  # Annotated, or a tuple of some types.
        value = get_args(value)
    if callable(value):
        value = inspect.unwrap(value)  # Kernels and intrinsics wrap a plain function.
    if isinstance(value, FunctionType | type):
        yield f"{value.__module__}.{value.__qualname__}"
        if value not in seen and not _is_library(value.__module__):
            seen.add(value)
            yield from _describe(_parts_of(value), seen)
    elif isinstance(value, CodeType):
        yield value.co_code.hex()
        yield from _describe((value.co_consts, value.co_names, value.co_varnames), seen)
    elif isinstance(value, tuple | list):
        yield f"{len(value)} items"
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | None):
        yield repr(value)


def _parts_of(value: FunctionType | type) -> list[object]:
    """Annotations count, as they lead to the named tuples whose fields a kernel reads."""
    annotations = list(inspect.get_annotations(value).items())
    if isinstance(value, type):
        return [annotations]
    names = sorted(_names_in(value.__code__))
    used = [value.__globals__.get(name) for name in names]
    used += [cell.cell_contents for cell in value.__closure__ or ()]
    return [annotations, value.__code__, value.__defaults__, used, _attributes(used, names)]


def _attributes(values: list[object], names: list[str]) -> list[object]:
    """What `module.name` may stand for, in those of the values that are modules."""
    found = []
    modules = [value for value in values if isinstance(value, ModuleType)]
    for module in modules:
        if _is_library(module.__name__):
            continue
        for member in map(vars(module).get, names):
            if isinstance(member, ModuleType) and member not in modules:
                modules.append(member)
            found.append(member)
    return found


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES
