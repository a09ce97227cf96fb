"""Bringing a store up to the schema of this release."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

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
        found: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        return found


def upgrade(database: Database) -> None:
    known, found = revisions(), current_revision(database)
    if found == known[-1]:
        return
    if found is not None and found not in known:
        raise MorphgoldError(
            f"the store {database} has schema {found}, and this morphgold reads up to "
            f"{known[-1]}; upgrade morphgold"
        )
    if found is not None and database.is_sqlite:
        with (
            closing(sqlite3.connect(str(database))) as store,
            closing(sqlite3.connect(f"{database}.schema-{found}.backup")) as backup,
        ):
            store.backup(backup)

    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with database.transaction(write=True) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
