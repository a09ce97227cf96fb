"""What the corpus says of a stem, and of a piece of one: whether it recurs, and how it combines."""

from bisect import bisect_left
from collections.abc import Collection
from enum import StrEnum
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold.decompose.chains.contexts import cosines, pooled
from morphgold.decompose.chains.network import Floats
from morphgold.decompose.chains.spelling import Spelling
from morphgold.decompose.chains.vocabulary import Vocabulary, rows_of

LONGEST_PIECE = 14
_SHORTEST_BASE = 2
_CAUTION = 4  # So many stems that speak against a piece are assumed before any is seen.
_SMALL = 10_000
_INFLECTED = 0.05
_LAST = "\U0010ffff"


class Side(StrEnum):
    HEAD = "head"
    TAIL = "tail"


def may_be_base(form: str) -> bool:
    return len(form) > 1 and form[0].isalpha()


class Edges:
    """Counts the words that begin, or that end, with a piece."""

    def __init__(self, words: Collection[str]) -> None:
        self._forward, self._backward = sorted(words), sorted(word[::-1] for word in words)
        self.count = lru_cache(maxsize=1 << 16)(self._count)

    def _count(self, side: Side, piece: str) -> int:
        words, text = (self._forward, piece) if side is Side.HEAD else (self._backward, piece[::-1])
        return bisect_left(words, text + _LAST) - bisect_left(words, text)


Piece = tuple[Side, str]
"""An affix or a member of compounds, by its place and its surface."""


class Uses:
    """Of the stems that begin, or that end, with each piece. The arrays end in a row of zeros."""

    def __init__(self, table: pl.DataFrame, directions: Floats) -> None:
        self.table, self.directions = table, directions
        """`directions` say how the stems that have each piece are used."""
        self.rows = dict(zip(table["piece"].to_list(), range(len(table)), strict=True))
        self.stems = np.append(table["stems"], 0)
        """How many leave a stem without it, beyond chance."""
        self.share = np.append(table["share"], 0)
        """The same as a share of them."""
        self.spread = np.append(table["spread"], 0)
        """Their share of all stems."""
        self.coherence = np.append(table["coherence"], 0)
        """How near in meaning they are to what they leave."""


class Attested:
    """Words and restored stems share its rows.

    `read` has the likeliest `segments` and `root` of each word of the corpus.
    """

    def __init__(
        self,
        corpus: Vocabulary,
        read: pl.DataFrame,
        uses: dict[Side, Uses] | None = None,
        spelling: Spelling | None = None,
    ) -> None:
        self.read = read
        self._roots = roots = read["root"].to_list()
        self.corpus = corpus
        self.forms = list(dict.fromkeys([*corpus.words, *roots]))
        self.rows = dict(zip(self.forms, range(len(self.forms)), strict=True))
        size, root = len(self.forms) + 1, rows_of(self.rows, roots)

        def widened(values: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.pad(values, (0, size - len(values)))

        counts, bare = corpus.counts[:-1], widened(corpus.counts)
        self.family_counts = np.bincount(root, counts, size)
        self.is_stem = self.family_counts > 0
        self.inflections = np.bincount(root, None, size)
        self.counts = np.maximum(self.family_counts, bare)
        self.frequency = widened(corpus.frequency)
        """Of the bare form."""
        self.family_frequency = np.log1p(corpus.scale * self.counts)
        self.capitalised = widened(corpus.capitalised)
        # A stem means what its forms mean, and an inflected word stands for itself as well.
        vectored = np.flatnonzero(corpus.use.any(axis=1))
        inflected = vectored[~self.is_stem[vectored]]
        rows, groups = np.append(vectored, inflected), np.append(root[vectored], inflected)
        weights = np.sqrt(counts[rows])
        self.topic = pooled(corpus.topic[rows], groups, weights, size)
        self.use = pooled(corpus.use[rows], groups, weights, size)
        total = np.bincount(groups, weights, size) + 1e-9
        self.name = np.bincount(groups, corpus.name[rows] * weights, size) / total
        self.uses = uses or {side: self._survey(side) for side in Side}
        self.spelling = spelling or Spelling.of(
            {s: self.inflections[self.rows[s]] for s in self.stems}
        )

    @cached_property
    def standing(self) -> dict[str, float]:
        """How readily each form is taken for a part of another. Inflected words seldom are."""
        weights = (self.counts * np.where(self.is_stem, 1, _INFLECTED))[:-1].tolist()
        return {form: n for form, n in zip(self.forms, weights, strict=True) if may_be_base(form)}

    def as_inflected(self, form: str) -> tuple[list[str], str] | None:
        """The segments and root of a word that is no stem itself, as `amazing` is."""
        row = self.rows.get(form)
        if row is None or self.is_stem[row]:
            return None
        return self.read["segments"][row].split(" "), self._roots[row]

    @cached_property
    def stems(self) -> list[str]:
        """Most stems that a large corpus has once are typos and names, and are left out."""
        least = 1 + (np.count_nonzero(self.family_counts > 1) > _SMALL)
        return [self.forms[row] for row in np.flatnonzero(self.family_counts >= least).tolist()]

    @cached_property
    def edges(self) -> Edges:
        return Edges(self.stems)

    def _survey(self, side: Side) -> Uses:
        stem, size = pl.col("stem"), pl.col("stem").str.len_chars()
        stems = pl.DataFrame(
            {"stem": pl.Series(self.stems, dtype=pl.String), "row": rows_of(self.rows, self.stems)}
        )
        cuts = pl.concat(
            stems.filter(size >= n + _SHORTEST_BASE).select(
                "row",
                piece=stem.str.head(n) if side is Side.HEAD else stem.str.tail(n),
                rest=stem.str.slice(n) if side is Side.HEAD else stem.str.head(-n),
            )
            for n in range(1, LONGEST_PIECE + 1)
        ).join(stems.select(rest="stem", base="row"), on="rest", how="left", maintain_order="left")
        cuts = cuts.with_columns(free=pl.col("base").is_not_null())
        # Most pairs of letters are words, so a short rest that is one shows little.
        cuts = cuts.with_columns(chance=pl.col("free").mean().over(pl.col("rest").str.len_chars()))
        pieces = cuts.group_by("piece").agg(pl.len(), pl.col("free", "chance").sum())
        # One stem is left out, so that none is evidence for itself.
        beyond = (pl.col("free") - pl.col("chance") - 1).clip(0).round(6)
        pieces = pieces.filter((beyond > 0) | (pl.col("len") > _CAUTION)).sort("piece")
        pieces = pieces.select(
            "piece",
            stems=beyond,
            share=(beyond / (pl.col("len") - pl.col("chance") + _CAUTION)).round(6),
            spread=pl.col("len") / len(stems),
        )
        numbered = pieces.select("piece").with_row_index()
        pairs = cuts.filter("free").join(numbered, on="piece", maintain_order="left")
        piece, row, base = (
            pairs[name].to_numpy().astype(np.intp) for name in ("index", "row", "base")
        )
        likeness, size_ = cosines(self.topic[row], self.topic[base]), len(pieces) + 1
        judged = np.bincount(piece, likeness != 0, size_) + _CAUTION
        coherence = (np.bincount(piece, likeness, size_) / judged)[:-1].round(4)
        # The direction of a few stems would only tell that a stem is one of them.
        weights = (likeness.clip(0) + 0.05) * (judged[piece] > 3 * _CAUTION)
        directions = pooled(self.use[row], piece, weights, size_)
        return Uses(pieces.with_columns(coherence=coherence), directions)
