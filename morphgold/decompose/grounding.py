"""What a ranker is given beside its labels and the corpus. It is saved, and so never changes."""

from typing import NamedTuple

import polars as pl

from morphgold.decompose.archive import Parts
from morphgold.decompose.paths import pieces
from morphgold.decompose.unsupervised import Unsupervised
from morphgold.morphology.analysis import Depth

_CHANGE = ("surface", "form", "dropped", "added", "fold")
_CHANGES = pl.col("surface") != pl.col("form")
_MOST_ASKED = 3000


class Grounding(NamedTuple):
    extended: bool
    """False for a ranker of format 1, which has the first features and weighs every candidate."""
    alternations: pl.DataFrame
    """Morphs that change their spelling, as the rules and the partial labels show them."""

    @classmethod
    def of(cls, labels: pl.DataFrame, prior: Unsupervised, depth: Depth) -> "Grounding":
        partial = pieces(labels.filter("partial")).select(_CHANGE)
        return cls(True, pl.concat([_by_rules(labels, prior, depth), partial]).filter(_CHANGES))

    @classmethod
    def from_parts(cls, parts: Parts, prior: Unsupervised, depth: Depth) -> "Grounding":
        if "extended" in parts:
            return cls(*(parts[name] for name in cls._fields))
        return cls(False, _by_rules(parts["labels"], prior, depth))


def _by_rules(labels: pl.DataFrame, prior: Unsupervised, depth: Depth) -> pl.DataFrame:
    """The pack's alternations are known from the start, and belong to no fold."""
    some = labels.gather_every(len(labels) // _MOST_ASKED + 1)
    ruled = prior.propose(some, depth).join(
        some.select("id", "word"), on="id", maintain_order="left"
    )
    ruled = ruled.filter(pl.col("rules") > -1).with_columns(fold=pl.lit(0, pl.Int64))
    return pieces(ruled).select(_CHANGE)
