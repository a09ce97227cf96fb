"""Between gold entries, whose morphs are packed, and a release's rows, where they are in full."""

from typing import Any

import polars as pl

from morphgold.morphology import frames
from morphgold.morphology.packing import FIELDS

_MORPHS = pl.List(pl.Struct({field.name: pl.String for field in FIELDS}))
_COLUMNS: dict[str, Any] = {
    "word": pl.String,
    "root": pl.String,
    "segments": pl.List(pl.String),
    "morphs": _MORPHS,
    "depth": pl.String,
    "frequency": pl.Int64,
    "alternatives": pl.List(pl.Struct({"root": pl.String, "morphs": _MORPHS})),
    "confidence": pl.Float64,
    "tier": pl.String,
    "source": pl.String,
    "reviewer": pl.String,
    "status": pl.String,
    "lemma": pl.String,
    "pos": pl.String,
    "features": pl.String,
    "reached": pl.String,
}
SCHEMA = pl.Schema(_COLUMNS)
PLAIN = (
    "word",
    "depth",
    "frequency",
    "confidence",
    "tier",
    "source",
    "reviewer",
    "status",
    "lemma",
    "pos",
    "features",
    "reached",
)


def _unpacked(entries: pl.DataFrame) -> pl.DataFrame:
    """`root, morphs`."""
    size = pl.col("roles").str.len_chars()
    unknown = pl.lit(None, pl.String).repeat_by(size)
    lists = {field.name: pl.coalesce(field.listed(), unknown) for field in FIELDS}
    flat = entries.with_row_index().filter(size > 0).select("index", **lists).explode(*lists)
    morphs = flat.group_by("index").agg(morphs=pl.struct(pl.exclude("index")))
    roots = entries.select(pl.col("root").str.replace_all(" ", " @@")).with_row_index()
    both = roots.join(morphs, on="index", how="left", maintain_order="left")
    return both.select("root", pl.col("morphs").fill_null(pl.lit([], _MORPHS)))


def to_rows(entries: pl.DataFrame, alternatives: pl.DataFrame) -> pl.DataFrame:
    others = alternatives.select("word").hstack(_unpacked(alternatives))
    others = others.group_by("word").agg(alternatives=pl.struct("root", "morphs"))
    rows = entries.select(*PLAIN, frames.pieces("segments")).hstack(_unpacked(entries))
    rows = rows.join(others, on="word", how="left", maintain_order="left")
    none = pl.lit([], SCHEMA["alternatives"])
    return (
        rows.with_columns(pl.col("alternatives").fill_null(none))
        .select(SCHEMA.names())
        .cast(SCHEMA)
    )


def _packed() -> list[pl.Expr]:
    def lists(name: str) -> pl.Expr:
        return pl.col("morphs").list.eval(pl.element().struct.field(name))

    root = pl.col("root").str.replace_all(" @@", " ")
    return [*(field.packed(lists(field.name)) for field in FIELDS), root]


def to_entries(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The entries, and their other right analyses with a `rank` from 1."""
    others = rows.filter(pl.col("alternatives").list.len() > 0).drop("root", "morphs")
    others = others.explode("alternatives").unnest("alternatives").with_columns(_packed())
    others = others.drop("morphs").with_columns(rank=pl.int_range(1, pl.len() + 1).over("word"))
    return rows.with_columns(_packed()).drop("morphs", "alternatives"), others
