"""Copying a store between SQLite and PostgreSQL, which is also how it is backed up."""

from contextlib import closing
from os import PathLike
from pathlib import Path

import sqlalchemy as sa

from morphgold import progress
from morphgold.atomic import atomic_file
from morphgold.db.connection import Database
from morphgold.db.store import Store
from morphgold.db.tables import metadata
from morphgold.errors import InputError, MorphgoldError


def copy_store(store: Store, destination: str | PathLike[str]) -> None:
    """Others may go on reading and writing meanwhile. The copy is whole, or it is not there."""
    if "://" in str(destination):
        with closing(Store(str(destination))) as copy:
            _copy(store.database, copy.database)
        return
    if (path := Path(destination).expanduser()).exists():
        raise InputError(path, None, "exists; name a new file")
    with atomic_file(path) as draft, closing(Store(draft)) as copy:
        _copy(store.database, copy.database)


def _copy(source: Database, target: Database) -> None:
    with source.transaction(), target.transaction(write=True) as connection:
        if any(target.rows(sa.select(table).limit(1)) for table in metadata.sorted_tables):
            raise MorphgoldError(f"the store {target} is not empty")
        for table in progress.track(metadata.sorted_tables, "Copying the store"):
            query = sa.select(table).order_by(*table.primary_key)
            if any(isinstance(column.type, sa.JSON | sa.DateTime) for column in table.c):
                if rows := source.rows(query):
                    connection.execute(table.insert(), rows)
            else:
                for part in source.batches(query):
                    target.insert(table, part)
            if "id" in table.c and not target.is_sqlite:  # It must go on counting after the last.
                sequence = sa.func.pg_get_serial_sequence(table.name, "id")
                connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
