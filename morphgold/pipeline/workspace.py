"""The Python interface: a method for each command.

Most stages are imported when they are first used, which keeps the quick commands quick.
"""

import logging
import os
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from morphgold.db.copying import copy_store
from morphgold.db.store import Store
from morphgold.errors import InputError, MorphgoldError, choose, member
from morphgold.files import atomic_file
from morphgold.morphology import frames
from morphgold.morphology.analysis import Depth, Function, Role, Status, Tier
from morphgold.morphology.pack import Pack
from morphgold.pipeline import lookup
from morphgold.pipeline.project import STORE_NAME, AnyPath, Paths, Project, listed
from morphgold.pipeline.settings import (
    FILE_NAME,
    RECIPES,
    CorpusSettings,
    ExportSettings,
    LexiconSettings,
    SegmenterSettings,
    read_settings,
)
from morphgold.pipeline.targets import ExportTarget, ModelTarget

if TYPE_CHECKING:
    from morphgold.evaluate.segmenter import Report
    from morphgold.pipeline.llm import Llm
    from morphgold.pipeline.models import Models
    from morphgold.pipeline.releases import Releases
    from morphgold.pipeline.review import Review
    from morphgold.pipeline.tokenizers import Tokenizers

log = logging.getLogger(__name__)


class Workspace:
    """A folder with `morphgold.toml`, a store, and what was built from them.

    Paths that are passed to its methods are relative to the current directory, as on the command
    line. The store is `database_url`, else `MORPHGOLD_DATABASE_URL`, else a SQLite file.
    """

    def __init__(self, path: AnyPath = ".", *, database_url: str | None = None) -> None:
        self.path = Path(path).expanduser().resolve()
        if not (self.path / FILE_NAME).is_file():
            cause = "is not a workspace; run `morphgold init` there, or name one with -C"
            raise InputError(self.path, None, cause)
        read_settings(self.path / FILE_NAME)
        url = os.environ.get("MORPHGOLD_DATABASE_URL") if database_url is None else database_url
        self._project = Project(self.path, Store(url or self.path / STORE_NAME))

    @cached_property
    def llm(self) -> "Llm":
        from morphgold.pipeline.llm import Llm

        return Llm(self._project)

    @cached_property
    def review(self) -> "Review":
        from morphgold.pipeline.review import Review

        return Review(self._project)

    @cached_property
    def tokenizers(self) -> "Tokenizers":
        from morphgold.pipeline.tokenizers import Tokenizers

        return Tokenizers(self._project)

    @cached_property
    def releases(self) -> "Releases":
        from morphgold.pipeline.releases import Releases

        return Releases(self._project)

    @cached_property
    def models(self) -> "Models":
        from morphgold.pipeline.models import Models

        return Models(self._project)

    @classmethod
    def init(
        cls, path: AnyPath = ".", *, recipe: str = "empty", database_url: str | None = None
    ) -> Self:
        """Make a workspace from a recipe: `empty`, `demo` or `papers`. One that exists is kept."""
        recipes = {file.stem: file for file in sorted(RECIPES.glob("*.toml"))}
        wanted = choose("recipe", recipe, recipes).read_bytes()
        settings = Path(path).expanduser() / FILE_NAME
        if not settings.exists():
            with atomic_file(settings) as draft:
                draft.write_bytes(wanted)
        elif recipe != "empty" and settings.read_bytes() != wanted:
            raise InputError(settings, None, "exists with other settings; name a new folder")
        return cls(path, database_url=database_url)

    def close(self) -> None:
        self._project.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def run(self) -> pl.DataFrame:
        """Do all that the settings describe, and rebuild what is stale. A row for each step."""
        from morphgold.pipeline import running

        return running.run(self._project)

    def status(self) -> pl.DataFrame:
        """`lang, kind, name, state, reason` for every source and artifact."""
        from morphgold.pipeline import running

        return running.status(self._project)

    def report(self, output: AnyPath | None = None) -> Path:
        """Write the state of the workspace as one HTML file, by default its `report.html`."""
        from morphgold.pipeline.report import write_report

        path = self._project.path_of(self._project.output_name(output or self.path / "report.html"))
        write_report(self._project, path)
        return path

    def ingest_corpus(
        self,
        sources: Paths,
        *,
        lang: str,
        name: str | None = None,
        license: str | None = None,
        credit: str | None = None,
        redistribute: bool = True,
        limit: int | str | None = None,
        column: str | None = None,
        cluster: str | None = None,
    ) -> pl.DataFrame:
        """Count files, folders or streams. Each is its own corpus, unless `name` joins them."""
        from morphgold.ingest.corpus import is_remote

        locators = [
            source if isinstance(source, str) and is_remote(source, lang) else self._name(source)
            for source in listed(sources)
        ]
        options = {
            "license": license,
            "credit": credit,
            "redistribute": redistribute,
            "limit": limit,
        }
        entries = (
            CorpusSettings.of(lang=lang, sources=group, name=name, column=column, **options)
            for group in _grouped(locators, together=name is not None)
        )
        return self._ingest(entries, cluster)

    def ingest_lexicon(
        self,
        files: Paths,
        *,
        lang: str,
        name: str | None = None,
        license: str | None = None,
        credit: str | None = None,
        redistribute: bool = True,
        format: str | None = None,
        depth: str | None = None,
        held_out: bool = False,
        priority: int = 0,
        screen: bool | None = None,
    ) -> pl.DataFrame:
        """Import analyses. Each file is a source of its own, unless `name` joins them."""
        options = {
            "license": license,
            "credit": credit,
            "redistribute": redistribute,
            "format": format,
        }
        use = {"depth": depth, "held_out": held_out, "priority": priority, "screen": screen}
        together = name is not None or format == "morphynet"
        return self._ingest(
            LexiconSettings.of(lang=lang, sources=group, name=name, **options, **use)
            for group in _grouped([self._name(file) for file in listed(files)], together=together)
        )

    def ingest_morphynet(self, files: Paths, *, lang: str, **options: Any) -> pl.DataFrame:
        """Import derivational and inflectional files together. Options are `ingest_lexicon`'s."""
        return self.ingest_lexicon(files, lang=lang, format="morphynet", **options)

    def ingest_parallel(
        self,
        sources: Paths,
        *,
        lang: str | Sequence[str],
        name: str | None = None,
        license: str | None = None,
        credit: str | None = None,
        redistribute: bool = True,
    ) -> pl.DataFrame:
        """Register sentence pairs: files two at a time, `bhasaanuvaad`, or `hf:ID`."""
        from morphgold.pipeline import parallel

        about = {"name": name, "license": license, "credit": credit}
        langs = parallel.direction(lang)
        return parallel.register(self._project, sources, langs, **about, redistribute=redistribute)

    def remove_source(self, name: str, *, lang: str) -> None:
        """Drop a corpus's counts, or retract a lexicon's analyses."""
        from morphgold.pipeline import ingesting

        ingesting.remove(self._project, lang, name)

    def decompose(
        self,
        lang: str,
        *,
        model: str | None = None,
        checkpoint: str | None = None,
        steps: int | None = None,
    ) -> pl.DataFrame:
        """Train the segmenter if it is stale. Returns its ranked analyses of the gold set.

        `model` is `default`, `seq2seq` or `combined`. Without it, the kind stays as it is.
        """
        self._project.require(lang)
        chosen = None
        if model or checkpoint or steps:
            if checkpoint and Path(checkpoint).is_dir():
                checkpoint = str(Path(checkpoint).resolve())
            chosen = SegmenterSettings.of(
                model=model or "seq2seq", checkpoint=checkpoint, steps=steps
            )
        target = ModelTarget.of(self._project, lang, chosen)
        if not target.refresh():
            log.info("%s is up to date", target.name)
        predictions = self._project.store.predictions.of(lang, alternatives=True)
        return _public(predictions.drop("ending_confidence"))

    def segment(self, words: Iterable[str], *, lang: str, depth: str | None = None) -> pl.DataFrame:
        """`word, segments, canonical, root, confidence, tier`: gold first, else the model."""
        lines = [words] if isinstance(words, str) else list(words)
        return lookup.segment(self._project, lang, lines, member(Depth, depth) if depth else None)

    def gold(
        self,
        lang: str,
        *,
        depth: str | None = None,
        min_tier: str = "predicted",
        min_count: int = 0,
    ) -> pl.DataFrame:
        """The gold set, commonest word first, with its morphs as lists."""
        self._project.require(lang)
        with self._project.store.reading():
            entries = self._project.language(lang).gold(
                depth=member(Depth, depth) if depth else None,
                min_tier=member(Tier, min_tier),
                min_count=min_count,
            )
        return _public(entries)

    def show(self, word: str, *, lang: str) -> lookup.History:
        """A word's gold entry, examples, spelling variants, evidence and predictions."""
        self._project.require(lang)
        return lookup.history(self._project, lang, word)

    def correct(
        self,
        word: str,
        analysis: str | None = None,
        *,
        lang: str,
        depth: str = "full",
        status: str = "valid",
        author: str | None = None,
        note: str | None = None,
        adjudicate: bool = False,
    ) -> pl.DataFrame:
        """Record a person's decision. Returns the word's row as `segment` now gives it."""
        from morphgold.pipeline import correcting

        pack = self._project.pack(lang)
        said = correcting.decision(
            word, analysis, member(Depth, depth), member(Status, status), pack
        )
        tier = Tier.ADJUDICATED if adjudicate else Tier.REVIEWED
        correcting.correct(self._project, lang, said, tier, note, author)
        return self.segment(said.word, lang=lang)

    def retract(self, word: str, *, lang: str, author: str | None = None) -> pl.DataFrame:
        """Withdraw a person's decision. Returns the word's row as `segment` now gives it."""
        from morphgold.pipeline import correcting

        word = correcting.checked_word(word, Pack())
        correcting.retract(self._project, lang, word, author)
        return self.segment(word, lang=lang)

    def export(
        self,
        format: str,
        *,
        lang: str,
        output: AnyPath,
        depth: str | None = None,
        min_tier: str = "predicted",
        min_count: int = 0,
        track: bool = True,
        input: AnyPath | None = None,
    ) -> pl.DataFrame:
        """Write a file and return its rows. Unless `track` is off, `run` keeps it up to date.

        The format `conllu` adds splits to the file `input`, and is not kept up to date.
        """
        if (format == "conllu") != (input is not None):
            raise MorphgoldError(
                "the format conllu, and no other, needs an --input to add splits to"
            )
        if input is not None:
            path = self._project.path_of(self._project.output_name(output))
            at, least = member(Depth, depth) if depth else None, member(Tier, min_tier)
            return lookup.mark_treebank(self._project, lang, Path(input), path, at, least)
        options = {"depth": depth, "min_tier": min_tier, "min_count": min_count}
        settings = ExportSettings.of(
            format=format, lang=lang, output=self._project.output_name(output), **options
        )
        self._project.require(lang)
        target = ExportTarget(self._project, settings)
        target.build(track=track)
        return target.table

    def evaluate_segmenter(
        self,
        lang: str,
        *,
        gold: Paths = (),
        predictions: AnyPath | None = None,
        model: AnyPath | None = None,
        depth: str | None = None,
    ) -> "Report":
        """Score a model, by default the workspace's, or a file of predictions.

        The gold is the given files, or else the held-out sources.
        """
        from morphgold.pipeline import scoring

        return scoring.evaluate_segmenter(
            self._project,
            lang,
            [Path(file) for file in listed(gold)],
            Path(predictions) if predictions else None,
            Path(model) if model else None,
            member(Depth, depth) if depth else None,
        )

    def disputes(self, lang: str, *, limit: int | None = None) -> pl.DataFrame:
        """The gold entries that a model which had not seen them most firmly contradicts."""
        from morphgold.pipeline import scoring

        found = scoring.disputes(self._project, lang)
        return found if limit is None else found.head(limit)

    def backup(self, destination: AnyPath) -> None:
        """Copy the store, as it is now, to a new SQLite file or an empty database's URL."""
        copy_store(self._project.store, destination)

    def forget(self, output: AnyPath) -> None:
        """Stop keeping a command's output up to date. Its files stay."""
        if not self._project.store.artifacts.forget(self._name(output)):
            raise MorphgoldError(f"{output} is not an artifact; `morphgold status` lists them")

    def _name(self, path: AnyPath) -> str:
        return self._project.name_of(path)

    def _ingest(
        self, entries: Iterable[CorpusSettings | LexiconSettings], cluster: str | None = None
    ) -> pl.DataFrame:
        from morphgold.pipeline import ingesting

        ingestions = [ingesting.Ingestion(self._project, entry, cluster) for entry in entries]
        return ingesting.ingest(self._project, ingestions)


def _grouped(locators: list[str], *, together: bool) -> list[list[str]]:
    distinct = list(dict.fromkeys(locators))
    return [distinct] if together or not distinct else [[locator] for locator in distinct]


def _public(entries: pl.DataFrame) -> pl.DataFrame:
    """Lists of names and forms in the place of the store's packed columns."""

    def names(column: str, kind: type[StrEnum]) -> pl.Expr:
        by_letter = pl.element().replace({member[0]: member.value for member in kind})
        return pl.col(column).str.extract_all(".").list.eval(by_letter)

    return entries.with_columns(
        pl.col("segments", "canonical").str.split(" "),
        frames.pieces("root"),
        names("roles", Role),
        names("functions", Function),
    )
