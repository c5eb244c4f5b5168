"""Decodes a line with the help of its book's language model, by a prefix beam search.

The language model only chooses among readings that the network finds possible, and has less say the
clearer the book is. So names, numbers and the printer's own errors stay as they are.

A hypothesis is a text so far, with the probability of all paths that spell it. Two that end in the
same characters have the same future, so the less likely one is dropped. How near it came says how
doubtful the characters are in which the two differ.
"""

import math
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocrtrain.arrays import Floats, Integers
from ocrtrain.compiled.availability import kernel_if_possible
from ocrtrain.language.book_language import HYPHEN, BookLanguage, Surroundings
from ocrtrain.language.ngrams import chance_of, log_chance_of, with_token
from ocrtrain.recognition.decoding import CodeTree, Decoded
from ocrtrain.recognition.outputs import LineOutputs
from ocrtrain.text.alphabet import Alphabet

_BEAM = 12
# A hypothesis that is this much less likely than the best is given up.
_HOPELESS = 1e-5
# How often a printer breaks a word without a hyphen, or the hyphen is not read.
_UNMARKED_BREAK = 0.05
# In percent: the doubts at which the language model has no say, and its full say.
DOUBT_OF_SURE_READER, _DOUBT_FOR_FULL_WEIGHT = 0.25, 0.7
_NONE, _HASH_MODULUS = -1, 2**46 - 21
# The columns of a hypothesis: its last mark, a hash of all its codes, its last code, its node in
# the code tree, and its context in the language model.
_MARK, _HASH, _CODE, _NODE, _CONTEXT = range(5)
# The columns of its probabilities: of the paths that end in a null, and in its last code.
_ON_NULL, _ON_CODE = range(2)
# The columns of a mark, which notes one code of a text. A mark that completes no symbol has _NONE.
_PARENT, _SYMBOL, _STEP = range(3)


class Influence(NamedTuple):
    """How much say the language model has. docs/adapting.md tells how these were chosen."""

    # The power to which its probabilities are raised.
    weight: float = 0.35
    # The probability of a character that is neither favoured nor held back.
    neutral: float = 0.1
    # No character counts as less likely than this, so that a rare one can still be read.
    floor: float = 1e-4
    # A code that the network finds less likely than this is not considered.
    least_seen: float = 0.003

    @staticmethod
    def at(doubt: float) -> "Influence":
        """For a book of whose characters the network alone doubts `doubt` percent.

        In a book that it reads surely, an odd word is more likely a misprint than a misreading.
        """
        share = np.interp(doubt, (DOUBT_OF_SURE_READER, _DOUBT_FOR_FULL_WEIGHT), (0, 1))
        return Influence(weight=float(share) * Influence().weight)


class LanguageDecoder:
    def __init__(
        self, alphabet: Alphabet, language: BookLanguage, influence: Influence | None = None
    ) -> None:
        self.alphabet, self.language = alphabet, language
        self._tree, self._influence = CodeTree.of(alphabet), influence or Influence()
        texts = {n: unicodedata.normalize("NFC", text) for n, text in alphabet.readable.items()}
        self._tokens = np.full((len(alphabet.symbols), max(map(len, texts.values()))), _NONE)
        for number, text in texts.items():
            self._tokens[number, : len(text)] = language.tokens(text)

    def for_line(self, line: int) -> "_LineDecoder":
        """`line` is its number among those that the language model was counted from."""
        setting = _Setting(
            self._tree, self._tokens, self._influence, self.language.surroundings(line)
        )
        return _LineDecoder(self.alphabet, setting)


class _Setting(NamedTuple):
    tree: CodeTree
    # (symbols, longest): each symbol's tokens, filled up with _NONE.
    tokens: Integers
    influence: Influence
    around: Surroundings


