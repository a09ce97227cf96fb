"""Finding the gold's boundaries in the pretokens of a corpus."""

import polars as pl


def with_entries(pretokens: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    """`row, space, length` for each pretoken, with the columns of its word in the gold, if any.

    Look-up tries lower case second.
    """
    word = pl.col("pretoken").str.strip_prefix(" ")
    keyed = pretokens.select(
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        word=pl.when(word.is_in(gold["word"].implode()))
        .then(word)
        .otherwise(word.str.to_lowercase()),
        space=pl.col("pretoken").str.starts_with(" "),
        length=pl.col("pretoken").str.len_chars(),
    )
    return keyed.join(gold, on="word", how="left", maintain_order="left").drop("word")


def boundary_offsets(pretokens: pl.DataFrame, gold: pl.DataFrame | None) -> pl.DataFrame:
    """A row for each boundary, with its `offset` in the pretoken. `gold` has `word, boundaries`."""
    if gold is None:
        gold = pl.DataFrame(schema={"word": pl.String, "boundaries": pl.String})
    split = with_entries(pretokens, gold).filter(pl.col("boundaries") != "")
    offsets = split.with_columns(pl.col("boundaries").str.split(",")).explode("boundaries")
    offsets = offsets.with_columns(offset=pl.col("boundaries").cast(pl.Int64) + pl.col("space"))
    return offsets.filter(pl.col("offset") < pl.col("length"))
