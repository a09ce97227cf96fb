"""Opening a store: as it is, after a migration, or without writing a byte."""

import os
import sqlite3
import tempfile
import weakref
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from morphgold.db import migrate
from morphgold.db.connection import Database
from morphgold.errors import MorphgoldError


def open_database(location: Path | str, *, read_only: bool) -> Database:
    url = (
        sa.URL.create("sqlite", database=str(location)) if isinstance(location, Path) else location
    )
    database = Database(url)
    file = Path(str(database)).absolute() if database.is_sqlite else None
    locked = file is not None and file.parent.exists() and not _may_write(file)
    if not (read_only or locked):
        migrate.upgrade(database)
        return database
    if file is None:
        if not migrate.is_current(database):
            raise MorphgoldError(f"the store {database} must be upgraded; run `morphgold status`")
    else:
        if locked:
            database = Database(_untouched(file))
        if not file.exists() or not migrate.is_current(database):
            database.engine.dispose()
            database = _upgraded_copy(file)
    database.refuse_writes(f"the store {file or database} is read-only")
    return database


def _may_write(file: Path) -> bool:
    return all(os.access(path, os.W_OK) for path in (file, file.parent) if path.exists())


def _uri(file: Path) -> str:
    """Even a reader needs SQLite's log. Without one nobody is writing, and it may do without."""
    return f"{file.as_uri()}?{'mode=ro' if Path(f'{file}-wal').exists() else 'immutable=1'}"


def _untouched(file: Path) -> sa.URL:
    path, _, option = _uri(file).partition("?")
    name, _, value = option.partition("=")
    return sa.URL.create("sqlite", database=path, query={"uri": "true", name: value})


def _upgraded_copy(file: Path) -> Database:
    folder = tempfile.TemporaryDirectory(prefix="morphgold-")
    copy = Path(folder.name, file.name)
    if file.exists():
        with (
            closing(sqlite3.connect(_uri(file), uri=True)) as store,
            closing(sqlite3.connect(copy)) as destination,
        ):
            store.backup(destination)
    database = Database(sa.URL.create("sqlite", database=str(copy)))
    weakref.finalize(database, folder.cleanup)
    migrate.upgrade(database, back_up=False)
    return database
