"""Every score that an evaluation gave."""

import polars as pl
import sqlalchemy as sa

from morphgold.db.connection import Database
from morphgold.db.tables import runs, scores


class Scores:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, run: int, rows: pl.DataFrame) -> None:
        self._db.insert(scores, rows.with_columns(run=run))

    def latest(self) -> pl.DataFrame:
        """The last value of each metric of each subject, with its `lang` and `run`."""
        rows = self._db.frame(sa.select(runs.c.lang, scores).join_from(scores, runs)).sort("id")
        same = ["lang", "task", "subject", "metric"]
        return rows.unique(same, keep="last", maintain_order=True).drop("id")
