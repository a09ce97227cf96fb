"""The releases that a workspace has created or pulled."""

from typing import NamedTuple

import sqlalchemy as sa

from morphgold.db.connection import Database
from morphgold.db.tables import releases


class ReleaseRecord(NamedTuple):
    version: str
    digest: str
    parent: str | None
    """Its digest."""
    stamps: dict[str, str]
    """The state of each language when it was created. Empty, for one that was pulled."""


class ReleaseLog:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[ReleaseRecord]:
        """Oldest first."""
        query = sa.select(*releases.c[ReleaseRecord._fields]).order_by(releases.c.id)
        return [ReleaseRecord(**row) for row in self._db.rows(query)]

    def save(self, release: ReleaseRecord) -> None:
        same = releases.update().where(releases.c.digest == release.digest)
        with self._db.transaction(write=True):
            if not self._db.execute(same.values(stamps=release.stamps)).rowcount:
                self._db.execute(releases.insert().values(release._asdict()))
