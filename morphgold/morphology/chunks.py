"""Numbering the distinct chunks of a text, compiled. Text repeats itself, so slow work on a corpus
is done once for each.

The bytes are cut only where ASCII alone shows that a pretoken ends. A chunk's pretokens are then
those that it has in the text, under any version of Unicode.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.integer[Any]]

END = b"\xff"
"""No UTF-8 has it, so it can stand for the end of a document. It is a chunk by itself."""

_FIRST_SLOTS = 1 << 18
_MOST_CHUNKS = 1 << 21
_MOST_BYTES = 1 << 26

_OTHER, _LETTER, _DIGIT, _SIGN, _SPACE, _ALONE = range(6)
_CLASSES = np.zeros(256, np.uint8)
_CLASSES[0x21:0x7F] = _SIGN
_CLASSES[[*range(0x41, 0x5B), *range(0x61, 0x7B)]] = _LETTER
_CLASSES[0x30:0x3A] = _DIGIT
_CLASSES[0x20] = _SPACE
_CLASSES[[0x09, 0x0A, END[0]]] = _ALONE
_CUTS = np.zeros((6, 6), np.bool_)
_CUTS[_LETTER:_SPACE, _LETTER:_SPACE] = ~np.eye(3, dtype=np.bool_)
_CUTS[:, _SPACE] = _CUTS[:, _ALONE] = _CUTS[_ALONE, :] = True


class _Table(NamedTuple):
    """A hash table of byte strings, which lie end to end in `arena`."""

    slots: Ints
    ends: Ints
    arena: Bytes


@njit(cache=True, nogil=True)
def _chunk_ends(data: Bytes, classes: Bytes, cuts: NDArray[np.bool_]) -> Ints:
    ends, count = np.empty(len(data), np.int32), 0
    for place in range(1, len(data)):
        ends[count] = place
        count += cuts[classes[data[place - 1]], classes[data[place]]]
    ends[count] = len(data)
    return ends[: count + 1]


@njit(cache=True, nogil=True)
def _number(
    data: Bytes, ends: Ints, first: int, numbers: Ints, table: _Table, known: int
) -> tuple[int, int]:
    """Number the chunks from `first` on, and add the new ones, until the table is half full.

    Returns where it stopped, and how many chunks are then known.
    """
    mask = len(table.slots) - 1
    for n in range(first, len(ends)):
        start, state = ends[n - 1] if n else 0, np.uint64(0)
        size = ends[n] - start
        for place in range(start, ends[n]):
            state = (state + np.uint64(data[place]) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(state >> np.uint64(32)) & mask
        while table.slots[slot]:
            held, same = table.ends[table.slots[slot] - 1], 0
            if table.ends[table.slots[slot]] - held == size:
                while same < size and table.arena[held + same] == data[start + same]:
                    same += 1
                if same == size:
                    break
            slot = (slot + 1) & mask
        if not table.slots[slot]:
            if known + 1 == len(table.ends) or table.ends[known] + size > len(table.arena):
                return n, known
            for place in range(size):
                table.arena[table.ends[known] + place] = data[start + place]
            table.ends[known + 1] = table.ends[known] + size
            known += 1
            table.slots[slot] = known
        numbers[n] = table.slots[slot]
    return len(ends), known


def _empty(slots: int) -> _Table:
    return _Table(
        np.zeros(slots, np.int32), np.zeros(slots // 2, np.int32), np.empty(slots * 16, np.uint8)
    )


class Chunks:
    """What it remembers is bounded: when that is too much, it starts again from number 1."""

    def __init__(self) -> None:
        self._table, self.count = _empty(_FIRST_SLOTS), 0

    def number(self, text: bytes) -> tuple[Ints, int]:
        """The number of each chunk of some text, and how many of the numbers were given before."""
        if self.count > _MOST_CHUNKS or self._table.ends[self.count] > _MOST_BYTES:
            self._table, self.count = _empty(_FIRST_SLOTS), 0
        data, known, done = np.frombuffer(text, np.uint8), self.count, 0
        ends = _chunk_ends(data, _CLASSES, _CUTS)
        numbers = np.empty(len(ends), np.int32)
        while True:
            done, self.count = _number(data, ends, done, numbers, self._table, self.count)
            if done == len(ends):
                return numbers, known
            self._grow()

    def _grow(self) -> None:
        """A table that is no larger than it must be stays in the processor's cache."""
        old, self._table = self._table, _empty(2 * len(self._table.slots))
        old.arena.flags.writeable = False  # As text is, so that one compiled version serves both.
        _number(
            old.arena,
            old.ends[1 : self.count + 1],
            0,
            np.empty(self.count, np.int32),
            self._table,
            0,
        )

    def spelled(self, after: int = 0) -> pl.Series:
        """The bytes of the chunks past a number."""
        ends = self._table.ends[after : self.count + 1]
        buffers = [None, pa.py_buffer(ends), pa.py_buffer(self._table.arena)]
        return pl.Series(pa.Array.from_buffers(pa.binary(), len(ends) - 1, buffers))
