"""Several languages as one corpus and one gold."""

from collections.abc import Sequence

import polars as pl

_BALANCE = 0.5  # Languages weigh as this power of their size.


def pooled(
    corpora: Sequence[pl.DataFrame], golds: Sequence[pl.DataFrame]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A shared word is split as in the language that uses it most. `golds` may be empty."""
    if len(corpora) == 1:
        return corpora[0], golds[0] if golds else pl.DataFrame()
    largest = max(float(corpus["count"].sum()) for corpus in corpora)
    scaled = [_scaled(corpus, largest) for corpus in corpora]
    pretokens = pl.concat(scaled).group_by("pretoken").sum()
    pretokens = pretokens.sort("count", "pretoken", descending=[True, False])
    if not golds:
        return pretokens, pl.DataFrame()
    ranked = pl.concat(map(_counted, golds, scaled))
    ranked = ranked.sort("count", descending=True, nulls_last=True, maintain_order=True)
    return pretokens, ranked.unique("word", keep="first", maintain_order=True).drop("count")


def _scaled(corpus: pl.DataFrame, largest: float) -> pl.DataFrame:
    scale = (largest / float(corpus["count"].sum())) ** (1 - _BALANCE)
    return corpus.with_columns((pl.col("count") * scale).round().cast(pl.Int64))


def _counted(gold: pl.DataFrame, corpus: pl.DataFrame) -> pl.DataFrame:
    uses = corpus.select("count", word=pl.col("pretoken").str.strip_prefix(" "))
    return gold.join(uses.group_by("word").sum(), on="word", how="left", maintain_order="left")
