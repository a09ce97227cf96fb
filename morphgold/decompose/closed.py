"""The readings of closed-class words, which the pack lists and a ranker need not guess."""

import polars as pl

from morphgold.morphology.analysis import Depth
from morphgold.morphology.pack import ClosedForm, Pack

LISTED = 0.99
_CONVENTION = 0.9
_SCHEMA = {"id": pl.Int64, "segments": pl.String, "canonical": pl.String, "confidence": pl.Float64}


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
    sure = readings.filter(pl.col("confidence") > _CONVENTION).select("id", later=cut)
    sure = sure if depth is Depth.INFLECTION else sure.clear()
    listed = listed.join(sure, on="id", how="left").filter((pl.col("later") > cut).ne_missing(True))
    others = readings.join(listed, on="id", how="anti", maintain_order="left")
    return pl.concat([others, listed.drop("later")], how="diagonal")


def _spelled(form: ClosedForm, depth: Depth) -> tuple[str, str]:
    """Its segments and its canonical forms."""
    if depth is Depth.FULL and len(form.stem) > 1:
        return (" ".join(form.stem + form.endings),) * 2
    return " ".join(form.segments), " ".join((form.root, *form.endings))
