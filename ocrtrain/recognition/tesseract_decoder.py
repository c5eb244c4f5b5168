"""From a network's outputs to symbols, by Tesseract's rules but with no dictionary.

The search keeps the best path into each (place in a symbol's code, last code, obligation).
As in Tesseract, a step beside one where a code stands alone may count the null's probability
towards that code, so a letter that is spread thinly over two steps is not lost.

The reference is stock `tesseract`. Without numba the kernels run as plain Python.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.availability import inlined_if_possible, kernel_if_possible
from ocrtrain.recognition.decoding import CodeTree, Decoded
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.text.alphabet import Alphabet

_BEAM = 32
_FLOOR = math.exp(-20)
# What the next step may do: anything, only repeat the code, anything but repeat it.
_FREE, _MUST_REPEAT, _MUST_MOVE = range(3)
# The columns of a path.
_NODE, _CODE, _DUTY, _PARENT, _SYMBOL = range(5)
_NO_SYMBOL, _REPEAT = -1, -2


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


class TesseractDecoder:
    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet, self._tree = alphabet, CodeTree.of(alphabet)

    def decode(self, outputs: LineOutputs) -> list[Decoded]:
        found, peaks = _decode(outputs.codes, outputs.chances, self._tree, self.alphabet.null)
        return list(map(Decoded, *found.tolist(), peaks.tolist()))


@inlined_if_possible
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


@inlined_if_possible
def _extend(
    beam: _Beam,
    count: int,
    earlier: _Beam,
    parent: int,
    chances: Floats,
    options: NDArray[np.uint16],
    tree: CodeTree,
) -> int:
    """Offer every legal way on from one `earlier` path: by the two best codes, or by the null."""
    path, before, null = earlier.paths[parent], earlier.scores[parent], int(np.int64(options[-1]))
    node, last, duty = path[_NODE], path[_CODE], path[_DUTY]
    for place in (0, 1, len(options) - 1):
        code, alone, shared = (
            int(np.int64(options[place])),
            chances[place],
            chances[place] + chances[-1],
        )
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
            if duty == _FREE and last != null and last == options[1 - place]:
                shared += chances[1 - place]
            # A code may both end one symbol and start a longer one.
            ending, going_on = tree.symbols[node, code], tree.children[node, code]
            for target, symbol in ((0, ending), (going_on, _NO_SYMBOL)):
                if target > 0 or symbol >= 0:
                    step = _Path(target, code, _FREE, parent, symbol)
                    count = _offer(beam, count, step, before, alone)
                    step = _Path(target, code, _MUST_REPEAT, parent, symbol)
                    count = _offer(beam, count, step, before, shared)
    return count


@inlined_if_possible
def _read_off(
    path: Integers, codes: NDArray[np.uint16], chances: Floats, found: Integers, peaks: Floats
) -> int:
    """Fills the results of `_decode` from the best path, (steps, 5), and counts the symbols.

    A symbol's confidence is the least of the highest probabilities that its codes reach.
    """
    count, first, symbol, peak, earlier_peak = 0, -1, _NO_SYMBOL, 0.0, 1.0
    for step in range(len(path)):
        code, event = path[step, _CODE], path[step, _SYMBOL]
        if code == codes[step, -1]:  # the null
            continue
        chance = float(chances[step, 0 if code == codes[step, 0] else 1])
        if event == _REPEAT:
            peak, count = max(peak, chance), count - (symbol >= 0)
        elif symbol >= 0 or first < 0:
            first, symbol, peak, earlier_peak = step, event, chance, math.inf
        else:
            symbol, peak, earlier_peak = event, chance, min(earlier_peak, peak)
        if symbol >= 0:
            found[0, count], found[1, count], found[2, count] = symbol, first, step
            peaks[count], count = min(earlier_peak, peak), count + 1
    return count


@kernel_if_possible
def _decode(
    codes: NDArray[np.uint16], chances: Floats, tree: CodeTree, null: int
) -> tuple[Integers, Floats]:
    """The first three fields of each `Decoded`, (3, symbols), and their confidences."""
    steps = len(codes)
    paths, scores = np.zeros((steps + 1, _BEAM, 5), np.int64), np.zeros((steps + 1, _BEAM))
    paths[0, 0, _CODE], alive = null, 1
    for t in range(steps):
        earlier, beam = _Beam(paths[t], scores[t]), _Beam(paths[t + 1], scores[t + 1])
        count = 0
        for parent in range(alive):
            count = _extend(beam, count, earlier, parent, chances[t], codes[t], tree)
        alive = count
    best, best_score = 0, -np.inf
    for i in range(alive):
        finished = paths[steps, i, _NODE] == 0 and paths[steps, i, _DUTY] != _MUST_REPEAT
        score = scores[steps, i] - (0.0 if finished else 1e6)
        if score > best_score:
            best, best_score = i, score
    path = np.empty((steps, 5), np.int64)
    for t in range(steps, 0, -1):
        for column in range(5):
            path[t - 1, column] = paths[t, best, column]
        best = paths[t, best, _PARENT]
    found, peaks = np.empty((3, steps), np.int64), np.empty(steps, np.float32)
    count = _read_off(path, codes, chances, found, peaks)
    return found[:, :count], peaks[:count]
