"""Gold entries as the tables that tokenizers learn from, and that users export for their own."""

import polars as pl

from morphgold.morphology import frames
from morphgold.morphology.depth import with_roles
from morphgold.morphology.notation import to_pieces
from morphgold.morphology.pack import Pack


def morphtable(entries: pl.DataFrame, pack: Pack) -> pl.DataFrame:
    """`word, pieces` for the words of two or more morphs. A `#` inside one could not be read."""
    has_hash = pl.coalesce("canonical", "segments").str.contains("#", literal=True)
    split = entries.filter(pl.col("roles").str.len_chars() > 1, ~has_hash)
    pieces = (" ".join(to_pieces(with_roles(a, pack).morphs)) for a in frames.analyses(split))
    return split.select("word", pieces=pl.Series(pieces, dtype=pl.String))


def boundaries(entries: pl.DataFrame, pack: Pack) -> pl.DataFrame:
    """`word, boundaries`: the code-point offsets in the NFC word that no token should cross."""
    ends = frames.pieces("segments").list.eval(pl.element().str.len_chars().cum_sum())
    offsets = ends.cast(pl.List(pl.String)).list.join(",").str.replace(r",?\d+$", "")
    return entries.select("word", boundaries=offsets).filter(pl.col("boundaries") != "")
