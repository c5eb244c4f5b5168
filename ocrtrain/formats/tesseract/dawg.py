"""A dawg: a dictionary as a graph whose edges carry unichar ids.

With k the bit length of the unicharset's size, an edge holds, from its low end: k bits of id,
the three flags below, and the index of the first edge of the node that it leads to (0: none).
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ocrtrain.arrays import Integers
from ocrtrain.errors import FormatError
from ocrtrain.formats.binary import COPY_AGAIN, ByteReader, Int16, Int32, Writer

Word = tuple[int, ...]

MAX_WORDS = 20_000_000
_MAX_WORD_LENGTH = 1000
_MAGIC = 42
_LAST_EDGE, _WORD_END = 1, 4


class _DawgHeader(NamedTuple):
    magic: Int16
    symbol_count: Int32


class _Edge(NamedTuple):
    symbol: int
    ends_word: bool
    next_node: int


class _CopiedEdge(NamedTuple):
    symbol: int
    ends_word: bool
    old_target: int
    # If it leads to a copied node in place of `old_target`, that node's number; otherwise 0.
    copy: int = 0


def looks_like_dawg(start: bytes) -> bool:
    return start[:2] in (b"\x2a\0", b"\0\x2a")


@dataclass(frozen=True, eq=False)
class Dawg:
    symbol_count: int
    ids: Integers
    flags: Integers
    targets: Integers

    def to_bytes(self, order: str = "<") -> bytes:
        bits, writer = self.symbol_count.bit_length(), Writer(order)
        writer.fields(_DawgHeader(_MAGIC, self.symbol_count))
        writer.vector("u8", self.ids | self.flags << bits | self.targets << bits + 3)
        return writer.result()

    def renumbered(self, new_ids: Sequence[int], symbol_count: int) -> "Dawg":
        """The same words under another unicharset, which has all of this one's symbols."""
        ids, last = np.asarray(new_ids, np.int64)[self.ids], self.flags & _LAST_EDGE
        # Tesseract searches a node by id, so each node's edges are sorted again.
        order = np.lexsort((ids, np.cumsum(last) - last))
        flags = self.flags[order] & ~_LAST_EDGE | last
        return Dawg(symbol_count, ids[order], flags, self.targets[order])

    def with_words(self, words: Iterable[Word]) -> "Dawg":
        """This dawg with more words. Only the nodes along those are copied, which is quick.

        The copies are stored first, since the root must be at index 0. All old edges follow.
        """
        ids, flags, targets = self.ids.tolist(), self.flags.tolist(), self.targets.tolist()
        # For each copied node: the old one's first edge, if any, and the ends of the new words.
        pending: list[tuple[int | None, list[Word]]] = [(0, list(words))]
        nodes: list[list[_CopiedEdge]] = []
        for position, endings in pending:
            node = {}
            while position is not None:
                ends_word = bool(flags[position] & _WORD_END)
                node[ids[position]] = _CopiedEdge(ids[position], ends_word, targets[position])
                position = None if flags[position] & _LAST_EDGE else position + 1
            for symbol, group in itertools.groupby(sorted(endings), key=lambda word: word[0]):
                rests = [word[1:] for word in group]
                edge = node.get(symbol, _CopiedEdge(symbol, ends_word=False, old_target=0))
                edge = edge._replace(ends_word=edge.ends_word or () in rests)
                if longer := list(filter(None, rests)):
                    edge = edge._replace(copy=len(pending))
                    pending.append((edge.old_target or None, longer))
                node[symbol] = edge
            nodes.append(sorted(node.values()))
        sizes = np.array([len(node) for node in nodes])
        new_ids, ends, old_targets, copies = np.array(list(itertools.chain(*nodes)), np.int64).T
        new_flags = ends * _WORD_END
        new_flags[np.cumsum(sizes) - 1] |= _LAST_EDGE
        moved = np.concatenate([old_targets, self.targets])
        moved[moved > 0] += len(new_ids)
        moved[np.flatnonzero(copies)] = (np.cumsum(sizes) - sizes)[copies[copies > 0]]
        return Dawg(
            symbol_count=self.symbol_count,
            ids=np.concatenate([new_ids, self.ids]),
            flags=np.concatenate([new_flags, self.flags]),
            targets=moved,
        )

    def has(self, word: Sequence[int]) -> bool:
        edge, ends_word = 0, False
        for place, symbol in enumerate(word):
            if place and not (edge := self.targets.item(edge)):
                return False
            while self.ids.item(edge) != symbol:
                if self.flags.item(edge) & _LAST_EDGE:
                    return False
                edge += 1
            ends_word = bool(self.flags.item(edge) & _WORD_END)
        return ends_word

    def words(self, name: object) -> Iterator[Word]:
        ids, flags, targets = self.ids.tolist(), self.flags.tolist(), self.targets.tolist()
        pending: list[tuple[int, Word]] = [(0, ())]
        for _ in range(10 * MAX_WORDS):
            if not pending:
                return
            edge, prefix = pending.pop()
            word = (*prefix, ids[edge])
            if len(word) > min(_MAX_WORD_LENGTH, len(ids)):
                break
            if flags[edge] & _WORD_END:
                yield word
            if not flags[edge] & _LAST_EDGE:
                pending.append((edge + 1, prefix))
            if targets[edge]:
                pending.append((targets[edge], word))
        raise FormatError(f"{name}: the dictionary is damaged: its words never end. {COPY_AGAIN}")


