"""What people have stated of morphemes. Like the evidence about words, it only grows."""

from collections.abc import Iterable

import polars as pl
import sqlalchemy as sa

from morphgold.db.connection import Database, storable
from morphgold.db.tables import morpheme_evidence, runs
from morphgold.morphology.gold import Kind
from morphgold.morphology.morphemes import Statement

_STATED = dict.fromkeys(Statement._fields, pl.String)


class MorphemeEvidence:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, lang: str) -> pl.DataFrame:
        """Rows in the order they were added, retracted ones too, with their author."""
        query = sa.select(morpheme_evidence, runs.c.author).join_from(morpheme_evidence, runs)
        return self._db.frame(query.where(morpheme_evidence.c.lang == lang)).drop("lang").sort("id")

    def latest(self, lang: str) -> int | None:
        query = sa.select(sa.func.max(morpheme_evidence.c.id).label("id"))
        latest: int | None = self._db.rows(query.where(morpheme_evidence.c.lang == lang))[0]["id"]
        return latest

    def append(self, lang: str, run: int, statements: Iterable[Statement]) -> None:
        self._insert(lang, run, to_rows(statements))

    def retract(self, lang: str, run: int, rows: pl.DataFrame) -> None:
        kind = pl.lit(Kind.RETRACTION.value)
        self._insert(lang, run, rows.select("morpheme", kind=kind, target="id"))

    def _insert(self, lang: str, run: int, rows: pl.DataFrame) -> None:
        self._db.insert(morpheme_evidence, rows.with_columns(lang=pl.lit(lang), run=run))


def to_rows(statements: Iterable[Statement]) -> pl.DataFrame:
    rows = [
        (said.morpheme.name, said.facet.value, *map(storable, (said.value, said.origin, said.note)))
        for said in statements
    ]
    return pl.DataFrame(rows, _STATED, orient="row").with_columns(kind=pl.lit(Kind.CLAIM.value))
