"""From a network's outputs to symbols, by Tesseract's rules but with no dictionary.

The search keeps the best path into each (place in a symbol's code, last code, obligation).
As in Tesseract, a step beside one where a code stands alone may count the null's probability
towards that code, so a letter that is spread thinly over two steps is not lost.

The reference is stock `tesseract`. Without numba the kernels run as plain Python.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.availability import kernel_if_possible
from ocrtrain.text.alphabet import MAX_CODE_LENGTH, Alphabet
from ocrtrain.text.order import to_logical

_BEAM = 32
_FLOOR = math.exp(-20)
# What the next step may do: anything, only repeat the code, anything but repeat it.
_FREE, _MUST_REPEAT, _MUST_MOVE = range(3)
# The columns of a path.
_NODE, _CODE, _DUTY, _PARENT, _SYMBOL = range(5)
_NO_SYMBOL, _REPEAT = -1, -2


class Decoded(NamedTuple):
    symbol: int
    first_step: int
    last_step: int
    confidence: float


class _CodeTree(NamedTuple):
    """Both are (nodes, classes), and -1 where there is none. Node 0 lies between symbols."""

    children: Integers  # the node that a code leads to
    symbols: Integers  # the symbol that a code completes


class _Path(NamedTuple):
    """The last step of a path. As a row of `_Beam.paths` it has its fields in this order."""

    node: int
    code: int
    duty: int
    parent: int  # its path's place in the beam of the step before
    symbol: int


class _Beam(NamedTuple):
    """The best paths up to one step."""

    paths: Integers  # (_BEAM, 5)
    scores: Floats  # (_BEAM,): log probabilities


def spell_codes(alphabet: Alphabet, codes: Sequence[int]) -> str:
    """The logical text of codes that may not be legal; those that are not become U+FFFD."""
    symbols = {alphabet.codes[number]: symbol for number, symbol in alphabet.readable.items()}
    text, start = "", 0
    while start < len(codes):
        ends = range(start + MAX_CODE_LENGTH, start, -1)
        end = next((end for end in ends if tuple(codes[start:end]) in symbols), start + 1)
        text, start = text + symbols.get(tuple(codes[start:end]), "\ufffd"), end
    return to_logical(text)


class Decoder:
    def __init__(self, alphabet: Alphabet) -> None:
        """Lays the codes out as a tree, so that only legal sequences can be read."""
        nodes: dict[tuple[int, ...], int] = {(): 0}
        for code in (alphabet.codes[number] for number in alphabet.readable):
            for length in range(1, len(code)):
                nodes.setdefault(code[:length], len(nodes))
        self._null = alphabet.null
        children, symbols = np.full((2, len(nodes), alphabet.classes), -1, np.int64)
        for prefix, node in list(nodes.items())[1:]:
            children[nodes[prefix[:-1]], prefix[-1]] = node
        for number in alphabet.readable:
            *start, last = alphabet.codes[number]
            symbols[nodes[tuple(start)], last] = number
        self._tree = _CodeTree(children, symbols)

    def decode(self, probabilities: Floats) -> list[Decoded]:
        """The symbols from left to right."""
        path = _search(probabilities, self._tree, self._null)
        steps = np.flatnonzero(path[:, _CODE] != self._null)
        chances = probabilities[steps, path[steps, _CODE]].tolist()
        result: list[Decoded] = []
        peaks: list[float] = []  # of each code of the symbol in hand
        first, symbol = 0, _NO_SYMBOL
        for step, event, chance in zip(
            steps.tolist(), path[steps, _SYMBOL].tolist(), chances, strict=True
        ):
            if event == _REPEAT:
                peaks[-1] = max(peaks[-1], chance)
                if symbol >= 0:
                    result.pop()
            else:
                if symbol >= 0 or not peaks:
                    first, peaks = step, []
                peaks.append(chance)
                symbol = event
            if symbol >= 0:
                result.append(Decoded(symbol, first, step, min(peaks)))
        return result


@kernel_if_possible
def _offer(beam: _Beam, count: int, path: _Path, before: float, chance: float) -> int:
    """Add a path to one step's beam, unless a better one has its place. Returns the new count."""
    paths, scores = beam
    score, slot = before + math.log(chance if chance > _FLOOR else _FLOOR), count
    for i in range(count):
        same_place = paths[i, _NODE] == path.node and paths[i, _CODE] == path.code
        if same_place and paths[i, _DUTY] == path.duty:
            slot = i
    if slot == _BEAM:
        slot = 0
        for i in range(count):
            slot = i if scores[i] < scores[slot] else slot
    if slot == count or score > scores[slot]:
        scores[slot] = score
        for column in range(5):
            paths[slot, column] = path[column]
    return max(count, slot + 1)


