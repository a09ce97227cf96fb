"""Encoding a corpus. Text repeats itself, so each distinct word goes through the tokenizer once.

The bytes are cut into units only where ASCII alone shows that a pretoken ends. A unit's ids are
then the tokenizer's own, whatever version of Unicode it knows.
"""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from morphgold.errors import MorphgoldError
from morphgold.files import atomic_file
from morphgold.tokenizers.base import Tokenizer, check_text

Bytes = NDArray[np.uint8]
Ints = NDArray[np.integer[Any]]

_END = b"\xff"  # No UTF-8 has it, so it can stand for the end of a document.
_MOST_UNITS = 1 << 21
_MOST_BYTES = 1 << 26
_BATCH = 20_000

_OTHER, _LETTER, _DIGIT, _SIGN, _SPACE, _ALONE = range(6)
_CLASSES = np.zeros(256, np.uint8)
_CLASSES[0x21:0x7F] = _SIGN
_CLASSES[[*range(0x41, 0x5B), *range(0x61, 0x7B)]] = _LETTER
_CLASSES[0x30:0x3A] = _DIGIT
_CLASSES[0x20] = _SPACE
_CLASSES[[0x09, 0x0A, _END[0]]] = _ALONE
_CUTS = np.zeros((6, 6), np.bool_)
_CUTS[_LETTER:_SPACE, _LETTER:_SPACE] = ~np.eye(3, dtype=np.bool_)
_CUTS[:, _SPACE] = _CUTS[:, _ALONE] = _CUTS[_ALONE, :] = True


class _Units(NamedTuple):
    """A hash table of byte strings, which lie end to end in `arena`."""

    slots: Ints
    ends: Ints
    arena: Bytes


@njit(cache=True, nogil=True)
def _unit_ends(data: Bytes, classes: Bytes, cuts: NDArray[np.bool_]) -> Ints:
    ends, count = np.empty(len(data), np.int32), 0
    for place in range(1, len(data)):
        ends[count] = place
        count += cuts[classes[data[place - 1]], classes[data[place]]]
    ends[count] = len(data)
    return ends[: count + 1]


@njit(cache=True, nogil=True)
def _number(data: Bytes, ends: Ints, units: _Units, known: int) -> tuple[Ints, int]:
    """Each unit's number, from 1. New units are added. Returns how many there then are."""
    numbers, mask, start = np.empty(len(ends), np.int32), len(units.slots) - 1, 0
    for n in range(len(ends)):
        size, state = ends[n] - start, np.uint64(0)
        for place in range(start, ends[n]):
            state = (state + np.uint64(data[place]) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(state >> np.uint64(32)) & mask
        while units.slots[slot]:
            number = units.slots[slot]
            first, same = units.ends[number - 1], 0
            if units.ends[number] - first == size:
                while same < size and units.arena[first + same] == data[start + same]:
                    same += 1
                if same == size:
                    break
            slot = (slot + 1) & mask
        if not units.slots[slot]:
            units.arena[units.ends[known] : units.ends[known] + size] = data[start : ends[n]]
            units.ends[known + 1] = units.ends[known] + size
            known += 1
            units.slots[slot] = known
        numbers[n], start = units.slots[slot], ends[n]
    return numbers, known


@njit(cache=True, nogil=True)
def _gather(numbers: Ints, ids: Ints, ends: Ints) -> Ints:
    total = 0
    for number in numbers:
        total += ends[number] - ends[number - 1]
    found, place = np.empty(total, ids.dtype), 0
    for number in numbers:
        for source in range(ends[number - 1], ends[number]):
            found[place] = ids[source]
            place += 1
    return found


def id_type(tokenizer: Tokenizer) -> np.dtype[Any]:
    return np.dtype("<u2" if tokenizer.vocab_size <= 1 << 16 else "<u4")


class BulkEncoder:
    """What it remembers is bounded: when that is full, it starts again."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        if (end := tokenizer.end_of_text) is None:
            raise MorphgoldError("this tokenizer has no token for the end of a text")
        self._tokenizer, self._end, self.dtype = tokenizer, end, id_type(tokenizer)
        self._forget(0, 0)

    def _forget(self, units: int, size: int) -> None:
        most = _MOST_UNITS + units
        self._units = _Units(
            np.zeros(1 << (most + most // 4).bit_length(), np.int32),
            np.zeros(most + 1, np.int32),
            np.zeros(_MOST_BYTES + size, np.uint8),
        )
        self._ids, self._ends = np.zeros(0, self.dtype), np.zeros(1, np.int64)

    def encode(self, texts: Sequence[str], *, closed: bool) -> Ints:
        """The ids of texts, one after another. If they are `closed`, each ends a document."""
        if not self._tokenizer.keeps_to_pretokens:
            ending = [self._end] * closed
            encoded = (ids + ending for ids in self._tokenizer.encode_batch(texts))
            return np.fromiter(chain.from_iterable(encoded), self.dtype)
        try:
            data = np.frombuffer(
                b"".join(text.encode() + _END * closed for text in texts), np.uint8
            )
        except UnicodeEncodeError as error:
            check_text(error.object)
        if not len(data):
            return self._ids[:0]
        ends, known = _unit_ends(data, _CLASSES, _CUTS), len(self._ends) - 1
        full = known + len(ends) >= len(self._units.ends)
        if full or self._units.ends[known] + len(data) > len(self._units.arena):
            self._forget(len(ends), len(data))
            known = 0
        numbers, count = _number(data, ends, self._units, known)
        for first in range(known, count, _BATCH):
            self._learn(first, min(count, first + _BATCH))
        return _gather(numbers, self._ids, self._ends)

    def _learn(self, first: int, last: int) -> None:
        ends = self._units.ends[first : last + 1]
        data, places = self._units.arena[ends[0] : ends[-1]].tobytes(), (ends - ends[0]).tolist()
        units = [data[i:j] for i, j in pairwise(places)]
        encoded = self._tokenizer.encode_batch([unit.decode(errors="ignore") for unit in units])
        if _END in units:
            encoded[units.index(_END)] = [self._end]
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        self._ends = np.concatenate((self._ends, self._ends[-1] + sizes.cumsum()))
        self._ids = np.concatenate(
            (self._ids, np.fromiter(chain.from_iterable(encoded), self.dtype))
        )


def write_ids(path: Path, parts: Iterable[Ints], dtype: np.dtype[Any]) -> int:
    """A `.npy` file, or the bare numbers if the name ends in `.bin`. Returns how many there are."""
    count = 0
    with atomic_file(path) as draft, draft.open("wb") as file:

        def header() -> None:  # NumPy leaves room in it for any length.
            if path.suffix != ".bin":
                described = {"descr": dtype.str, "fortran_order": False, "shape": (count,)}
                file.seek(0)
                np.lib.format.write_array_header_1_0(file, described)

        header()
        for part in parts:
            file.write(part.astype(dtype, copy=False).tobytes())
            count += len(part)
        header()
    return count
