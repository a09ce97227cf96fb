"""Sums by hash, which are looked up an array of hashes at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from morphgold.decompose.induction.gaps import Floats, Ints


@dataclass(frozen=True)
class Sums:
    keys: Ints
    """In order. The last is the largest there can be, and its row is for missing keys."""
    rows: Floats

    @classmethod
    def of(cls, keys: Ints, columns: Sequence[NDArray[Any]], least: int = 1) -> Self:
        """The sum of each column for each key that occurs at least `least` times."""
        distinct, group, times = np.unique(keys, return_inverse=True, return_counts=True)
        sums = np.column_stack([np.bincount(group, column, len(distinct)) for column in columns])
        rows = np.vstack([sums[times >= least], np.zeros(len(columns))]).astype(np.float32)
        return cls(np.append(distinct[times >= least], np.iinfo(np.int64).max), rows)

    @cached_property
    def _buckets(self) -> tuple[int, Ints]:
        """Hashes are spread evenly, so a key's first bits say where to start looking for it."""
        bits = len(self.keys).bit_length() + 1
        shift = 64 - bits
        sizes = np.bincount((self.keys >> shift) + (1 << bits - 1), minlength=1 << bits)
        return shift, np.cumsum(sizes) - sizes

    def __getitem__(self, keys: Ints) -> Floats:
        """A row for each key."""
        shift, firsts = self._buckets
        places = firsts.take((keys >> shift) + len(firsts) // 2)
        behind = np.flatnonzero(self.keys.take(places) < keys)
        while len(behind):
            places[behind] += 1
            behind = behind[self.keys[places[behind]] < keys[behind]]
        return self.rows.take(np.where(self.keys.take(places) == keys, places, -1), axis=0)

    def parts(self, name: str) -> dict[str, Any]:
        return {f"{name}/keys": self.keys, f"{name}/rows": self.rows}

    @classmethod
    def from_parts(cls, parts: dict[str, Any], name: str) -> Self:
        return cls(parts[f"{name}/keys"], parts[f"{name}/rows"])