@kernel_if_possible
def _rank(chances: Floats, null: int, candidates: Integers, count: int) -> int:
    """Fill `candidates` with the `count` likeliest codes, then the null. Returns how many."""
    filled = 0
    for code in range(len(chances)):
        if filled < count or chances[code] > chances[candidates[count - 1]]:
            place, filled = min(filled, count - 1), min(filled + 1, count)
            while place and chances[code] > chances[candidates[place - 1]]:
                candidates[place] = candidates[place - 1]
                place -= 1
            candidates[place] = code
    candidates[filled] = null
    return filled + 1


@kernel_if_possible
def _extend(
    beam: _Beam,
    count: int,
    earlier: _Beam,
    parent: int,
    chances: Floats,
    options: Integers,
    tree: _CodeTree,
) -> int:
    """Offer every legal way on from one `earlier` path. The last of the `options` is the null."""
    path, before, null = earlier.paths[parent], earlier.scores[parent], options[-1]
    node, last, duty = path[_NODE], path[_CODE], path[_DUTY]
    for code in options:
        alone, shared = chances[code], chances[code] + chances[null]
        if code == null:
            if duty != _MUST_REPEAT:
                step = _Path(node, code, _FREE, parent, _NO_SYMBOL)
                count = _offer(beam, count, step, before, alone)
        elif code == last:
            if duty != _MUST_MOVE:
                step = _Path(node, code, _FREE, parent, _REPEAT)
                count = _offer(beam, count, step, before, alone)
            if duty == _FREE:
                step = _Path(node, code, _MUST_MOVE, parent, _REPEAT)
                count = _offer(beam, count, step, before, shared)
        elif duty != _MUST_REPEAT:
            if duty == _FREE and last != null and last in (options[0], options[1]):
                shared += chances[last]
            # A code may both end one symbol and start a longer one.
            ending, going_on = tree.symbols[node, code], tree.children[node, code]
            for target, symbol in ((0, ending), (going_on, _NO_SYMBOL)):
                if target > 0 or symbol >= 0:
                    step = _Path(target, code, _FREE, parent, symbol)
                    count = _offer(beam, count, step, before, alone)
                    step = _Path(target, code, _MUST_REPEAT, parent, symbol)
                    count = _offer(beam, count, step, before, shared)
    return count


@kernel_if_possible
def _search(probabilities: Floats, tree: _CodeTree, null: int) -> Integers:
    """From (steps, classes) to the best path, (steps, 5)."""
    steps = len(probabilities)
    paths, scores = np.zeros((steps + 1, _BEAM, 5), np.int64), np.zeros((steps + 1, _BEAM))
    paths[0, 0, _CODE], alive = null, 1
    candidates = np.zeros(3, np.int64)
    for t in range(steps):
        earlier, beam = _Beam(paths[t], scores[t]), _Beam(paths[t + 1], scores[t + 1])
        chances, count = probabilities[t], 0
        options = candidates[: _rank(chances, null, candidates, 2)]
        for parent in range(alive):
            count = _extend(beam, count, earlier, parent, chances, options, tree)
        alive = count
    best, best_score = 0, -np.inf
    for i in range(alive):
        finished = paths[steps, i, _NODE] == 0 and paths[steps, i, _DUTY] != _MUST_REPEAT
        score = scores[steps, i] - (0.0 if finished else 1e6)
        if score > best_score:
            best, best_score = i, score
    result = np.empty((steps, 5), np.int64)
    for t in range(steps, 0, -1):
        for column in range(5):
            result[t - 1, column] = paths[t, best, column]
        best = paths[t, best, _PARENT]
    return result
