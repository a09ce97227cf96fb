"""The record of what was built, and from what."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from morphgold.db.connection import Database
from morphgold.db.tables import artifacts


@dataclass(frozen=True, kw_only=True)
class Artifact:
    path: str
    """Relative to the workspace, if it lies inside."""
    kind: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    """The hash of each thing that it read."""
    stamp: str
    """The state of the store when `inputs` last held. While it lasts they need no hashing."""
    files: dict[str, str]
    """The hash of each file that it wrote, relative to `path`."""
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    withdrawn: str | None = None
    """Why nothing may use it until it is built again."""


class Artifacts:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> dict[str, Artifact]:
        rows = sorted(self._db.rows(sa.select(artifacts)), key=lambda row: row["path"])
        return {row["path"]: Artifact(**row) for row in rows}

    def save(self, artifact: Artifact) -> None:
        with self._db.transaction(write=True):
            self.forget(artifact.path)
            self._db.execute(artifacts.insert().values(asdict(artifact)))

    def forget(self, path: str) -> bool:
        return bool(self._db.execute(artifacts.delete().where(artifacts.c.path == path)).rowcount)
