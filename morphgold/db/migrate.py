"""Bringing a store up to the schema of this release."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from morphgold.atomic import atomic_file
from morphgold.db.connection import Database
from morphgold.errors import MorphgoldError

MIGRATIONS = Path(__file__).with_name("migrations")


def revisions() -> list[str]:
    """The schema versions, oldest first. They are read off file names, as Alembic loads slowly."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def current_revision(database: Database) -> str | None:
    with database.transaction() as connection:
        if not sa.inspect(connection).has_table("alembic_version"):
            return None
        revision: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        return revision


def upgrade(database: Database, *, back_up: bool = True) -> None:
    """All of it or none. Of several processes that open an old store, the first does it."""
    if is_current(database):
        return
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with database.transaction(write=True) as connection:
        if is_current(database):
            return
        if back_up and database.is_sqlite and (revision := current_revision(database)):
            with (
                closing(sqlite3.connect(str(database))) as store,
                atomic_file(Path(f"{database}.schema-{revision}.backup")) as draft,
                closing(sqlite3.connect(draft)) as backup,
            ):
                store.backup(backup)
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def is_current(database: Database) -> bool:
    readable, revision = revisions(), current_revision(database)
    if revision is not None and revision not in readable:
        raise MorphgoldError(
            f"the store {database} has schema {revision}, and this morphgold reads up to "
            f"{readable[-1]}; upgrade morphgold"
        )
    return revision == readable[-1]
