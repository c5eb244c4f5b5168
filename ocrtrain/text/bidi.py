"""The Unicode bidirectional algorithm (UAX #9) for one line. Comments name its rules."""

import itertools
import unicodedata
from collections.abc import Iterator

from fontTools.unicodedata import mirrored

_MAX_LEVEL = 125
_MAX_OPEN_BRACKETS = 63
_ISOLATES = frozenset({"LRI", "RLI", "FSI"})
_EMBEDDINGS = frozenset({"LRE", "RLE", "LRO", "RLO"})
_REMOVED = _EMBEDDINGS | {"PDF", "BN"}
_NEUTRAL = _ISOLATES | {"PDI", "B", "S", "WS", "ON"}
_AS_STRONG = {"L": "L", "R": "R", "EN": "R", "AN": "R"}


def bidi_class(character: str) -> str:
    return unicodedata.bidirectional(character) or "L"


def embedding_levels(text: str, base: int | None = None) -> list[int | None]:
    """The level of each character, or None for the controls that rule X9 removes.

    `base` is 0 for a left-to-right paragraph, 1 for right-to-left, None to go by the first letter.
    """
    original = [bidi_class(character) for character in text]
    closers = _matching_isolates(original)
    if base is None:
        base = _first_strong_level(original, closers, 0, len(text))
    classes = original.copy()
    explicit = _explicit_levels(classes, closers, base)
    kept = [i for i, kind in enumerate(original) if kind not in _REMOVED]
    levels: list[int | None] = [None] * len(text)
    for sequence, before, after in _run_sequences(kept, original, explicit, closers, base):
        level = explicit[sequence[0]]
        kinds = [classes[i] for i in sequence]
        _resolve_weak(kinds, before)
        _resolve_brackets([text[i] for i in sequence], kinds, before, _direction(level))
        _resolve_neutrals(kinds, before, after, _direction(level))
        for i, kind in zip(sequence, kinds, strict=True):  # I1, I2
            rise = {"L": 0, "R": 1}.get(kind, 2) if level % 2 == 0 else int(kind != "R")
            levels[i] = level + rise
    trailing = True
    for i in reversed(kept):  # L1
        trailing = original[i] in ("S", "B") or (trailing and original[i] in _NEUTRAL - {"ON"})
        if trailing:
            levels[i] = base
    return levels


def visual_order(levels: list[int | None]) -> list[int]:
    """Positions in the text, from left to right (L2)."""
    items = [(i, level) for i, level in enumerate(levels) if level is not None]
    for floor in range(max((level for _, level in items), default=0), 0, -1):
        runs = itertools.groupby(items, lambda item, floor=floor: item[1] >= floor)  # type: ignore[misc]
        items = [item for high, run in runs for item in list(run)[:: -1 if high else 1]]
    return [i for i, _ in items]


def _direction(level: int) -> str:
    return "R" if level % 2 else "L"


def _matching_isolates(classes: list[str]) -> dict[int, int]:
    closers, opened = {}, []
    for i, kind in enumerate(classes):
        if kind in _ISOLATES:
            opened.append(i)
        elif kind == "PDI" and opened:
            closers[opened.pop()] = i
    return closers


def _first_strong_level(classes: list[str], closers: dict[int, int], start: int, end: int) -> int:
    while start < end:  # P2, P3
        if classes[start] in ("L", "R", "AL"):
            return int(classes[start] != "L")
        start = (closers.get(start, end) if classes[start] in _ISOLATES else start) + 1
    return 0


def _explicit_levels(classes: list[str], closers: dict[int, int], base: int) -> list[int]:
    """X1 to X8. Overrides are written into `classes`."""
    stack = [(base, "", False)]  # level, override, whether an isolate opened it
    excess_isolates = excess_embeddings = 0
    levels = []
    for i, kind in enumerate(classes):
        if kind == "PDI" and excess_isolates:
            excess_isolates -= 1
        elif kind == "PDI" and any(isolate for _, _, isolate in stack):
            excess_embeddings = 0
            while not stack.pop()[2]:
                pass
        elif kind == "PDF" and not excess_isolates:
            if excess_embeddings:
                excess_embeddings -= 1
            elif len(stack) > 1 and not stack[-1][2]:
                stack.pop()
        level, override, _ = stack[-1]
        levels.append(base if kind == "B" else level)
        if override and kind not in _REMOVED and kind != "B":
            classes[i] = override
        if kind in _ISOLATES or kind in _EMBEDDINGS:
            odd = kind[0] == "R"
            if kind == "FSI":
                end = closers.get(i, len(classes))
                odd = bool(_first_strong_level(classes, closers, i + 1, end))
            deeper = level + 1 if (level + 1) % 2 == odd else level + 2
            if deeper <= _MAX_LEVEL and not excess_isolates and not excess_embeddings:
                stack.append((deeper, kind[0] if kind[2] == "O" else "", kind in _ISOLATES))
            elif kind in _ISOLATES:
                excess_isolates += 1
            elif not excess_isolates:
                excess_embeddings += 1
    return levels


