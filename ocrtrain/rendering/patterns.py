"""Draws texts that match regular expressions, for serial numbers and other codes."""

import importlib
import re
import string
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ocrtrain.errors import UsageError
from ocrtrain.text.normalise import is_readable, name_characters, normalise

LONGEST_MATCH = 500

# The parser behind `re.compile`, which gives a list of (operation, argument).
_parse = importlib.import_module("re._parser").parse
_UNBOUNDED = int(importlib.import_module("re._constants").MAXREPEAT)
_CATEGORIES = {
    "CATEGORY_DIGIT": string.digits,
    "CATEGORY_WORD": string.ascii_letters + string.digits + "_",
    "CATEGORY_SPACE": " ",
}
_ANCHORS = ("AT_BEGINNING", "AT_BEGINNING_STRING", "AT_END", "AT_END_STRING")
_LIST_THEM = "allows characters without end. List those that occur, as in [A-Z0-9]"
_UNSUPPORTED = {
    "ANY": f"the dot {_LIST_THEM}, or write \\. for a full stop",
    "NEGATE": f"[^...] {_LIST_THEM}",
    "NOT_LITERAL": f"[^...] {_LIST_THEM}",
    "CATEGORY": f"\\D, \\S or \\W {_LIST_THEM}",
    "AT": "\\b and \\B are not supported. Leave them out",
    "ASSERT": "looking ahead or behind is not supported. Leave it out",
    "ASSERT_NOT": "looking ahead or behind is not supported. Leave it out",
    "GROUPREF": "a back reference is not supported. Repeat the group instead",
    "FLAGS": "flags such as (?i) are not supported. List both cases, as in [A-Za-z]",
}


class _Refusal(Exception):
    pass


class _Piece(NamedTuple):
    """From `least` to `most` times: one of the `options`, each a character or a row of pieces."""

    options: Sequence["str | list[_Piece]"]
    least: int = 1
    most: int = 1
    # The chance of each option, unless they are equal.
    chances: list[float] | None = None


class Patterns:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._rows = list(map(parse_pattern, patterns))
        self.characters = set().union(*map(_characters, self._rows))

    def compose(self, seed: np.random.Generator) -> str:
        """Empty if the pattern allows that."""
        return normalise(_draw(self._rows[seed.integers(len(self._rows))], seed))


def parse_pattern(pattern: str) -> list[_Piece]:
    try:
        with warnings.catch_warnings(action="error"):
            parsed = _parse(pattern)
        if parsed.state.flags & re.IGNORECASE:
            raise _unsupported("FLAGS")
        row = _row(parsed)
        _require_drawable(row)
    except FutureWarning as error:
        cause = "[[:digit:]] and other sets in a set are not supported. List the characters"
        raise UsageError(f"--pattern {pattern}: {cause}, and write \\[ for a bracket.") from error
    except (re.error, DeprecationWarning, OverflowError, RecursionError, ValueError) as error:
        raise UsageError(
            f"--pattern {pattern}: this is no regular expression of Python's ({error}). "
            "An example is [A-Z]{2}-[0-9]{4}, in quotes."
        ) from error
    except _Refusal as error:
        raise UsageError(f"--pattern {pattern}: {error}") from error
    return row


def _row(parsed: Any) -> list[_Piece]:
    return [piece for operation, value in parsed for piece in _pieces(operation.name, value)]


def _pieces(operation: str, value: Any) -> list[_Piece]:
    match operation:
        case "LITERAL":
            return [_Piece(chr(value))]
        case "IN":
            return [_Piece(sorted({c for kind, item in value for c in _members(kind.name, item)}))]
        case "BRANCH":
            rows = list(map(_row, value[1]))
            # An option is drawn in proportion to the characters that it stands for. So in
            # `A|[0-9]`, A is no commoner than each digit.
            sizes = np.array([max(1, len(_characters(row))) for row in rows])
            return [_Piece(rows, chances=(sizes / sizes.sum()).tolist())]
        case "MAX_REPEAT" | "MIN_REPEAT" if value[1] == _UNBOUNDED:
            raise _Refusal("*, + and {n,} are unbounded. Give a limit, as in [0-9]{1,12}.")
        case "MAX_REPEAT" | "MIN_REPEAT":
            return [_Piece([_row(value[2])], value[0], value[1])] if value[1] else []
        case "SUBPATTERN" if value[1] & re.IGNORECASE:
            raise _unsupported("FLAGS")
        case "SUBPATTERN":
            return _row(value[3])
        case "AT" if value.name in _ANCHORS:
            return []
    raise _unsupported(operation)


def _members(kind: str, item: Any) -> str:
    if kind == "LITERAL":
        return chr(item)
    if kind == "RANGE":
        return "".join(map(chr, range(item[0], item[1] + 1)))
    if kind == "CATEGORY" and item.name in _CATEGORIES:
        return _CATEGORIES[item.name]
    raise _unsupported(kind)


def _unsupported(operation: str) -> _Refusal:
    other = "only characters, classes, groups, | and bounded repeats are supported"
    return _Refusal(f"{_UNSUPPORTED.get(operation, other)}.")


def _require_drawable(row: list[_Piece]) -> None:
    if (longest := _longest(row)) > LONGEST_MATCH:
        raise _Refusal(f"it allows {longest:,} characters, and the limit is {LONGEST_MATCH}.")
    if not (inked := _characters(row) - {" "}):
        raise _Refusal("it matches no ink. An example is [A-Z]{2}-[0-9]{4}, in quotes.")
    if odd := {c for c in inked if not is_readable(c)}:
        raise _Refusal(f"no model can read these. Leave them out:{name_characters(odd, 10)}")


def _characters(part: str | list[_Piece]) -> set[str]:
    if isinstance(part, str):
        return {part}
    return {c for piece in part for option in piece.options for c in _characters(option)}


def _longest(part: str | list[_Piece]) -> int:
    """An empty group counts as one character, so that repeating it is bounded too."""
    if isinstance(part, str) or not part:
        return 1
    return sum(piece.most * max(map(_longest, piece.options)) for piece in part)


def _draw(part: str | list[_Piece], random: np.random.Generator) -> str:
    if isinstance(part, str):
        return part
    text = ""
    for options, least, most, chances in part:
        for choice in random.choice(len(options), random.integers(least, most + 1), p=chances):
            text += _draw(options[choice], random)
    return text
