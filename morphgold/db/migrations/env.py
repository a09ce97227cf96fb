"""Alembic's entry point, for a workspace that migrates itself and for the `alembic` command."""

import os

from alembic import context
from sqlalchemy import Connection

from morphgold.db.connection import Database
from morphgold.db.tables import metadata


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    database = Database(os.environ.get("MORPHGOLD_DATABASE_URL", "sqlite:///morphgold.db"))
    with database.transaction(write=True) as opened:
        migrate(opened)
