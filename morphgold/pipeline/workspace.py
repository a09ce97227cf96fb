"""The Python interface. Each feature brings its methods, and `Workspace` hands them out.

Most features are imported when they are first used, which keeps the quick commands quick.
"""

import os
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

import polars as pl

from morphgold.atomic import atomic_file
from morphgold.db.copying import copy_store
from morphgold.db.store import Store
from morphgold.errors import InputError, choose
from morphgold.files import read_toml
from morphgold.pipeline import defaults
from morphgold.pipeline.artifacts.methods import ArtifactMethods
from morphgold.pipeline.gold.methods import GoldMethods
from morphgold.pipeline.project import STORE_NAME, AnyPath, Project
from morphgold.pipeline.sections import FILE_NAME, FORMAT
from morphgold.pipeline.settings import Settings
from morphgold.pipeline.sources.methods import SourceMethods

if TYPE_CHECKING:
    from morphgold.pipeline.gold.morphemes import Morphemes
    from morphgold.pipeline.llm.methods import Llm
    from morphgold.pipeline.models.methods import Models
    from morphgold.pipeline.releases.methods import Releases
    from morphgold.pipeline.review.methods import Review
    from morphgold.pipeline.tokenizers.methods import Tokenizers

RECIPES = Path(__file__).with_name("recipes")


class Workspace(SourceMethods, GoldMethods, ArtifactMethods):
    """A folder with `morphgold.toml`, a store, and what was built from them.

    Paths that are passed to its methods are relative to the current directory, as on the command
    line. The store is `database_url`, else `MORPHGOLD_DATABASE_URL`, else a SQLite file.
    With `read_only`, a method that would change the store raises.
    """

    def __init__(
        self, path: AnyPath = ".", *, database_url: str | None = None, read_only: bool = False
    ) -> None:
        self.path = Path(path).expanduser().resolve()
        if not (self.path / FILE_NAME).is_file():
            cause = "is not a workspace; run `morphgold init` there, or name one with -C"
            raise InputError(self.path, None, cause)
        read_toml(self.path / FILE_NAME, Settings, FORMAT)
        url = os.environ.get("MORPHGOLD_DATABASE_URL") if database_url is None else database_url
        store = Store(url or self.path / STORE_NAME, read_only=read_only)
        super().__init__(Project(self.path, store, Settings))

    @cached_property
    def morphemes(self) -> "Morphemes":
        from morphgold.pipeline.gold.morphemes import Morphemes

        return Morphemes(self._project)

    @cached_property
    def llm(self) -> "Llm":
        from morphgold.pipeline.llm.methods import Llm

        return Llm(self._project)

    @cached_property
    def review(self) -> "Review":
        from morphgold.pipeline.review.methods import Review

        return Review(self._project)

    @cached_property
    def tokenizers(self) -> "Tokenizers":
        from morphgold.pipeline.tokenizers.methods import Tokenizers

        return Tokenizers(self._project)

    @cached_property
    def releases(self) -> "Releases":
        from morphgold.pipeline.releases.methods import Releases

        return Releases(self._project)

    @cached_property
    def models(self) -> "Models":
        from morphgold.pipeline.models.methods import Models

        return Models(self._project)

    @classmethod
    def init(
        cls, path: AnyPath = ".", *, recipe: str = defaults.RECIPE, database_url: str | None = None
    ) -> Self:
        """Make a workspace from a recipe: `empty`, `demo` or `papers`. One that exists is kept."""
        recipes = {file.stem: file for file in sorted(RECIPES.glob("*.toml"))}
        wanted = choose("recipe", recipe, recipes).read_bytes()
        settings = Path(path).expanduser() / FILE_NAME
        if not settings.exists():
            with atomic_file(settings) as draft:
                draft.write_bytes(wanted)
        elif recipe != defaults.RECIPE and settings.read_bytes() != wanted:
            raise InputError(settings, None, "exists with other settings; name a new folder")
        return cls(path, database_url=database_url)

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def run(self, *, force: bool = False) -> pl.DataFrame:
        """Do all that the settings describe, and rebuild what is stale. A row for each step.

        Only `force` replaces an output in the settings that someone has changed.
        """
        from morphgold.pipeline import running

        return running.run(self._project, force=force)

    def status(self) -> pl.DataFrame:
        """`lang, kind, name, state, reason` for every source and artifact."""
        from morphgold.pipeline import running

        return running.status(self._project)

    def report(self, output: AnyPath | None = None, *, force: bool = False) -> Path:
        """Write the state of the workspace as one HTML file, by default its `report.html`."""
        from morphgold.pipeline.report.page import write_report

        return write_report(self._project, output, self.status(), self.review.status, force=force)

    def backup(self, destination: AnyPath) -> None:
        """Copy the store, as it is now, to a new SQLite file or an empty database's URL."""
        copy_store(self._store, destination)
