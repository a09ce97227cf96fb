"""A first, rough reading of the whole corpus: which forms of each stem occur, and how often."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold.decompose.chains.contexts import pooled
from morphgold.decompose.chains.network import Floats, softmax
from morphgold.decompose.chains.paradigms import WHOLE, MatchColumns, Paradigms
from morphgold.decompose.chains.vocabulary import ABSENT, Vocabulary

Doubles = NDArray[np.float64]


def roughly(matches: MatchColumns, support: Doubles, corpus: Vocabulary) -> Doubles:
    """A probability among the readings of a host. `support` sums its sisters' log frequencies."""
    of_host, of_root = corpus.weight[matches.host], corpus.weight[matches.root]
    inflected = (
        np.where(matches.root == ABSENT, -0.9, 0.6 * np.log1p(of_root) - 0.6)
        - 0.4 * (of_host - of_root - np.log(10)).clip(0)
        + 0.25 * matches.ending_letters.clip(0, 5)
        - 0.8 * (matches.size - matches.slot_letters < 3)
    )
    scores = np.log1p(support.clip(0)) + np.where(matches.is_root, 0.2 * of_host, inflected)
    return softmax(2 * scores, np.cumsum(matches.slot == WHOLE))


class Families(NamedTuple):
    """A family is a paradigm with one bare stem."""

    table: pl.DataFrame
    """For each `family`, over its forms in the corpus: their number, their log frequencies, how
    much they seem to be its own, the rates of their slots, and the rows of the two commonest."""
    slots: Floats
    """For each slot: the rate of families that fill it, the rate of its matches that seem true,
    and by how much its words are commoner than their sisters."""
    uses: Floats
    """For each slot, how its words are used."""
    inflected: Floats
    """For each word of the corpus, how much it seems to be a form of another."""

    @classmethod
    def survey(cls, paradigms: Paradigms, corpus: Vocabulary) -> Self:
        bare = [m for m in paradigms.matches(corpus.words) if m.host == corpus.words[m.word]]
        matches, size = MatchColumns(bare, paradigms, corpus), paradigms.shapes.shape[1]
        frequency, slot = corpus.weight[matches.host], matches.slot % size
        family = pl.Series(matches.families, dtype=pl.String)
        forms = pl.DataFrame(
            {"family": family, "row": matches.host, "mass": frequency, "slot": slot}
        )
        support = forms.select(_of_sisters("mass")).to_series().to_numpy()
        rough = roughly(matches, support * (matches.slot != WHOLE), corpus)
        forms = forms.with_columns(claimed=rough).filter(pl.col("family") != "")
        rate = _rates(forms, size)
        reliability = (np.bincount(slot, rough, size) + 1) / (np.bincount(slot, None, size) + 2)
        by_family = forms.with_columns(coverage=rate[forms["slot"].to_numpy()]).group_by("family")
        table = by_family.agg(
            pl.len(),
            pl.col("mass", "claimed", "coverage").sum().round(4).cast(pl.Float32),
            first=pl.col("row").first().cast(pl.Int32),
            second=pl.col("row").slice(1, 1).first().fill_null(ABSENT).cast(pl.Int32),
        )
        inflected = np.bincount(matches.host, rough * ~matches.is_root, len(corpus.counts))
        return cls(
            table.sort("family"),
            np.array([rate, reliability, _surpluses(forms, size)], np.float32).round(4),
            pooled(corpus.use[matches.host], slot, rough**2 * frequency, size),
            inflected.astype(np.float32).round(2),
        )


def _of_sisters(column: str) -> pl.Expr:
    return pl.col(column).sum().over("family") - pl.col(column)


def _rates(forms: pl.DataFrame, slots: int) -> Doubles:
    """How many of the families that other forms vouch for fill each slot, beside the fullest."""
    paradigm, vouched = pl.col("family").str.extract(r"^(\d+)"), _of_sisters("claimed").clip(0, 3)
    filled = forms.select("slot", paradigm=paradigm, n=vouched).group_by("slot", "paradigm").sum()
    filled = filled.select("slot", rate=pl.col("n") / (pl.max("n").over("paradigm") + 1))
    rates = np.zeros(slots)
    rates[filled["slot"].to_numpy()] = filled["rate"]
    return rates


def _surpluses(forms: pl.DataFrame, slots: int) -> Doubles:
    sisters = pl.len().over("family") - 1
    slot, surplus, trust = (
        column.to_numpy()
        for column in forms.select(
            "slot",
            surplus=pl.col("mass") - _of_sisters("mass") / sisters.clip(1),
            trust=pl.col("claimed") * sisters.clip(0, 5),
        )
    )
    return np.bincount(slot, surplus * trust, slots) / (np.bincount(slot, trust, slots) + 5)
