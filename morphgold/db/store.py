"""The Store: every table behind one object."""

from contextlib import AbstractContextManager
from pathlib import Path

import sqlalchemy as sa

from morphgold.db.artifacts import Artifacts
from morphgold.db.connection import Database
from morphgold.db.corpora import Corpora
from morphgold.db.labels import Evidence, Predictions
from morphgold.db.llm import Llm
from morphgold.db.migrate import upgrade
from morphgold.db.releases import Releases
from morphgold.db.reviews import Reviews
from morphgold.db.scores import Scores
from morphgold.db.sources import Runs, Sources


class Store:
    """A SQLite file or a database URL. It is created or migrated when it is opened."""

    def __init__(self, location: Path | str) -> None:
        is_file = isinstance(location, Path)
        self.database = Database(
            sa.URL.create("sqlite", database=str(location)) if is_file else str(location)
        )
        upgrade(self.database)
        self.sources = Sources(self.database)
        self.runs = Runs(self.database)
        self.corpora = Corpora(self.database)
        self.evidence = Evidence(self.database)
        self.predictions = Predictions(self.database)
        self.llm = Llm(self.database)
        self.reviews = Reviews(self.database)
        self.scores = Scores(self.database)
        self.releases = Releases(self.database)
        self.artifacts = Artifacts(self.database)

    def reading(self) -> AbstractContextManager[object]:
        """All reads in the block see one state of the store."""
        return self.database.transaction()

    def writing(self) -> AbstractContextManager[object]:
        """All writes in the block are stored, or none."""
        return self.database.transaction(write=True)

    def close(self) -> None:
        self.database.engine.dispose()
