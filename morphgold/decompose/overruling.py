"""Where the pack and the corpus know better than a ranker: closed classes, and common words."""

import polars as pl

from morphgold.decompose.unsupervised import Unsupervised
from morphgold.morphology.analysis import Depth
from morphgold.morphology.pack import ClosedForm, Pack

LISTED = 0.99
SURE = 0.9
_COMMON = 20_000
_SCHEMA = {"id": pl.Int64, "segments": pl.String, "canonical": pl.String, "confidence": pl.Float64}


def with_common_words(
    readings: pl.DataFrame, queries: pl.DataFrame, prior: Unsupervised
) -> pl.DataFrame:
    """A ranker's readings of full depth give way to a surer chain.

    A dictionary's words are mostly rare, and teach that `music` is muse + ic. The corpus shows how
    a common word is used.
    """
    common = queries.join(prior.table.head(_COMMON), on="word", how="semi", maintain_order="left")
    if common.is_empty():
        return readings
    chains = prior.propose(common, Depth.FULL).unique("id", keep="first", maintain_order=True)
    chains = chains.select(pl.exclude("rules"), confidence=pl.col("rules").exp())
    first = readings.unique("id", keep="first").select("id", rival="segments", odds="confidence")
    chains = chains.join(first, on="id", maintain_order="left").filter(
        pl.col("confidence") > pl.col("odds").clip(SURE), pl.col("segments") != pl.col("rival")
    )
    # The two disagree, so neither is as sure as it was alone.
    left = (1 - pl.col("confidence")) * pl.col("odds")
    right = pl.col("confidence") * (1 - pl.col("odds"))
    chains = chains.select(*readings.columns[:-1], confidence=right / (left + right))
    others = readings.join(chains, on=["id", "segments"], how="anti", maintain_order="left")
    rest = others.join(
        chains.select("id", rest=1 - pl.col("confidence")),
        on="id",
        how="left",
        maintain_order="left",
    )["rest"]
    return pl.concat([chains, others.with_columns(pl.col("confidence") * rest.fill_null(1))])


def with_closed_classes(
    readings: pl.DataFrame, queries: pl.DataFrame, pack: Pack, depth: Depth
) -> pl.DataFrame:
    """A ranker's readings give way to the pack's.

    But where both see an ending, and the ranker is sure that it starts later, the gold has a
    convention of its own, as for all its other verbs or nouns.
    """
    rows = [
        (number, *_spelled(form, depth), LISTED)
        for number, word in queries.select("id", "word").iter_rows()
        if (form := pack.closed_forms.get(word))
    ]
    listed = pl.DataFrame(rows, _SCHEMA, orient="row")
    cut = pl.col("segments").str.find(" ", literal=True)
    sure = readings.filter(pl.col("confidence") > SURE).select("id", later=cut)
    sure = sure if depth is Depth.INFLECTION else sure.clear()
    listed = listed.join(sure, on="id", how="left").filter((pl.col("later") > cut).ne_missing(True))
    others = readings.join(listed, on="id", how="anti", maintain_order="left")
    return pl.concat([others, listed.drop("later")], how="diagonal")


def _spelled(form: ClosedForm, depth: Depth) -> tuple[str, str]:
    """Its segments and its canonical forms."""
    if depth is Depth.FULL and len(form.stem) > 1:
        return (" ".join(form.stem + form.endings),) * 2
    return " ".join(form.segments), " ".join((form.root, *form.endings))
