"""Finding the gold's boundaries in the pretokens of a corpus."""

import polars as pl


def boundary_offsets(pretokens: pl.DataFrame, boundaries: pl.DataFrame | None) -> pl.DataFrame:
    """A `row` and an `offset` for each boundary in a pretoken, with its word's other columns.

    `boundaries` has `word, boundaries`. Look-up tries lower case second.
    """
    if boundaries is None:
        boundaries = pl.DataFrame(schema={"word": pl.String, "boundaries": pl.String})
    word = pl.col("pretoken").str.strip_prefix(" ")
    known = boundaries["word"].implode()
    keyed = pretokens.select(
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        word=pl.when(word.is_in(known)).then(word).otherwise(word.str.to_lowercase()),
        space=pl.col("pretoken").str.starts_with(" "),
        length=pl.col("pretoken").str.len_chars(),
    )
    offsets = keyed.join(boundaries, on="word").with_columns(pl.col("boundaries").str.split(","))
    offset = pl.col("boundaries").cast(pl.Int64) + pl.col("space")
    offsets = offsets.explode("boundaries").with_columns(offset=offset)
    return offsets.filter(pl.col("offset") < pl.col("length")).drop(
        "word", "space", "length", "boundaries"
    )
