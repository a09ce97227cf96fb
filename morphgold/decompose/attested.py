"""What the corpus says of a piece of a stem: whether it stands alone, and how it combines."""

import math
from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

import polars as pl

LONGEST_PIECE = 14
_SHORTEST_BASE = 2
_MOST_SCALE = 3  # In a tiny corpus, one occurrence is not a high frequency.
_CAUTION = 4  # So many stems that speak against a piece are assumed before any is seen.


class Side(StrEnum):
    HEAD = "head"
    TAIL = "tail"


class Use(NamedTuple):
    """Of the stems that begin or end with a piece."""

    stems: float = 0.0
    """How many leave a stem without it, beyond chance."""
    share: float = 0.0
    """The same as a share of them."""
    spread: float = 0.0
    """Their share of all stems."""


UNUSED = Use()


class Attested:
    """`counts` are of restored stems, in all their forms, and `words` of bare words."""

    def __init__(self, counts: Mapping[str, int], words: Mapping[str, int]) -> None:
        self.counts, self._words = counts, words
        stems = pl.Series("stem", list(counts), pl.String)
        self.uses = {side: _uses(stems, side) for side in Side}
        letters = Counter("".join(counts))
        total = letters.total() + 1
        self._information = {letter: math.log(total / n) for letter, n in letters.items()}
        self._scale = min(_MOST_SCALE, 1e6 / (sum(counts.values()) + 1))

    def information(self, piece: str) -> float:
        """How unlikely its letters are to meet by chance. Unlike a length, it suits any script."""
        return sum(self._information.get(letter, 3.0) for letter in piece)

    def frequency(self, stem: str) -> float:
        """The log of how often it stands bare in a million words."""
        return math.log1p(self._scale * self._words.get(stem, 0))

    def family_frequency(self, stem: str) -> float:
        """The same for all its forms."""
        return max(self.frequency(stem), math.log1p(self._scale * self.counts.get(stem, 0)))


def _uses(stems: pl.Series, side: Side) -> dict[str, Use]:
    stem, frame = pl.col("stem"), stems.to_frame()
    size = stem.str.len_chars()
    cuts = pl.concat(
        frame.filter(size >= n + _SHORTEST_BASE).select(
            piece=stem.str.head(n) if side is Side.HEAD else stem.str.tail(n),
            rest=stem.str.slice(n) if side is Side.HEAD else stem.str.head(-n),
        )
        for n in range(1, LONGEST_PIECE + 1)
    )
    cuts = cuts.with_columns(free=pl.col("rest").is_in(stems.implode()))
    # Most pairs of letters are words, so a short rest that is one shows little.
    cuts = cuts.with_columns(chance=pl.col("free").mean().over(pl.col("rest").str.len_chars()))
    pieces = cuts.group_by("piece").agg(pl.len(), pl.col("free", "chance").sum())
    # One stem is left out, so that none is evidence for itself.
    beyond = (pl.col("free") - pl.col("chance") - 1).clip(0).round(6)
    pieces = pieces.filter((beyond > 0) | (pl.col("len") > _CAUTION)).select(
        "piece",
        stems=beyond,
        share=(beyond / (pl.col("len") - pl.col("chance") + _CAUTION)).round(6),
        spread=pl.col("len") / len(stems),
    )
    return {piece: Use(*use) for piece, *use in pieces.iter_rows()}