class _LineDecoder(NamedTuple):
    alphabet: Alphabet
    setting: _Setting

    def decode(self, outputs: LineOutputs) -> list[Decoded]:
        marks, doubts, mark = _search(outputs.codes, outputs.chances, self.setting)
        decoded: list[Decoded] = []
        while mark:
            parent, symbol, step = marks[mark].tolist()
            confidence = 1 / (1 + doubts.item(mark))
            if symbol != _NONE:
                decoded.append(Decoded(symbol, step, step, confidence))
            elif decoded:  # An earlier code of the same symbol.
                least = min(confidence, decoded[-1].confidence)
                decoded[-1] = decoded[-1]._replace(first_step=step, confidence=least)
            mark = parent
        return decoded[::-1]


@kernel_if_possible
def _with_symbol(setting: _Setting, context: int, symbol: int) -> tuple[int, float]:
    """The context after `symbol`, and the factor by which the language model favours it."""
    counts, influence, factor = setting.around.counts, setting.influence, 1.0
    for token in setting.tokens[symbol]:
        if token > HYPHEN:
            chance = chance_of(counts, setting.around.left_out, context, token)
            factor *= (max(chance, influence.floor) / influence.neutral) ** influence.weight
            context = with_token(counts, context, token)
    return context, factor


@kernel_if_possible
def _ending_factor(setting: _Setting, context: int, last_symbol: int) -> float:
    """By how well the next line goes on from this one, after a space or within a word."""
    counts, left_out, _, following, space = setting.around
    chance = math.exp(log_chance_of(counts, left_out, context, following))
    if space != HYPHEN and (last_symbol == _NONE or setting.tokens[last_symbol, 0] != HYPHEN):
        spaced = log_chance_of(counts, left_out, with_token(counts, context, space), following)
        chance *= _UNMARKED_BREAK
        chance += chance_of(counts, left_out, context, space) * math.exp(spaced)
    else:
        chance *= setting.influence.neutral
    return float(chance**setting.influence.weight)


@kernel_if_possible
def _note_rival(marks: Integers, doubts: Floats, winner: int, loser: int, odds: float) -> None:
    """Cast doubt on the winner's marks where the two texts differ."""
    after = winner
    while winner and loser and winner != loser and marks[winner, _SYMBOL] == marks[loser, _SYMBOL]:
        after, winner, loser = winner, marks[winner, _PARENT], marks[loser, _PARENT]
    is_noted = False
    # A mark has a higher number than its parent, so this ends at the last mark that both share.
    while winner != loser:
        if winner > loser:
            doubts[winner], is_noted = max(doubts[winner], odds), True
            winner = marks[winner, _PARENT]
        else:
            loser = marks[loser, _PARENT]
    if not is_noted:  # The loser has a character more.
        doubts[after] = max(doubts[after], odds)


@kernel_if_possible
def _keep_best(
    found: Integers,
    found_chances: Floats,
    beam: Integers,
    chances: Floats,
    marks: Integers,
    doubts: Floats,
) -> int:
    """Move the best of `found` into the beam, scaled so that the first has probability 1."""
    count, top = 0, 0.0
    while count < _BEAM:
        best, total = 0, 0.0
        for i in range(len(found)):
            if found_chances[i, _ON_NULL] + found_chances[i, _ON_CODE] > total:
                best, total = i, found_chances[i, _ON_NULL] + found_chances[i, _ON_CODE]
        top = max(top, total)
        if total <= _HOPELESS * top:
            break
        twin = _NONE
        for i in range(count):
            is_alike = (
                beam[i, _CONTEXT] == found[best, _CONTEXT] and beam[i, _NODE] == found[best, _NODE]
            )
            if is_alike and beam[i, _CODE] == found[best, _CODE]:
                twin = i
        if twin == _NONE:
            for column in range(5):
                beam[count, column] = found[best, column]
            for column in range(2):
                chances[count, column] = found_chances[best, column] / top
            count += 1
        else:
            odds = total / top / (chances[twin, _ON_NULL] + chances[twin, _ON_CODE])
            _note_rival(marks, doubts, beam[twin, _MARK], found[best, _MARK], odds)
        found_chances[best, _ON_NULL] = found_chances[best, _ON_CODE] = 0
    return count


