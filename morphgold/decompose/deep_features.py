"""Features of paths at full depth, where the doubt is mostly whether two morphs are one."""

import numpy as np
import polars as pl

from morphgold.decompose.softmax import Groups
from morphgold.decompose.tallies import FoldCounts, Values

_later = ~pl.col("first")
_joined = pl.col("surface").shift() + pl.col("form")  # A morph with the one before it


def _rate(hits: str, chances: pl.Expr) -> pl.Expr:
    return (pl.col(hits) + 0.2) / (chances + 0.4)


_labelled = pl.col("form")
_OF_MORPHS = {
    # How likely the word's candidates together make this morph, and the cut after it.
    "marginal": pl.col("p").sum().over("id", "start", "text"),
    "cut": pl.col("p").sum().over("id", "end"),
    "whole_rate": _rate("form", _labelled + pl.max_horizontal("form_split", "composite")),
    "split_rate": pl.when(_later).then(
        _rate("joined_split", pl.col("joined_split") + pl.col("joined_whole"))
    ),
    "next_rate": _rate("pair", _labelled),
    "spelling_rate": _rate("spelling", _labelled),
    "placed_rate": _rate("placed", _labelled),
    "joined_corpus": pl.when(_later).then("joined_corpus"),
    # A base is commoner than what is derived from it.
    "base_gain": pl.when(_later).then(pl.col("opening_corpus").shift() - pl.col("opening_corpus")),
    "new": _labelled == 0,
    "unheard": (_labelled == 0) & (pl.col("corpus") == 0),
    "log_share": (_labelled + 0.1).log() - 8,
}
_OVER_MORPHS = {
    np.fmin: "marginal cut whole_rate split_rate next_rate spelling_rate placed_rate corpus "
    "joined_corpus base_gain",
    np.fmax: "form_split joined_corpus",
    np.add: "marginal new unheard log_share changed",
}
_BY_PLACE = {
    "first": "whole_rate next_rate placed_rate",
    "second": "form length corpus split_rate closing_corpus tail",
    "penult": "form length corpus opening_corpus split_rate after_rate",
    "last": "corpus split_rate whole_rate",
    "rarest": "length corpus changed name sisters types start rule_context",
}
# These say most beside what is to be expected of the word's candidates.
_RELATIVE = (
    "count",
    "add_log_share",
    "add_unheard",
    "add_new",
    "add_marginal",
    "fmin_corpus",
    "fmin_whole_rate",
    "rarest_corpus",
)


class DeepFeatures:
    def __init__(self, morphs: pl.DataFrame, corpus: Values) -> None:
        """`morphs` are those of the labels."""
        pairs = morphs.with_columns(joined=_joined).filter(_later)
        self._whole = FoldCounts(morphs["form"], morphs["fold"])
        self._split = FoldCounts(pairs["joined"], pairs["fold"])
        self._corpus = corpus

    def of_paths(
        self, candidates: pl.DataFrame, morphs: pl.DataFrame, values: pl.DataFrame
    ) -> pl.DataFrame:
        """`morphs` are those of the candidates, and `values` their plainer features."""
        words = Groups(candidates["id"].to_numpy())
        p, rows = words.softmax(candidates["score"].to_numpy()), morphs["row"].to_numpy()
        folds, joined = morphs["fold"].to_numpy(), morphs.select(_joined.fill_null("")).to_series()
        values = values.with_columns(
            *morphs.select("first", "start", "end", text="form"),
            id=words.word[rows],
            p=p[rows],
            form_split=self._split.of(morphs["form"], folds),
            joined_split=self._split.of(joined, folds),
            joined_whole=self._whole.of(joined, folds),
            joined_corpus=self._corpus.of(joined),
        )
        values = values.with_columns(**_OF_MORPHS).drop("text").cast(pl.Float32)
        first, last = (np.flatnonzero(morphs[edge].to_numpy()) for edge in ("first", "last"))
        places = {
            "first": first,
            "second": np.minimum(first + 1, last),
            "penult": np.maximum(last - 1, first),
            "last": last,
            "rarest": np.lexsort((values["form"].to_numpy(), rows))[first],
        }
        columns = {"p": p, "count": last - first + 1}
        for how, names in _OVER_MORPHS.items():
            for name in names.split():
                columns[f"{how.__name__}_{name}"] = how.reduceat(values[name].to_numpy(), first)
        for place, names in _BY_PLACE.items():
            for name in names.split():
                columns[f"{place}_{name}"] = values[name].to_numpy()[places[place]]
        for name in _RELATIVE:
            columns[f"{name}_gap"] = columns[name] - words.total(p * columns[name])
        return pl.DataFrame(columns).select(pl.all().name.prefix("deep_"))
