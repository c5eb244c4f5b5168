"""Declares an option once, as a field of a frozen dataclass.

Its flag and help, the checks of the API, the protection of input files and what may change on
resuming all follow from that field. `--help` reads these, so nothing here may import numpy.
"""

import dataclasses
import difflib
import enum
import functools
import inspect
import math
import numbers
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar

from ocrtrain.errors import OptionError, UsageError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MOST_ITEMS_SHOWN = 20


class Kind(enum.Enum):
    SWITCH = "True or False"
    INTEGER = "a whole number"
    NUMBER = "a number"
    TEXT = "a string"
    TEXTS = "a list of strings"
    PATH = "a path"
    NAME = "a name or a path"
    NAMES = "a list of names or paths"
    SOURCE = "a path, or a list of paths and Lines"
    FEATURES = 'a dict such as {"liga": 0}'


@dataclass(frozen=True, kw_only=True)
class Option:
    kind: Kind
    help: str
    metavar: str | None = None
    # On the command line. Default: the field's name.
    flags: tuple[str, ...] = ()
    # The least value, and the first one that is too large.
    within: tuple[float, float] = (-math.inf, math.inf)
    # The only values that it may have.
    choices: tuple[str, ...] = ()
    # It may name files that are read, and that no result may replace.
    is_input: bool = False
    # The part of a run's identity that it shapes, by the name that checkpoints know it by. A run
    # in which that part differs may not resume. Any other option may change.
    identity: str | None = None
    # It is used to make the start model, and not read again on resuming.
    only_at_start: bool = False


def option(kind: Kind, help: str, *, default: Any = None, **more: Any) -> Any:
    """A field of an `Options` class. `more` are the fields of `Option`."""
    return dataclasses.field(
        default=default, metadata={Option: Option(kind=kind, help=help, **more)}
    )


@dataclass(frozen=True, kw_only=True)
class Options:
    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {field.name: field.metadata[Option] for field in dataclasses.fields(cls)}

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {field.name: field.default for field in dataclasses.fields(cls)}

    @classmethod
    def of(cls, **values: Any) -> Self:
        """From a caller's keyword arguments, among which None stands for the default."""
        declared = cls.declared()
        _require_known(values, declared)
        return cls(
            **{
                name: _converted(name, declared[name].kind, value)
                for name, value in values.items()
                if value is not None
            }
        )

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            value, (least, beyond) = getattr(self, name), declared.within
            if isinstance(value, int | float) and not least <= value < beyond:
                bounds = [f"at least {least:g}"] * (least > -math.inf) + [f"below {beyond:g}"]
                raise UsageError(f"--{name} must be {' and '.join(bounds)}, not {value}.")
            if declared.choices and value not in declared.choices:
                raise UsageError(f"--{name} must be {' or '.join(declared.choices)}, not {value}.")

    def input_files(self) -> list[Path]:
        files = []
        for name, declared in self.declared().items():
            if declared.is_input and (value := getattr(self, name)):
                items = value if isinstance(value, tuple) else (value,)
                files += [Path(item) for item in items if _is_path(item)]
        return files

    def described(self) -> dict[str, str]:
        """Those that differ from their defaults, for people."""
        values = {name: getattr(self, name) for name in self.declared()}
        defaults = self.defaults()
        return {name: _shown(value) for name, value in values.items() if value != defaults[name]}


def same_as(options: type[Options], name: str) -> Any:
    """A field as another class declares it."""
    metadata = {Option: options.declared()[name]}
    return dataclasses.field(default=options.defaults()[name], metadata=metadata)


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Gives a public function with plain keyword arguments the same errors as `Options.of`."""
    parameters = inspect.signature(function).parameters
    kinds = {
        bool: Kind.SWITCH,
        int: Kind.INTEGER,
        int | None: Kind.INTEGER,
        str | os.PathLike[str]: Kind.PATH,
        str | os.PathLike[str] | None: Kind.PATH,
    }

    @functools.wraps(function)
    def checking(*positional: Arguments.args, **named: Arguments.kwargs) -> Result:
        _require_known(named, parameters)
        for name, value in (dict(zip(parameters, positional, strict=False)) | named).items():
            if value is not None and (kind := kinds.get(parameters[name].annotation)):
                _converted(name, kind, value)
        return function(*positional, **named)

    return checking


def _require_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0)
            raise OptionError(f"There is no option {name!r}. The nearest is {nearest[0]!r}.")


def _converted(name: str, kind: Kind, value: Any) -> Any:
    """`value` as the plain Python type of its kind."""
    is_number = isinstance(value, numbers.Real)
    match kind:
        case Kind.SWITCH if not isinstance(value, Iterable) and value in (False, True):
            return bool(value)
        case Kind.INTEGER if is_number and value % 1 == 0:
            return int(value)
        case Kind.NUMBER if is_number:
            return value if isinstance(value, int) else float(value)
        case Kind.TEXT if isinstance(value, str):
            return value
        case Kind.TEXTS if isinstance(value, Iterable):
            texts = (value,) if isinstance(value, str) else tuple(value)
            if all(isinstance(text, str) for text in texts):
                return texts
        case Kind.PATH | Kind.NAME | Kind.SOURCE if _is_path(value):
            return value
        case Kind.NAMES if _is_path(value):
            return (value,)
        case Kind.NAMES | Kind.SOURCE if isinstance(value, Iterable):
            items = tuple(value)
            lines_allowed = kind == Kind.SOURCE
            if all(_is_path(item) or (lines_allowed and hasattr(item, "text")) for item in items):
                return items
        case Kind.FEATURES if isinstance(value, Mapping):
            return value
    raise OptionError(f"The option {name!r} must be {kind.value}, not {value!r:.60}.")


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _shown(value: object) -> str:
    if not isinstance(value, tuple):
        return str(value)
    if len(value) > _MOST_ITEMS_SHOWN:
        return f"{len(value)} items"
    return " ".join(map(str, value))