@kernel_if_possible
def _search(
    codes: NDArray[np.uint16], seen: Floats, setting: _Setting
) -> tuple[Integers, Floats, int]:
    """All marks, the odds against each, and the last mark of the best text. Mark 0 is the start."""
    steps, kept = len(codes), codes.shape[1] - 1
    most = _BEAM * (1 + 2 * kept)
    marks, mark_count = np.empty((1 + steps * most, 3), np.int64), 1
    doubts = np.empty(len(marks))
    marks[0, _PARENT], marks[0, _SYMBOL], doubts[0] = 0, _NONE, 0
    beam, chances, count = np.zeros((_BEAM, 5), np.int64), np.zeros((_BEAM, 2)), 1
    beam[0, _CODE], beam[0, _CONTEXT], chances[0, _ON_NULL] = _NONE, setting.around.context, 1
    found, found_chances = np.zeros((most, 5), np.int64), np.zeros((most, 2))
    for t in range(steps):
        # Each text may stay as it is, through a null or through its last code again.
        for i in range(count):
            for column in range(5):
                found[i, column] = beam[i, column]
            total = chances[i, _ON_NULL] + chances[i, _ON_CODE]
            found_chances[i, _ON_NULL], found_chances[i, _ON_CODE] = (
                total * max(seen[t, kept], 1e-30),
                0,
            )
            for place in range(kept):
                if codes[t, place] == beam[i, _CODE]:
                    found_chances[i, _ON_CODE] = chances[i, _ON_CODE] * seen[t, place]
        found_count = count
        for place in range(kept):
            code = np.int64(codes[t, place])
            if code == codes[t, kept] or seen[t, place] < setting.influence.least_seen:
                continue
            for i in range(count):
                before = chances[i, _ON_NULL] + chances[i, _ON_CODE] * (code != beam[i, _CODE])
                # A code may both end one symbol and start a longer one.
                for goes_on in range(2):
                    symbol = _NONE if goes_on else setting.tree.symbols[beam[i, _NODE], code]
                    node = setting.tree.children[beam[i, _NODE], code] if goes_on else 0
                    if symbol == _NONE and node <= 0:
                        continue
                    context, factor = beam[i, _CONTEXT], 1.0
                    if symbol != _NONE:
                        context, factor = _with_symbol(setting, context, symbol)
                    name = (beam[i, _HASH] * 131_071 + 2 * code + goes_on + 1) % _HASH_MODULUS
                    slot = found_count
                    for other in range(count):
                        slot = other if found[other, _HASH] == name else slot
                    chance = before * seen[t, place] * factor
                    if slot == found_count:
                        found_count += 1
                        found_chances[slot, _ON_NULL] = found_chances[slot, _ON_CODE] = 0
                        found[slot, _HASH], found[slot, _CODE] = name, code
                        found[slot, _NODE], found[slot, _CONTEXT] = node, context
                        found[slot, _MARK], doubts[mark_count] = mark_count, 0
                        marks[mark_count, _PARENT] = beam[i, _MARK]
                        marks[mark_count, _SYMBOL] = symbol
                        mark_count += 1
                    # A character lies at the step that does most for it.
                    if chance >= found_chances[slot, _ON_NULL] + found_chances[slot, _ON_CODE]:
                        marks[found[slot, _MARK], _STEP] = t
                    found_chances[slot, _ON_CODE] += chance
        count = _keep_best(found[:found_count], found_chances, beam, chances, marks, doubts)
    best = 0
    for i in range(count):
        factor = _ending_factor(setting, beam[i, _CONTEXT], marks[beam[i, _MARK], _SYMBOL])
        is_whole = beam[i, _NODE] == 0
        chances[i, 0] = (
            (chances[i, _ON_NULL] + chances[i, _ON_CODE]) * factor * (1 if is_whole else 1e-9)
        )
        best = i if chances[i, 0] > chances[best, 0] else best
    for i in range(count):
        if i != best:
            _note_rival(
                marks, doubts, beam[best, _MARK], beam[i, _MARK], chances[i, 0] / chances[best, 0]
            )
    return marks, doubts, beam[best, _MARK]
