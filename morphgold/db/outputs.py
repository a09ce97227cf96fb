"""The hash of every file that morphgold has written for a user."""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from morphgold.db.connection import Database
from morphgold.db.tables import outputs


class Written(NamedTuple):
    path: str
    """Relative to the workspace, if it lies inside."""
    digest: str
    kind: str
    home: str | None
    """For a file outside the workspace, where the workspace was at the time."""


class OutputLog:
    def __init__(self, database: Database) -> None:
        self._db = database

    def at(self, path: str) -> list[Written]:
        """Every version that was written there."""
        return [Written(**row) for row in self._db.rows(outputs.select().filter_by(path=path))]

    def add(self, files: Iterable[Written]) -> None:
        with self._db.transaction(write=True):
            for file in files:
                self._db.execute(sa.delete(outputs).filter_by(path=file.path, digest=file.digest))
                self._db.execute(outputs.insert().values(file._asdict()))
