"""Numbers by text, looked up a column at a time."""

import numpy as np
import polars as pl

from morphgold.decompose.kernels.hashing import HashTable, Ints, slots
from morphgold.decompose.paths import FOLDS


class FoldCounts:
    """Counts by key. A word in training sees them without its own fold.

    Leaving out only the word itself would give its label away: the true path's counts would be
    lower by exactly one than the same counts are elsewhere.
    """

    def __init__(self, texts: pl.Series, folds: pl.Series) -> None:
        ones = np.ones(len(texts), np.float32)
        self._table = HashTable.of(_keys(texts), ones, folds.to_numpy().copy(), FOLDS + 1)

    def of(self, texts: pl.Series, folds: Ints) -> pl.Series:
        values, places = self._table.values, slots(self._table, _keys(texts))
        return pl.Series(values[places, 0] - values[places, folds] * (folds > 0))


class Values:
    """A number for each text, and 0 for any other."""

    def __init__(self, texts: pl.Series, values: pl.Series) -> None:
        self._table = HashTable.of(_keys(texts), values.to_numpy().astype(np.float32))

    def of(self, texts: pl.Series) -> pl.Series:
        return pl.Series(self._table.values[slots(self._table, _keys(texts)), 0])


def _keys(texts: pl.Series) -> Ints:
    """Polars' hashes change between its versions, so these tables are rebuilt and never saved."""
    return texts.hash().to_numpy().astype(np.int64) | 1
