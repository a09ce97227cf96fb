"""The tasks that reviewers were given, and all that they answered."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl
import sqlalchemy as sa

from morphgold.db.connection import Database
from morphgold.db.tables import review_answers, review_tasks


class Reviews:
    def __init__(self, database: Database) -> None:
        self._db = database

    def languages(self) -> list[str]:
        return sorted(self._db.frame(sa.select(review_tasks.c.lang).distinct())["lang"])

    def tasks(self, lang: str) -> pl.DataFrame:
        return self._db.frame(sa.select(review_tasks).where(review_tasks.c.lang == lang)).sort("id")

    def add_tasks(self, rows: pl.DataFrame) -> None:
        self._db.insert(review_tasks, rows)

    def update_tasks(self, changes: Mapping[str, Mapping[str, object]]) -> None:
        """New values by a task's key. Each task changes the same columns."""
        if changes:
            statement = review_tasks.update().where(review_tasks.c.key == sa.bindparam("which"))
            with self._db.transaction(write=True) as connection:
                connection.execute(statement, [{"which": k, **v} for k, v in changes.items()])

    def answers(self, lang: str) -> pl.DataFrame:
        """In the order they came, with the `key` of their task."""
        query = sa.select(review_answers, review_tasks.c.key).join_from(
            review_answers, review_tasks
        )
        return self._db.frame(query.where(review_tasks.c.lang == lang)).sort("id")

    def add_answers(self, rows: Sequence[Mapping[str, object]]) -> None:
        if rows:
            with self._db.transaction(write=True) as connection:
                connection.execute(review_answers.insert(), rows)

    def retract_answers(self, runs: Collection[int]) -> None:
        of_runs = review_answers.c.run.in_(sorted(runs))
        self._db.execute(review_answers.update().where(of_runs).values(retracted=True))

    def keep_answers(self, ids: Collection[int]) -> None:
        """Cut answers loose from annotations that are gone, so that a pull does not miss them."""
        statement = review_answers.update().where(review_answers.c.id == sa.bindparam("which"))
        statement = statement.values(origin=review_answers.c.origin + "/gone")
        if ids:
            with self._db.transaction(write=True) as connection:
                connection.execute(statement, [{"which": n} for n in ids])
