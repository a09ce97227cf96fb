"""The words of the corpus in lower case, with what is known of each as rows of arrays."""

from collections.abc import Iterable
from functools import cached_property
from itertools import repeat

import numpy as np
import polars as pl

from morphgold.decompose.chains.contexts import Contexts
from morphgold.decompose.chains.network import Cues, Rows

MOST_WORDS = 150_000
ABSENT = -1
"""The row of a word that the corpus lacks. Every array ends in a row of zeros for it."""

_MOST_SCALE = 3  # In a tiny corpus, one occurrence is not a high frequency.
_WELL_SEEN = 30
_TINY, _TINY_WEIGHT = 1000, 10


class Vocabulary:
    """`table` has `word, count, capitalised`, commonest first."""

    def __init__(self, table: pl.DataFrame, contexts: Contexts) -> None:
        table = table.head(MOST_WORDS)
        self.words: list[str] = table["word"].to_list()
        self.rows = dict(zip(self.words, range(len(table)), strict=True))
        self.counts = np.append(table["count"].to_numpy(), 0).astype(np.float64)
        self.scale = min(_MOST_SCALE, 1e6 / (self.counts.sum() + 1))
        self.frequency = np.log1p(self.scale * self.counts)
        """The log of how often it occurs in a million words."""
        self.is_tiny = len(table) < _TINY
        self.weight = np.log1p(self.scale * self.counts * (_TINY_WEIGHT if self.is_tiny else 1))
        """As evidence for a sister. In a tiny corpus, a sister is unlikely to occur by chance."""
        self.seen = np.log1p(self.counts.clip(None, _WELL_SEEN))
        self.capitalised = np.append(table["capitalised"].to_numpy(), 0)
        self.topic, self.use, self.name = contexts.padded(len(table) + 1)
        self._has_contexts = len(contexts.name) > 0

    @cached_property
    def cues(self) -> Cues:
        """What kind of corpus this is, which says how much an absence or a count means."""
        return {
            "constant": 1,
            "has_contexts": self._has_contexts,
            "is_word_list": self.counts[:-1].min(initial=np.inf) == self.counts.max(),
            "smallness": np.log(30_000 / np.clip(len(self.words), 2000, 30_000)),
        }


def rows_of(rows: dict[str, int], texts: Iterable[str]) -> Rows:
    return np.fromiter(map(rows.get, texts, repeat(ABSENT)), np.intp)
