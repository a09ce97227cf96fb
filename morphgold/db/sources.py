"""Sources and runs: where data came from, and who changed what."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from morphgold.db.connection import Database
from morphgold.db.tables import runs, sources
from morphgold.version import __version__


@dataclass(frozen=True, kw_only=True)
class Source:
    """A corpus or a lexicon of one language, or a parallel corpus of two, as in `hi,mr`."""

    lang: str
    name: str
    kind: Literal["corpus", "lexicon", "parallel"]
    locator: list[str]
    digest: str
    """The hash of what was read."""
    revision: str | None = None
    stamp: str | None = field(default=None, compare=False)
    """Settings, sizes and times. While they stay the same, nothing needs to be read again."""
    license: str | None = None
    credit: str | None = None
    redistribute: bool = True
    depth: str | None = None
    priority: int = 0
    held_out: bool = False
    screened: bool = False
    summary: dict[str, Any] = field(default_factory=dict)
    removed: bool = False
    """The row of a removed source stays, because its retracted evidence refers to it."""
    settings: dict[str, Any] = field(default_factory=dict, compare=False)
    """Those that its user named. They hold until they are named again."""
    id: int | None = field(default=None, compare=False)

    @property
    def is_release(self) -> bool:
        return "release" in self.summary


class Sources:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, lang: str | None = None, *, removed: bool = False) -> list[Source]:
        query = sa.select(sources)
        if lang is not None:
            query = query.where(sources.c.lang == lang)
        stored = (Source(**row) for row in self._db.rows(query))
        return sorted(
            (s for s in stored if removed or not s.removed), key=lambda s: (s.lang, s.name)
        )

    def named(self, lang: str, name: str) -> Source | None:
        return next((source for source in self.of(lang) if source.name == name), None)

    def save(self, source: Source) -> int:
        """Add a source, or update the one of that language and name. Returns its id."""
        values = {key: value for key, value in asdict(source).items() if key != "id"}
        same = (sources.c.lang == source.lang) & (sources.c.name == source.name)
        with self._db.transaction(write=True) as connection:
            if not connection.execute(sources.update().where(same).values(values)).rowcount:
                connection.execute(sources.insert().values(values))
            return int(connection.execute(sa.select(sources.c.id).where(same)).scalar_one())


class Runs:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self,
        lang: str,
        kind: str,
        *,
        author: str = "morphgold",
        source: int | None = None,
        details: Mapping[str, object] | None = None,
    ) -> int:
        statement = runs.insert().values(
            lang=lang,
            kind=kind,
            author=author,
            at=datetime.now(UTC),
            source=source,
            details={**(details or {}), "morphgold": __version__},
        )
        with self._db.transaction(write=True) as connection:
            return int(connection.execute(statement.returning(runs.c.id)).scalar_one())

    def of(self, lang: str) -> list[dict[str, Any]]:
        return self._db.rows(sa.select(runs).where(runs.c.lang == lang).order_by(runs.c.id))

    def latest(self, lang: str) -> dict[str, int]:
        """The latest run of each kind."""
        query = sa.select(runs.c.kind, sa.func.max(runs.c.id).label("id"))
        rows = self._db.rows(query.where(runs.c.lang == lang).group_by(runs.c.kind))
        return {row["kind"]: row["id"] for row in rows}

    def is_from_first_release(self, lang: str, kind: str) -> bool:
        """Whether the latest run of a kind is. Every later release signs its runs."""
        query = sa.select(runs.c.details).where(runs.c.lang == lang, runs.c.kind == kind)
        latest = self._db.rows(query.order_by(runs.c.id.desc()).limit(1))
        return any("morphgold" not in run["details"] for run in latest)

    def languages(self) -> list[str]:
        rows = self._db.rows(sa.select(runs.c.lang).where(runs.c.kind != "evaluation").distinct())
        return sorted(row["lang"] for row in rows if row["lang"] and "," not in row["lang"])
