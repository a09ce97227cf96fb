"""Transactions, and moving whole frames in and out of SQLite or PostgreSQL."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import polars as pl
import sqlalchemy as sa

from morphgold.errors import MorphgoldError, needs_extra

_BATCH = 50_000
_FETCHED = 5000  # rows, which then stay in the processor's cache
_MOST_PARAMETERS = 999  # The limit of the oldest SQLite that Python supports.
_BUSY_SECONDS = 600
_WRITE_LOCK = 0x6D6F7270  # An arbitrary key for PostgreSQL's advisory lock.
_DENIED = ("25006", "42501")  # PostgreSQL's codes for a replica, and for a missing privilege
_DTYPES: dict[type, type[pl.DataType]] = {
    str: pl.String,
    int: pl.Int64,
    float: pl.Float64,
    bool: pl.Boolean,
}


def make_engine(url: str | sa.URL) -> sa.Engine:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        # Neither the URL nor the parser's message is shown: they may hold a password.
        raise MorphgoldError(
            "the database URL is malformed; write it as postgresql://user:password@host/database"
        ) from None
    backend = parsed.get_backend_name()
    if backend in ("postgresql", "postgres"):
        with needs_extra("postgres"):
            return sa.create_engine(parsed.set(drivername="postgresql+psycopg"))
    if backend != "sqlite":
        raise MorphgoldError(f"{backend} is not supported; use a sqlite or a postgresql URL")
    engine = sa.create_engine(parsed, connect_args={"timeout": _BUSY_SECONDS})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.isolation_level = None  # Transactions are begun by hand, so that DDL is in them.
        for pragma in ("journal_mode = WAL", "foreign_keys = ON", "cache_size = -65536"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def storable(text: str | None) -> str | None:
    """PostgreSQL holds no NUL, and neither database half of a surrogate pair."""
    return text and text.replace("\0", "\\u0000").encode(errors="backslashreplace").decode()


def _zoned(value: object) -> object:
    """SQLite gives a time back without its zone."""
    return value.replace(tzinfo=value.tzinfo or UTC) if isinstance(value, datetime) else value


class Database:
    """A database and each thread's open transaction, which nested calls join."""

    def __init__(self, url: str | sa.URL) -> None:
        self.engine = make_engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._local = threading.local()
        self._refusal: str | None = None

    def refuse_writes(self, reason: str) -> None:
        self._refusal = reason

    @property
    def is_read_only(self) -> bool:
        if self._refusal or self.is_sqlite:
            return bool(self._refusal)
        may_insert = sa.func.has_table_privilege("runs", "INSERT")
        is_primary = sa.func.current_setting("transaction_read_only") == "off"
        return not self.rows(sa.select(sa.and_(may_insert, is_primary).label("may")))[0]["may"]

    def __str__(self) -> str:
        url = self.engine.url
        return str(url.database) if self.is_sqlite else url.set(query={}).render_as_string()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sa.Connection]:
        """Readers see one snapshot. Writers take turns, so what they read still holds."""
        if write and self._refusal:
            raise MorphgoldError(self._refusal)
        if (connection := getattr(self._local, "connection", None)) is not None:
            yield connection
            return
        try:
            with self.engine.begin() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                elif write:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITE_LOCK)))
                else:
                    connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                self._local.connection = connection
                try:
                    yield connection
                finally:
                    self._local.connection = None
        except sa.exc.DatabaseError as error:
            is_denied = getattr(error.orig, "sqlstate", None) in _DENIED
            if not is_denied and type(error) not in (sa.exc.DatabaseError, sa.exc.OperationalError):
                raise
            cause = " ".join(str(error.orig).split())
            raise MorphgoldError(f"cannot use the store {self}: {cause}") from error

    def execute(self, statement: sa.Executable) -> sa.CursorResult[Any]:
        with self.transaction(write=True) as connection:
            return connection.execute(statement)

    def rows(self, query: sa.Select[*tuple[Any, ...]]) -> list[dict[str, Any]]:
        with self.transaction() as connection:
            rows = connection.execute(query).mappings()
            return [{name: _zoned(value) for name, value in row.items()} for row in rows]

    def batches(self, query: sa.Select[*tuple[Any, ...]]) -> Iterator[pl.DataFrame]:
        """A query's result in parts. Rows come straight from the driver, which is much faster."""
        schema = {c.name: _DTYPES[c.type.python_type] for c in query.selected_columns}
        yield pl.DataFrame(schema=schema)
        with self.transaction() as connection, connection.execute(query) as result:
            while batch := result.cursor.fetchmany(_FETCHED):
                columns = list(zip(*batch, strict=True))
                yield pl.DataFrame(columns, schema=schema, orient="col", strict=False)

    def frame(self, query: sa.Select[*tuple[Any, ...]]) -> pl.DataFrame:
        return pl.concat(self.batches(query), rechunk=True)

    def long_frame(self, query: sa.Select[*tuple[Any, ...]]) -> pl.DataFrame:
        """The same, for many rows of short cells in no order.

        SQLite hands each column over as one JSON array, which makes no Python object for a cell
        and takes under two thirds of the time. It would round a float, so those come quoted.
        """
        if not self.is_sqlite:
            return self.frame(query)
        rows = query.subquery()
        schema = {column.name: _DTYPES[column.type.python_type] for column in rows.c}
        cells = (sa.func.quote(c) if schema[c.name] is pl.Float64 else c for c in rows.c)
        arrays = (sa.cast(sa.func.json_group_array(cell), sa.LargeBinary) for cell in cells)
        with self.transaction() as connection:
            texts = pl.DataFrame(
                [tuple(connection.execute(sa.select(*arrays)).one())], list(schema), orient="row"
            )
        lists = texts.select(
            pl.col(name)
            .cast(pl.String)
            .str.json_decode(pl.List(pl.Int64 if dtype is pl.Int64 else pl.String))
            for name, dtype in schema.items()
        )
        return lists.explode(*schema, empty_as_null=False).cast(pl.Schema(schema), strict=False)

    def insert(self, table: sa.Table, frame: pl.DataFrame) -> None:
        """Append a frame, whose columns are named as the table's."""
        quote = self.engine.dialect.identifier_preparer.quote
        target = f"{quote(table.name)} ({', '.join(quote(table.c[c].name) for c in frame.columns)})"
        with self.transaction(write=True) as connection:
            if self.is_sqlite:
                for part in frame.iter_slices(_BATCH):
                    _insert_in_groups(connection, target, part)
                return
            cursor: Any = connection.connection.cursor()
            with cursor, cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv)") as copy:
                for part in frame.iter_slices(_BATCH):
                    copy.write(part.write_csv(include_header=False, quote_style="non_numeric"))


def _insert_in_groups(connection: sa.Connection, target: str, frame: pl.DataFrame) -> None:
    """Many rows in each statement, since a call into SQLite costs as much as storing a row."""
    width, row = frame.width, f"({', '.join('?' * frame.width)})"
    values: list[object] = [None] * (frame.height * width)
    for number, column in enumerate(frame):
        values[number::width] = column.to_list()
    step = _MOST_PARAMETERS // width * width
    groups = (tuple(values[start : start + step]) for start in range(0, len(values), step))
    for size, alike in groupby(groups, len):
        rows = ", ".join([row] * (size // width))
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES {rows}", list(alike))
