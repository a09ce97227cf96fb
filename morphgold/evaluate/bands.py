"""How common each scored word is: its band of ranks, and its weight in running text."""

import polars as pl

RUNNING_TEXT = "running text"
_LAST_RANKS = {"1-200": 200, "201-2,000": 2_000, "2,001-20,000": 20_000}
BANDS = (*_LAST_RANKS, "beyond")
_BAND = pl.coalesce(
    *(pl.when(pl.col("rank") <= last).then(pl.lit(band)) for band, last in _LAST_RANKS.items()),
    pl.lit(BANDS[-1]),
)


def frequencies(gold: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """`word, band, weight`. It is empty if neither the gold has ranks nor the corpus has words.

    A gold with a `frequency_rank` was drawn band by band, so its words stand for their whole band.
    """
    corpus = counts.sort("count", "word", descending=[True, False]).with_row_index("rank", 1)
    corpus = corpus.select("word", pl.col("rank").cast(pl.Int64), weight=pl.col("count") * 1.0)
    words = gold.unique("word", keep="first", maintain_order=True)
    if "frequency_rank" not in gold or gold["frequency_rank"].is_null().all():
        words = words.select("word").join(corpus, on="word", how="left" if len(corpus) else "inner")
        return words.select("word", pl.col("weight").fill_null(0), band=_BAND)

    words = words.select("word", rank="frequency_rank")
    if len(corpus):
        words = words.join(corpus.drop("rank"), on="word", how="left")
    else:
        by_zipf = (1 / pl.col("rank")).alias("weight")
        words = words.with_columns(by_zipf)
        corpus = pl.select(rank=pl.int_range(1, max(_LAST_RANKS.values()) + 1)).with_columns(
            by_zipf
        )
    texts = corpus.group_by(band=_BAND).agg(text=pl.col("weight").sum())
    words = words.with_columns(band=_BAND).join(texts, on="band", how="left")
    drawn = pl.col("weight").sum().over("band")
    weight = pl.col("weight") * pl.coalesce("text", drawn) / drawn
    return words.select("word", weight.fill_null(0), "band")