def _run_sequences(
    kept: list[int], classes: list[str], levels: list[int], closers: dict[int, int], base: int
) -> Iterator[tuple[list[int], str, str]]:
    """X10: each isolating run sequence, with the directions before and after it."""
    runs = {
        run[0]: run for run in (list(g) for _, g in itertools.groupby(kept, levels.__getitem__))
    }
    level_before = {second: levels[first] for first, second in itertools.pairwise(kept)}
    level_after = {first: levels[second] for first, second in itertools.pairwise(kept)}
    for first in list(runs):
        if not (sequence := runs.pop(first, None)):
            continue
        while closers.get(sequence[-1]) in runs:
            sequence += runs.pop(closers[sequence[-1]])
        last = sequence[-1]
        after = base if classes[last] in _ISOLATES else level_after.get(last, base)
        before = level_before.get(first, base)
        yield (
            sequence,
            _direction(max(levels[first], before)),
            _direction(max(levels[first], after)),
        )


def _spans(kinds: list[str], wanted: frozenset[str]) -> list[tuple[int, int]]:
    spans, start = [], 0
    for matches, run in itertools.groupby(kinds, wanted.__contains__):
        end = start + len(list(run))
        if matches:
            spans.append((start, end))
        start = end
    return spans


def _resolve_weak(kinds: list[str], before: str) -> None:
    for i, kind in enumerate(kinds):  # W1
        if kind == "NSM":
            previous = kinds[i - 1] if i else before
            kinds[i] = "ON" if previous in _ISOLATES or previous == "PDI" else previous
    strong = before
    for i, kind in enumerate(kinds):  # W2, W3
        if kind in ("L", "R", "AL"):
            strong, kinds[i] = kind, kind.replace("AL", "R")
        elif kind == "EN" and strong == "AL":
            kinds[i] = "AN"
    for i in range(1, len(kinds) - 1):  # W4
        joins = {"ES": ("EN",), "CS": ("EN", "AN")}.get(kinds[i], ())
        if kinds[i - 1] == kinds[i + 1] and kinds[i - 1] in joins:
            kinds[i] = kinds[i - 1]
    for start, end in _spans(kinds, frozenset({"ET"})):  # W5
        if "EN" in kinds[max(0, start - 1) : end + 1]:
            kinds[start:end] = ["EN"] * (end - start)
    strong = before
    for i, kind in enumerate(kinds):  # W6, W7
        if kind in ("ES", "ET", "CS"):
            kinds[i] = "ON"
        elif kind in ("L", "R"):
            strong = kind
        elif kind == "EN" and strong == "L":
            kinds[i] = "L"


def _bracket_pairs(text: list[str], kinds: list[str]) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    opened: list[tuple[str, int]] = []
    for i, character in enumerate(text):  # BD16
        if kinds[i] != "ON":
            continue
        character = unicodedata.normalize("NFC", character)[0]
        category, partner = unicodedata.category(character), mirrored(ord(character))
        if category == "Ps" and partner:
            if len(opened) == _MAX_OPEN_BRACKETS:
                return []
            opened.append((chr(partner), i))
        elif category == "Pe" and any(closer == character for closer, _ in opened):
            while (top := opened.pop())[0] != character:
                pass
            pairs.append((top[1], i))
    return sorted(pairs)


def _resolve_brackets(text: list[str], kinds: list[str], before: str, embedding: str) -> None:
    for start, end in _bracket_pairs(text, kinds):  # N0
        inside = {_AS_STRONG[kind] for kind in kinds[start:end] if kind in _AS_STRONG}
        if not inside:
            continue
        context = next((_AS_STRONG[k] for k in reversed(kinds[:start]) if k in _AS_STRONG), before)
        for i in (start, end):
            kinds[i] = embedding if embedding in inside else context
            while i + 1 < len(text) and bidi_class(text[i + 1]) == "NSM":
                kinds[i + 1], i = kinds[i], i + 1


def _resolve_neutrals(kinds: list[str], before: str, after: str, embedding: str) -> None:
    for start, end in _spans(kinds, _NEUTRAL):  # N1, N2
        left = _AS_STRONG[kinds[start - 1]] if start else before
        right = _AS_STRONG[kinds[end]] if end < len(kinds) else after
        kinds[start:end] = [left if left == right else embedding] * (end - start)