def parse_dawg(data: bytes, name: object) -> Dawg:
    reader = ByteReader(data, name, ">" if data[:2] == b"\0\x2a" else "<")
    magic, symbol_count = reader.fields(_DawgHeader, "the dictionary's header")
    if magic != _MAGIC or symbol_count < 1:
        reader.fail("it is not a dawg")
    edges = reader.vector("i8", "the dictionary's edges").astype(np.int64)
    reader.expect_end()
    bits = symbol_count.bit_length()
    dawg = Dawg(symbol_count, edges & (1 << bits) - 1, edges >> bits & 7, edges >> bits + 3)
    if not len(edges) or edges.min() < 0 or not dawg.flags[-1] & _LAST_EDGE:
        reader.fail("the dictionary is damaged: its last node does not end")
    if dawg.ids.max() >= symbol_count or dawg.targets.max() >= len(edges):
        reader.fail("the dictionary is damaged: an edge leads outside it")
    return dawg


def build_dawg(words: Iterable[Word], symbol_count: int) -> Dawg:
    """The smallest graph that spells `words`, of which there is at least one."""
    nodes: dict[tuple[_Edge, ...], int] = {(): 0}
    # Sorted words share their start with the one before. Nodes past that start are complete, and
    # equal ones are stored once.
    path: list[list[_Edge]] = [[]]

    def close_from(depth: int) -> None:
        while len(path) > depth + 1:
            number = nodes.setdefault(tuple(path.pop()), len(nodes))
            edge = path[-1][-1]
            path[-1][-1] = _Edge(edge.symbol, edge.ends_word, number)

    for previous, word in itertools.pairwise([(), *sorted(set(words))]):
        shared = next((i for i, old in enumerate(previous) if old != word[i]), len(previous))
        close_from(shared)
        for position in range(shared, len(word)):
            path[-1].append(_Edge(word[position], position == len(word) - 1, next_node=0))
            path.append([])
    close_from(0)
    ordered = [tuple(path[0]), *list(nodes)[1:]]  # The root gets index 0.
    sizes = np.array([len(node) for node in ordered])
    ids, ends, following = np.array([edge for node in ordered for edge in node], np.int64).T
    flags = ends * _WORD_END
    flags[np.cumsum(sizes) - 1] |= _LAST_EDGE
    return Dawg(symbol_count, ids, flags, (np.cumsum(sizes) - sizes)[following])
