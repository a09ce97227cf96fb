"""Strings as arrays and hashes, and tables of counts by hash, for compiled code.

The hash is a polynomial, so that of any substring, or of two strings joined, takes constant time.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold.compiled.caching import kernel, leaf

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

_BASE = 0x5851F42D4C957F2D
_SCRAMBLE = 0x2545F4914F6CDD1D
POWERS = np.cumprod(np.array([1, *[_BASE] * 1024], np.int64))


class Strings(NamedTuple):
    """String `i` is `chars[offsets[i]:offsets[i + 1]]`."""

    chars: Ints
    offsets: Ints

    @classmethod
    def of(cls, strings: Sequence[str] | pl.Series) -> "Strings":
        texts = pl.Series(strings, dtype=pl.String)
        chars = np.frombuffer(texts.str.join().item().encode("utf-32-le"), np.uint32)
        ends = np.cumsum(texts.str.len_chars().to_numpy(), dtype=np.int64)
        return cls(chars.astype(np.int64), np.concatenate(([0], ends)))


class HashTable(NamedTuple):
    """Open addressing. A key of 0 marks a free slot, whose values stay 0."""

    keys: Ints
    values: Floats

    @classmethod
    def of(
        cls, keys: Ints, amounts: Floats, columns: Ints | None = None, width: int = 1
    ) -> "HashTable":
        """Sums amounts by key into column 0, and into the given column as well."""
        size = 1 << int(1.5 * pl.Series(keys).approx_n_unique() + 2).bit_length()  # type: ignore[operator]
        table = cls(np.zeros(size, np.int64), np.zeros((size, width), np.float32))
        _fill(table, keys, amounts, np.zeros_like(keys) if columns is None else columns)
        return table


@leaf
def mix(a: int, b: int) -> int:
    mixed = (a ^ (a >> 29)) * _SCRAMBLE + b
    return (mixed ^ (mixed >> 32)) * _BASE


@leaf
def slot(keys: Ints, key: int) -> int:
    place = (key >> 24) & (len(keys) - 1)
    while keys[place] != key and keys[place] != 0:
        place = (place + 1) & (len(keys) - 1)
    return place


@leaf
def substring(prefixes: Ints, start: int, end: int) -> int:
    return int(prefixes[end] - prefixes[start] * POWERS[end - start])


@kernel
def prefix_hashes(chars: Ints) -> Ints:
    prefixes = np.zeros(len(chars) + 1, np.int64)
    for i in range(len(chars)):
        prefixes[i + 1] = prefixes[i] * _BASE + chars[i]
    return prefixes


@kernel
def _fill(table: HashTable, keys: Ints, amounts: Floats, columns: Ints) -> None:
    for i in range(len(keys)):
        place = slot(table.keys, keys[i])
        table.keys[place] = keys[i]
        table.values[place, 0] += amounts[i]
        if columns[i]:
            table.values[place, columns[i]] += amounts[i]


@kernel
def slots(table: HashTable, keys: Ints) -> Ints:
    places = np.empty_like(keys)
    for i in range(len(keys)):
        places[i] = slot(table.keys, keys[i])
    return places


@kernel
def _hashes(strings: Strings) -> Ints:
    hashed = np.zeros(len(strings.offsets) - 1, np.int64)
    for i in range(len(hashed)):
        for char in strings.chars[strings.offsets[i] : strings.offsets[i + 1]]:
            hashed[i] = hashed[i] * _BASE + char
    return hashed


def hashes(strings: Sequence[str] | pl.Series) -> Ints:
    return _hashes(Strings.of(strings))


@kernel
def salted(kind: int, plain: Ints) -> Ints:
    """Keys that keep the kinds of string in one table apart."""
    keys = np.empty_like(plain)
    for i in range(len(plain)):
        keys[i] = mix(kind, plain[i])
    return keys


@kernel
def edge_hashes(strings: Strings) -> tuple[Ints, Ints]:
    """The hashes of every beginning and of every end of the strings."""
    beginnings, ends = np.empty_like(strings.chars), np.empty_like(strings.chars)
    for i in range(len(strings.offsets) - 1):
        start, length = strings.offsets[i], strings.offsets[i + 1] - strings.offsets[i]
        prefixes = prefix_hashes(strings.chars[start : start + length])
        for cut in range(length):
            beginnings[start + cut] = prefixes[cut + 1]
            ends[start + cut] = substring(prefixes, cut, length)
    return beginnings, ends
