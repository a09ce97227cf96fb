"""The inventory as a table of text."""

import polars as pl

from morphgold.formulas import guarded
from morphgold.morphology.pack import Pack


def morphemes(inventory: pl.DataFrame, pack: Pack) -> pl.DataFrame:
    """People type glosses and notes, and a clitic's name begins with `=`, so cells are guarded."""
    table = inventory.drop("exists").with_columns(
        pl.col("allomorphs", "examples").list.join(" "), pl.col("vouched_by").list.join("; ")
    )
    texts = pl.col(pl.String).str.replace_all(r"\s+", " ")
    return table.with_columns(texts.map_elements(guarded, return_dtype=pl.String))
