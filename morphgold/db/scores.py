"""Every score that an evaluation gave."""

import polars as pl
import sqlalchemy as sa

from morphgold.db.connection import Database
from morphgold.db.tables import runs, scores

# A row of schema 0001 has its digests only in its signature, and a model's has none of the model.
_SIGNED_TOKENIZER = pl.col("signature").str.extract(r"^tokenizer:(\w+)")
_SIGNED_DATA = pl.coalesce(
    pl.col("signature").str.extract(r"\|(depth:.*\|text:\w+)"),
    pl.col("signature").str.extract(r"^data:([0-9a-f]{12})"),
    "signature",
)


class Scores:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, run: int, rows: pl.DataFrame) -> None:
        self._db.insert(scores, rows.with_columns(run=run))

    def latest(self) -> pl.DataFrame:
        """The last value of each metric, for each version of a subject on each set of test data.

        It comes with its `lang` and `run`.
        """
        rows = self._db.frame(sa.select(runs.c.lang, scores).join_from(scores, runs)).sort("id")
        rows = rows.with_columns(
            pl.coalesce("subject_digest", _SIGNED_TOKENIZER), pl.coalesce("data", _SIGNED_DATA)
        )
        same = ["lang", "task", "subject", "subject_digest", "data", "metric"]
        return rows.unique(same, keep="last", maintain_order=True).drop("id")
